"""Proof that every ground state of a QUBO decodes to a feasible optimum of its model."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
from pydantic import BaseModel

from qwright.model import Model, ModelError
from qwright.verify.bracket import PROOF_GAP, has_whole_objective
from qwright.verify.decoding import DecodedModel
from qwright.verify.enumeration import (
    MOST_BITS,
    MOST_LISTED,
    exactly_lowest,
    ground_states,
    rounding_error,
)
from qwright.verify.processes import finish_by
from qwright.verify.reference import MOST_ENTRIES, solve_exactly

if TYPE_CHECKING:
    from qwright.verify.ground_search import Hint, LowStates

Status = Literal["certified", "approximate", "refuted", "infeasible", "undecided"]
Method = Literal["enumeration", "CP-SAT"]
Decode = Callable[[Sequence[int]], dict[str, int]]

# Rounding beyond this share of the objective's range leaves nothing worth certifying.
_COARSEST = 1e-5
_BLURRED = "floating point cannot tell this QUBO's low energies apart"
_BEST_ON_GRID = "Every ground state decodes to a feasible solution, the best that the steps allow."


class UntrustedQubo(Protocol):
    """Its energy is `x @ matrix @ x + offset`, and its decoder is like the compiler's."""

    @property
    def matrix(self) -> Any: ...
    @property
    def offset(self) -> float: ...
    @property
    def decoder(self) -> Any: ...
    @property
    def products(self) -> "Hint | None": ...


class Certificate(BaseModel):
    """What was shown about a QUBO's ground states, and how."""

    status: Status
    statement: str
    bits: int
    method: Method | None = None
    # The model's optimum in its own sense, and a solution that has it.
    optimum: float | None = None
    solution: dict[str, int | float] | None = None
    ground_energy: float | None = None
    ground_states: int | None = None  # Counted only by enumeration.
    tolerance: float = 0.0  # Values this close count as equal; 0 where all is whole.
    counterexample: list[int] | None = None


def certify(model: Model, qubo: UntrustedQubo, seconds: float = 30.0) -> Certificate:
    """Check that all ground states decode to feasible optima, with the optimum as their energy.

    The energy is negated for a maximization. The optimum comes from the model alone, by HiGHS or
    CP-SAT. After `seconds` the status is "undecided".

    Where continuous variables were put on a grid that costs something, it is "approximate".
    """
    is_plain = all(not v.is_continuous and v.upper - v.lower < math.inf for v in model.variables)
    if is_plain and not model.helpers:
        return _certify_whole(model, qubo, qubo.decoder.decode, seconds)
    try:
        decoded = DecodedModel(model, qubo.decoder)
    except ModelError as error:
        return _not_certified(qubo, str(error).rstrip("."))
    share = seconds if decoded.is_complete else seconds / 2
    found = _certify_whole(decoded.reachable, qubo, decoded.encoded_values, share)
    if found.solution is not None:
        found.solution = model.solution(decoded.original_values(found.solution))
    if decoded.is_complete:
        return found
    on_grid = bool(qubo.decoder.steps)
    return found.model_copy(update=_against_original(model, found, on_grid, seconds / 2))


