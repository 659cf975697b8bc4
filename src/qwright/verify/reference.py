"""The optimum of a whole model, or a bound on it, from HiGHS and CP-SAT.

HiGHS starts. CP-SAT, which counts in whole numbers, takes over where floating point is too coarse
for a proof, and races HiGHS on the kinds of model on which it is often stronger.
"""

import math
import time
from dataclasses import replace
from functools import partial

from qwright.model import Expr, Model
from qwright.record.evidence import Reference
from qwright.verify import highs_search
from qwright.verify.bracket import NEAR_GAP, Bracket
from qwright.verify.processes import GRACE_SECONDS, SolverProcesses

# Most models are solved by then, and never pay for loading CP-SAT.
HEAD_START_SECONDS = 1.5
# Past this, merely stating a problem to CP-SAT takes longer than a caller will wait.
MOST_ENTRIES = 200_000


def solve_exactly(model: Model, seconds: float, insist: bool = False) -> Reference:
    """Solve for `seconds` at most, and say what is known by then.

    With `insist`, nothing short of a proof ends the work early, and CP-SAT always gets a try.
    """
    began = time.monotonic()
    deadline, settle_at = began + seconds, began + (seconds if insist else seconds / 10)
    known = {highs_search.NAME: Bracket(highs_search.NAME, whole=False)}
    if seconds <= 0:
        return _reference(model, known[highs_search.NAME], settled=False, late=True)
    with SolverProcesses[Bracket]() as processes:

        def listen(until: float) -> bool:
            """Take in reports, and say whether they settle the matter."""
            while processes.running and (now := time.monotonic()) < until:
                if report := processes.receive(min(until, settle_at) if now < settle_at else until):
                    known[report.solver] = report
                joint = _joined(list(known.values()))
                if joint.closed or (time.monotonic() >= settle_at and joint.within(NEAR_GAP)):
                    return True
            return False

        processes.start(partial(highs_search.search, model, deadline, settle_at))
        settled = listen(began + min(HEAD_START_SECONDS, seconds / 3))
        if not settled and not (
            insist or known[highs_search.NAME].obstacle or _favours_cp_sat(model)
        ):
            settled = listen(deadline + GRACE_SECONDS)
        if not settled and time.monotonic() < deadline and _fits_cp_sat(model):
            from qwright.verify import cp_search

            processes.start(partial(cp_search.search, model, deadline))
        settled = settled or listen(deadline + GRACE_SECONDS)
    return _reference(model, _joined(list(known.values())), settled, time.monotonic() >= deadline)


def _joined(brackets: list[Bracket]) -> Bracket:
    """The best solution and the best bound, under the names of the solvers that gave them."""
    for bracket in brackets:
        if bracket.closed and bracket.best <= min(other.best for other in brackets):
            return bracket
    finder = min(brackets, key=lambda bracket: bracket.best)
    prover = max(brackets, key=lambda bracket: bracket.bound)
    return replace(
        finder,
        solver=" and ".join(dict.fromkeys([finder.solver, prover.solver])),
        bound=prover.bound,
        obstacle="; ".join(bracket.obstacle for bracket in brackets if bracket.obstacle) or None,
    )


def _reference(model: Model, known: Bracket, settled: bool, late: bool) -> Reference:
    sign, found = model.sign, known.values is not None
    if known.closed and math.isinf(known.best):
        return Reference(
            solver=known.solver, status="unbounded" if found else "infeasible", proven=True
        )
    causes = [known.obstacle] if known.obstacle else []
    if late:
        causes.append("reference_seconds ran out")
    elif not causes:
        causes.append("so small a gap was not pursued" if settled else "the solver crashed")
    return Reference(
        solver=known.solver,
        status="optimal" if known.closed else "feasible" if found else "unknown",
        objective=sign * known.best if found else None,
        bound=sign * min(known.bound, known.best) if known.bound > -math.inf else None,
        proven=known.closed,
        values=known.values,
        unproven_because=None if known.closed else ", and ".join(causes),
    )


def _expressions(model: Model) -> list[Expr]:
    found = [model.objective, *(constraint.expr for constraint in model.constraints)]
    for expr in found:
        found += [part for extreme in expr.extremes for part in extreme.parts]
    return found


def _favours_cp_sat(model: Model) -> bool:
    """Whether all is whole numbers, or there are products, which HiGHS relaxes poorly."""
    expressions = _expressions(model)
    has_products = any(len(monomial) > 1 for expr in expressions for monomial in expr.terms)
    return has_products or all(expr.is_whole for expr in expressions)


def _fits_cp_sat(model: Model) -> bool:
    if any(variable.is_continuous for variable in model.variables):
        return False
    entries = len(model.variables)
    for expr in _expressions(model):
        entries += len(expr.terms) + sum(cover.incidence.nnz for cover in expr.covers)
        # A square of real numbers is multiplied out.
        entries += sum(len(terms) ** (1 if expr.is_whole else 2) for _, terms in expr.squares)
    return entries <= MOST_ENTRIES
