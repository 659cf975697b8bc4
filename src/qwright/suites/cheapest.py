"""Among selections that are equally good, the cheapest. All of this step is classical."""

import logging
import math
from collections.abc import Callable, Sequence

import numpy as np

from qwright.model import covered
from qwright.suites.groups import is_change, is_column, rows_of, scopes
from qwright.suites.model import SelectionModel, selected_in
from qwright.suites.requirement import COUNT, SHARD, Requirement, Term
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import is_whole, objective_of, total_of
from qwright.suites.units import time_column

log = logging.getLogger(__name__)

# In a larger suite, tests are only dropped, and none is exchanged.
MOST_EXCHANGED = 50_000
_BLOCKS, _BLOCK_BITS, _SECONDS = 40, 8, 30


def cheapest_equal(
    requirement: Requirement,
    suite: Suite,
    selected: list[str],
    is_allowed: Callable[[list[str]], bool],
    time_unit: TimeUnit | None,
) -> list[str]:
    """Allowed tests that score as these do, in as little time (or as few tests) as is found."""
    cost = time_column(suite, time_unit) or COUNT
    costs = (t.of for t in requirement.terms if t.sense == "min" and not t.under)
    priced = any(of == cost or is_column(suite, of) for of in costs)
    if priced or requirement.form == "squared_shares":
        return selected
    kept = {term: _contributors(term, suite, selected) for term in requirement.terms}
    if len(set().union(*filter(None, kept.values()))) == len(selected):
        return selected
    log.info("seeking the least %s with that score", cost)
    score, spent = objective_of(requirement, suite, selected), total_of(suite, cost, selected)
    # Placing tests on workers makes a model many times larger, so shards are only checked after.
    limits = [limit for limit in requirement.constraints if limit.per != SHARD]
    unsharded = requirement.model_copy(update={"constraints": limits})
    # Other tests may raise the score, which is then not the one that was judged, or fit no shards.
    for barred in (set(), set(suite.ids) - set(selected)):
        model = SelectionModel(unsharded, suite)
        model.minimize(model.goal(Term(of=cost, sense="min")))
        for row in rows_of(barred, suite):
            model.require(model.run[row] <= 0)
        for term, rows in kept.items():
            _keep(model, term, rows, selected)
        other = selected_in(suite, _search(model))
        as_good = math.isclose(objective_of(requirement, suite, other), score, rel_tol=1e-12)
        if as_good and is_allowed(other):
            cheaper = (total_of(suite, cost, other), len(other)) < (spent, len(selected))
            return other if cheaper else selected
    return selected


def _contributors(term: Term, suite: Suite, selected: list[str]) -> list[int] | None:
    """The selected tests that add to a goal; None where others may well add just as much."""
    [scope] = scopes(suite, term.of, term.under)
    rows = scope.rows
    if term.sense == "min" or term.of in suite.coverages:
        return None
    if is_whole(suite, term.of) and len(suite.ids) <= MOST_EXCHANGED:
        return None
    if scope.matrix is not None and is_change(suite, term.of):
        rows = rows[np.diff(scope.matrix.indptr) > 0]
    elif term.of != COUNT:
        rows = rows[suite.column(term.of)[rows] != 0]
    return sorted(set(rows.tolist()).intersection(rows_of(selected, suite)))


def _keep(model: SelectionModel, term: Term, rows: list[int] | None, selected: list[str]) -> None:
    suite = model.suite
    [scope] = scopes(suite, term.of, term.under)
    if rows is not None:
        for row in rows:
            model.require(model.run[row] >= 1)
    elif scope.matrix is not None and term.sense == "max":
        reached = np.unique(scope.matrix[np.isin(scope.rows, rows_of(selected, suite))].indices)
        run = [model.run[row] for row in scope.rows]
        model.require(covered(scope.matrix[:, reached], run) >= len(reached))
    else:
        goal, got = model.goal(term), total_of(suite, term.of, selected, term.under)
        model.require(goal >= got if term.sense == "max" else goal <= got)


def _search(model: SelectionModel) -> Sequence[float]:
    """The block search, with every state of a block tried in place of a circuit's samples."""
    from qwright.solver.search import Search, SearchOptions

    search = Search(model, SearchOptions(qubits=_BLOCK_BITS, max_blocks=_BLOCKS, seconds=_SECONDS))
    for block in search:
        width = block.cost.num_qubits
        search.accept(block, None, {format(state, f"0{width}b"): 1 for state in range(2**width)})
    return search.outcome().values