def _against_original(
    model: Model, found: Certificate, on_grid: bool, seconds: float
) -> dict[str, Any]:
    """Return what changes in a certificate of what the decoder reaches, once all else counts."""
    unproved = {"optimum": None, "solution": None}
    if found.status in ("refuted", "undecided"):
        return unproved
    reference = solve_exactly(model, seconds, insist=True)
    if reference.status == found.status == "infeasible":
        return {}
    if reference.status == "unbounded":
        statement = "Not certified: the model's objective can be improved without limit."
        return unproved | {"status": "undecided", "statement": statement}
    if reference.values is None or not reference.proven:
        cause = f"the model's own optimum was not proved, since {reference.unproven_because}"
        if on_grid and found.status == "certified":
            statement = f"{_BEST_ON_GRID} What they cost is not known: {cause}."
            return {"status": "approximate", "statement": statement, "optimum": None}
        return unproved | {"status": "undecided", "statement": f"Not certified: {cause}."}
    optimum = model.evaluate(reference.values)
    truth = {"optimum": optimum, "solution": model.solution(reference.values)}
    if found.optimum is None:
        lack = "the model has solutions, but no state decodes to one"
        statement = f"Refuted: {lack}{'; try a smaller step' if on_grid else ''}."
        return truth | {"status": "refuted", "statement": statement}
    loss = model.sign * (found.optimum - optimum)
    # An LP solver's values meet their rows only nearly, which can flatter its optimum.
    is_rounded = any(variable.is_continuous for variable in model.variables)
    if loss <= found.tolerance + is_rounded * PROOF_GAP * max(abs(optimum), 1):
        return {"tolerance": max(found.tolerance, loss)}
    if not on_grid:
        statement = "Refuted: a ground state decodes to a solution that is not optimal."
        return truth | {"status": "refuted", "statement": statement}
    cost = f"Its value is {found.optimum:.10g}, so the steps cost {loss:.6g} against the optimum."
    return {"status": "approximate", "statement": f"{_BEST_ON_GRID} {cost}", "optimum": optimum}


def _not_certified(qubo: UntrustedQubo, cause: str) -> Certificate:
    statement = f"Not certified: {cause}."
    return Certificate(status="undecided", statement=statement, bits=qubo.matrix.shape[0])


def _certify_whole(
    model: Model, qubo: UntrustedQubo, decode: Decode, seconds: float
) -> Certificate:
    deadline = time.monotonic() + seconds
    if qubo.matrix.nnz > MOST_ENTRIES:
        return _not_certified(qubo, f"the QUBO has more than {MOST_ENTRIES:,} entries")
    reference = solve_exactly(model, seconds, insist=True)
    if not reference.proven:
        cause = reference.unproven_because
        return _not_certified(qubo, f"the model's own optimum was not proved, since {cause}")
    if reference.values is None:
        statement = "The model is infeasible: no assignment meets all of its constraints."
        return Certificate(status="infeasible", statement=statement, bits=qubo.matrix.shape[0])
    optimum = dict(zip(model.names, model.ordered(reference.values), strict=True))
    check = _GroundStateCheck(model, qubo, decode, optimum)
    return check.by_enumeration() or check.by_search(deadline)


