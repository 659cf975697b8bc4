"""Checking a Grover search against the formula's whole truth table."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from qwright.listing import Listing
from qwright.listing.reading import final_state
from qwright.model.cnf import Cnf
from qwright.record.evidence import Check, Reference
from qwright.record.kernels import GroverOutcome
from qwright.verify.verdict import Findings

MAX_VARIABLES = 26
# Where solutions are this common, uniform sampling is as good as Grover's search gets.
COMMON = 0.25


def decide(cnf: Cnf) -> Reference:
    """A satisfying assignment, or proof that none exists. The objective counts broken clauses."""
    solver, width = "enumeration", len(cnf.variables)
    if width > MAX_VARIABLES:
        return Reference(solver=solver, status="unknown", bound=0)
    table = _truth_table(cnf)
    if not table.any():
        return Reference(solver=solver, status="infeasible", proven=True)
    first = int(table.argmax())
    values = [first >> variable & 1 for variable in range(width)]
    return Reference(
        solver=solver, status="optimal", objective=0, bound=0, proven=True, values=values
    )


def examine_grover(
    cnf: Cnf,
    outcome: GroverOutcome,
    circuit: Listing | None,
    assignment: Mapping[str, float] | None,
    reported: float,
) -> Findings:
    """Check the answer's `assignment`, and that a circuit which amplifies solutions sampled it."""
    if not assignment or assignment.keys() != set(cnf.variables) or {*assignment.values()} - {0, 1}:
        detail = "the answer does not give every variable the value 0 or 1"
        return Findings(
            1, reported, reported, Check(name="feasible", passed=False, detail=detail), []
        )
    values = {name: int(assignment[name]) for name in cnf.variables}
    broken = cnf.broken_clauses(values)
    detail = f"the clause {broken[0]!s:.200} is broken" if broken else "every clause holds"
    feasible = Check(name="feasible", passed=not broken, detail=detail)
    key = "".join(str(values[name]) for name in reversed(cnf.variables))
    unseen = Check(name="circuit", passed=False, detail="No circuit that ran gave these counts.")
    provenance = _provenance(cnf, outcome, circuit, key) if circuit else [unseen]
    return Findings(1, reported, len(broken), feasible, provenance)


def _provenance(cnf: Cnf, outcome: GroverOutcome, circuit: Listing, key: str) -> list[Check]:
    if len(circuit.measured) != len(key) or outcome.iterations > len(circuit.steps):
        detail = f"The circuit must hold the iterations claimed, and measure {len(key)} qubits."
        return [Check(name="circuit", passed=False, detail=detail)]
    probabilities = (np.abs(final_state(circuit)) ** 2).sum(axis=0)
    sampled = key in outcome.counts
    detail = f"The answer is {'' if sampled else 'not '}among the circuit's samples."
    return [
        _check_amplification(probabilities, _truth_table(cnf), outcome.iterations),
        Check(name="answer sampled", passed=sampled, detail=detail),
    ]


def _check_amplification(
    chances: NDArray[np.float64], table: NDArray[np.bool_], iterations: int
) -> Check:
    """Each iteration turns the uniform state towards the solutions by a known angle."""
    solutions = int(table.sum())
    uniform, found = solutions / table.size, float(chances[table].sum())
    due = math.sin((2 * iterations + 1) * math.asin(math.sqrt(uniform))) ** 2
    expected = np.where(table, due / max(solutions, 1), (1 - due) / max(table.size - solutions, 1))
    if np.abs(chances - expected).sum() > 1e-6:
        detail = (
            f"The circuit is not {iterations} Grover iterations: those give a solution with chance "
            f"{due:.4g}, all solutions alike, and it gives one with chance {found:.4g}. Apply h to "
            "the variables' qubits, then repeat the oracle and a diffuser on those qubits alone; "
            "measure variable i into bit i."
        )
        return Check(name="circuit", passed=False, detail=detail)
    detail = (
        f"After {iterations} Grover iterations a shot is a solution with chance {found:.3g}, "
        f"against {uniform:.3g} for uniform sampling."
    )
    return Check(name="circuit", passed=uniform >= COMMON or due > 1.01 * uniform, detail=detail)


def _truth_table(cnf: Cnf) -> NDArray[np.bool_]:
    """Whether each state satisfies the formula; the first variable is the index's lowest bit."""
    table = np.ones([2] * len(cnf.variables), bool)
    for clause in cnf.clauses:
        # The values of each variable that make none of the clause's literals true.
        breaking = tuple(
            slice(int(f"~{name}" in clause), 2 - int(name in clause))
            for name in reversed(cnf.variables)
        )
        table[breaking] = False
    return table.ravel()
