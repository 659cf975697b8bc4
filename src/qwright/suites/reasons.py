"""Why each test was selected or left out: what would happen if it alone changed sides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qwright.model import Expr, Model
from qwright.model.parts import Terms
from qwright.suites.suite import Coverage
from qwright.wording import listed

_TESTS_NAMED = 4
_ROUNDING = 1e-9

Chosen = NDArray[np.bool_]


class _Changes(NamedTuple):
    """What an expression gains where one of these tests changes sides."""

    rows: NDArray[np.int64]
    amounts: NDArray[np.float64]


def explain(
    model: Model, ids: Sequence[str], chosen: Chosen, coverages: Sequence[Coverage]
) -> list[str]:
    """A sentence or two for each test. The model's first variables are the tests."""
    sentences = [_by_objective(model, chosen) | _by_rules(model, chosen)]
    sentences += [_by_coverage(coverage, ids, chosen) for coverage in coverages]
    return [" ".join(said[row] for said in sentences if row in said) for row in range(len(ids))]


def _by_rules(model: Model, chosen: Chosen) -> dict[int, str]:
    values, broken = chosen.astype(int).tolist(), []
    for rule in model.constraints:
        if rule.weight is None and (changes := _changes(rule.expr, chosen)) is not None:
            after = rule.expr.value(values) + changes.amounts
            outside = (after < rule.lower - _ROUNDING) | (after > rule.upper + _ROUNDING)
            broken.append((len(changes.rows), rule.name, changes.rows[outside].tolist()))
    # The rule about the fewest tests is the most telling, so it is written last.
    return {
        row: f"{'Leaving it out' if chosen[row] else 'Adding it'} would break the rule “{name}”."
        for _, name, rows in sorted(broken, key=lambda rule: -rule[0])
        for row in rows
    }


def _by_objective(model: Model, chosen: Chosen) -> dict[int, str]:
    if (changes := _changes(model.objective, chosen)) is None:
        return {}
    costs = np.zeros(len(chosen))
    costs[changes.rows] = model.sign * changes.amounts
    effects = {1: "make the objective worse", 0: "not change the objective"}
    return {
        row: f"{'Leaving it out' if chosen[row] else 'Adding it'} would {effects[sign]}."
        for row, sign in enumerate(np.sign(costs).astype(int).tolist())
        if sign in effects
    }


def _by_coverage(coverage: Coverage, ids: Sequence[str], chosen: Chosen) -> dict[int, str]:
    """For each test left out, what is lost, or else which selected tests stand in for it."""
    matrix, noun = coverage.matrix, coverage.noun
    # Each item is credited to the widest selected test that reaches it, so that few are named.
    keeper, kept = np.full(len(coverage.items), -1), np.flatnonzero(chosen)
    for row in kept[np.argsort(np.diff(matrix.indptr)[kept], kind="stable")]:
        keeper[matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]] = row
    said = {}
    for row in np.flatnonzero(~chosen).tolist():
        keepers = keeper[matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]]
        if lost := np.count_nonzero(keepers < 0):
            said[row] = f"No selected test reaches {lost:,} of its {noun}."
        elif len(keepers):
            others, counts = np.unique(keepers, return_counts=True)
            names = listed((ids[at] for at in others[np.argsort(-counts)]), _TESTS_NAMED)
            said[row] = f"Its {noun} are all reached by {names}."
        else:
            said[row] = f"It reaches no {noun}."
    return said


def _changes(expr: Expr, chosen: Chosen) -> _Changes | None:
    """None for an expression with products, or with variables that are not tests."""
    polynomials = [expr.terms, *(square.terms for square in expr.squares)]
    degree = max((len(monomial) for terms in polynomials for monomial in terms), default=0)
    if expr.extremes or degree > 1 or max(expr.support(), default=0) >= len(chosen):
        return None
    parts = [_linear_changes(expr.terms, chosen)]
    for weight, terms in expr.squares:
        rows, steps = _linear_changes(terms, chosen)
        inside = terms.get((), 0.0) - steps[chosen[rows]].sum()
        parts.append(_Changes(rows, weight * steps * (2 * inside + steps)))
    for rows, incidence, weights in expr.covers:
        reached = incidence[np.flatnonzero(chosen[rows])].sum(axis=0)
        lost, gained = (incidence @ (weights * (reached == times)) for times in (1, 0))
        parts.append(_Changes(rows, np.where(chosen[rows], -lost, gained)))
    rows, places = np.unique(np.concatenate([part.rows for part in parts]), return_inverse=True)
    amounts = np.bincount(places, np.concatenate([part.amounts for part in parts]))
    return _Changes(rows, amounts.astype(float))


def _linear_changes(terms: Terms, chosen: Chosen) -> _Changes:
    rows = np.array([monomial[0] for monomial in terms if monomial], np.int64)
    weights = np.array([weight for monomial, weight in terms.items() if monomial], float)
    return _Changes(rows, np.where(chosen[rows], -weights, weights))