@dataclass
class _GroundStateCheck:
    model: Model
    qubo: UntrustedQubo
    decode: Decode
    solution: dict[str, int]
    method: Method | None = None
    energy: float | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        self.target = self.model.sign * self.model.evaluate(self.solution)
        self.error = rounding_error(self.qubo.matrix, self.qubo.offset)
        low, high = self.model.objective.bounds()
        soft = [c.weight for c in self.model.constraints if c.weight]
        self.span = high - low + math.fsum(soft) or 1.0
        self.whole = has_whole_objective(self.model)
        is_whole = self.whole and max(-low, high) < 2**53
        self.objective_error = 0.0 if is_whole else 1e-12 * (self.span + abs(self.target))

    @property
    def tolerance(self) -> float:
        return 4 * self.error + self.objective_error

    @property
    def blurred(self) -> bool:
        """Whether rounding could hide the step from one whole value to the next."""
        return self.whole and self.tolerance >= 0.5

    def by_enumeration(self) -> Certificate | None:
        """Return None where there are too many bits, or too many ground states to decode."""
        if self.qubo.matrix.shape[0] > MOST_BITS:
            return None
        ground = ground_states(self.qubo.matrix, self.qubo.offset)
        self.method, self.energy, self.count = "enumeration", ground.energy, ground.count
        states = ground.states.tolist()
        if self.blurred and ground.count <= MOST_LISTED:
            self.energy, states = exactly_lowest(self.qubo.matrix, self.qubo.offset, ground.states)
            self.count, self.error = len(states), 0.0
        if failure := self._judge(states):
            return failure
        return self._certified() if ground.count <= MOST_LISTED else None

    def by_search(self, deadline: float) -> Certificate:
        from qwright.verify.ground_search import LowStates

        try:
            return finish_by(deadline, lambda: self._search(LowStates, deadline))
        except TimeoutError:
            return self._undecided("the exact solver did not finish in time")
        except OverflowError:
            return self._undecided("the numbers have more digits than CP-SAT can count with")
        except ChildProcessError:
            return self._undecided("the exact solver crashed")

    def _search(self, low_states: "type[LowStates]", deadline: float) -> Certificate:
        self.method, qubo = "CP-SAT", self.qubo
        ceiling = self.target + self.tolerance
        states = low_states(qubo.matrix, qubo.offset, qubo.products, ceiling, deadline)
        self.error = states.error
        if self.blurred:
            return self._undecided(_BLURRED)
        if (ground := states.lowest()) is None:
            return self._result("refuted", "Refuted: no state's energy is as low as the optimum.")
        self.energy = float(qubo.matrix @ np.array(ground) @ ground + qubo.offset)
        if failure := self._judge([ground]):
            return failure
        worst = self.target + self.tolerance
        states.keep_only_faulty(self.model, qubo.decoder.variables, self.energy, worst)
        suspect = states.lowest()
        if suspect is None:
            return self._certified()
        return self._judge([suspect]) or self._undecided("a value is too near a bound to decide")

    def _judge(self, states: list[list[int]]) -> Certificate | None:
        """Return the first failure among ground states, judged by the model itself."""
        if self.blurred or self.error > _COARSEST * self.span:
            return self._undecided(_BLURRED)
        for bits in states:
            solution = self.decode(bits)
            if broken := self.model.violations(solution):
                return self._refuted(f"a ground state breaks {broken[0].name!r}", bits)
            value = self.model.sign * self.model.evaluate(solution)
            if value > self.target + self.tolerance:
                return self._refuted(
                    "a ground state decodes to a solution that is not optimal", bits
                )
            if value < self.target - self.tolerance - PROOF_GAP * abs(self.target):
                return self._undecided("a ground state beats the optimum found for the model")
            if value < self.target - self.tolerance:  # Within the gap to which HiGHS proves.
                self.target, self.solution = value, solution
                return self._judge(states)
        if self.energy is not None and abs(self.energy - self.target) > self.tolerance:
            return self._refuted("the ground energy differs from the optimum", states[0])
        self.solution = self.decode(states[0])
        return None

    def _certified(self) -> Certificate:
        bits = self.qubo.matrix.shape[0]
        how = f"enumerating all {2**bits:,} states" if self.method == "enumeration" else "CP-SAT"
        relation = "equals the objective" if self.model.sign > 0 else "is the objective negated"
        within = f", to within {self.tolerance:.1g}" if self.tolerance > 1e-6 else ""
        return self._result(
            "certified",
            f"Certified by {how}: every ground state decodes to a feasible optimum, and its "
            f"energy {relation}{within}.",
        )

    def _refuted(self, fault: str, bits: list[int]) -> Certificate:
        return self._result("refuted", f"Refuted: {fault}.", bits)

    def _undecided(self, cause: str) -> Certificate:
        self.method = None
        return self._result("undecided", f"Not certified: {cause}.")

    def _result(self, status: Status, statement: str, bits: list[int] | None = None) -> Certificate:
        return Certificate(
            status=status,
            statement=statement,
            bits=self.qubo.matrix.shape[0],
            method=self.method,
            optimum=self.model.evaluate(self.solution),
            solution=self.solution,
            ground_energy=self.energy,
            ground_states=self.count,
            tolerance=self.tolerance,
            counterexample=bits,
        )
