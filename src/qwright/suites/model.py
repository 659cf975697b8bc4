"""A requirement as a model: one binary variable a test, named by its id, and then any helpers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from qwright.errors import InputError
from qwright.model import Expr, Model, covered, dot, square, total
from qwright.suites.grounding import excluded_tests, required_tests
from qwright.suites.groups import (
    COMPARE,
    Rows,
    Scope,
    barred_rows,
    is_change,
    likenesses,
    prerequisites,
    scopes,
)
from qwright.suites.naming import rule_name
from qwright.suites.requirement import COUNT, SHARD, Comparison, Constraint, Requirement, Term
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import (
    TOLERANCE,
    WHOLE_TOLERANCE,
    is_whole,
    suite_total,
    whole_of,
)

MOST_PLACEMENTS = 200_000
INCLUSIVE: dict[Comparison, Comparison] = {"<": "<=", "<=": "<=", "==": "==", ">=": ">=", ">": ">="}


class SelectionModel(Model):
    """A requirement's rules, with no objective yet. Variable i says whether test i runs."""

    def __init__(
        self, requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None
    ) -> None:
        super().__init__()
        self.requirement, self.suite, self.time_unit = requirement, suite, time_unit
        self.run = run = self.binaries(suite.ids)
        self._needs = prerequisites(requirement, suite)
        self._placed = self._place_in_shards() if requirement.shard_limits else []
        for name, limit in _named_limits(requirement, suite, time_unit).items():
            for scope in scopes(suite, limit.of, limit.under, limit.per):
                self._limit(limit, scope, name)
        conditions = {rule_name(rule, suite, time_unit): rule for rule in requirement.each_test}
        for name, rule in conditions.items():
            if barred := barred_rows(rule, suite):
                self.require(total(run[row] for row in barred) <= 0, name=name)
        for row in required_tests(suite, requirement.include):
            self.require(run[row] >= 1, name=f"always run {suite.ids[row]}")
        for row in excluded_tests(suite, requirement.exclude):
            self.require(run[row] <= 0, name=f"never run {suite.ids[row]}")
        for row, needed in self._needs:
            for runs in [run, *self._placed]:
                name = f"{suite.ids[row]} needs {suite.ids[needed]}"
                self.require(runs[row] <= runs[needed], name=name)
        self.stated_rules = len(self.constraints)

    def selected(self, values: Sequence[float]) -> list[str]:
        """The ids of the tests that run."""
        return selected_in(self.suite, values)

    def is_as_stated(self) -> bool:
        """Whether no rule has been added to those of the requirement."""
        return len(self.constraints) == self.stated_rules

    def copy(self) -> Model:  # type: ignore[override]
        """A plain model with the same variables, rules and objective."""
        plain = Model()
        vars(plain).update(vars(self))
        return plain.copy()

    def goal(self, term: Term) -> Expr:
        """The total that a term speaks of."""
        [scope] = scopes(self.suite, term.of, term.under)
        if self.requirement.form != "squared_shares" or not self.suite.fixtures_of(term.of):
            return self._sum(term, scope, self.run)
        # Only a linear sum can be squared, so here each fixture is a variable.
        run, parts = [self.run[row] for row in scope.rows], []
        users, seconds = self._fixtures(term.of, scope.rows)
        for rows, setup in zip(_columns(users), seconds, strict=True):
            paid = self._helper("fixture")
            self.require(paid <= total(run[row] for row in rows), "a fixture has a user")
            for row in rows:
                self.require(run[row] <= paid, "a fixture is set up")
            parts.append(setup * paid)
        return total([dot(self.suite.column(term.of)[scope.rows], run), *parts])

    def _helper(self, kind: str) -> Expr:
        return self.binary(self.unused_name(f"({kind} {len(self.variables)})"))

    def _place_in_shards(self) -> list[list[Expr]]:
        count = self.requirement.shards or 1
        if count * len(self.run) > MOST_PLACEMENTS:
            raise InputError(
                f"A limit per shard can place {MOST_PLACEMENTS:,} tests times shards, and this is "
                f"{len(self.run):,} times {count}. Limit the total, and keep `shards`."
            )
        names = ([f"{test} in shard {n + 1}" for test in self.suite.ids] for n in range(count))
        placed = [self.binaries(map(self.unused_name, some)) for some in names]
        for runs, *places in zip(self.run, *placed, strict=True):
            self.require(total(places) == runs, "a test that runs is in one shard")
        return placed

    def _limit(self, limit: Constraint, scope: Scope, name: str) -> None:
        op, bound = inclusive_bound(limit, self.suite, scope)
        if scope.matrix is not None and limit.times > 1:
            self._cover_repeatedly(limit.times, scope, bound, name)
            return
        for runs in self._placed if limit.per == SHARD else [self.run]:
            self.require(COMPARE[op](self._sum(limit, scope, runs), bound), name=name)

    def _cover_repeatedly(self, times: int, scope: Scope, items: float, name: str) -> None:
        assert scope.matrix is not None
        users, counts = _distinct_columns(scope.matrix)
        counted = []
        for rows, count in zip(_columns(users), counts, strict=True):
            wanted = 1 if items == counts.sum() else self._helper("items")
            hits = total(self.run[row] for row in scope.rows[rows])
            self.require(hits >= min(times, len(rows)) * wanted, name)
            counted.append(count * wanted)
        self.require(total(counted) >= items, name)

    def _sum(self, part: Term | Constraint, scope: Scope, runs: list[Expr]) -> Expr:
        run = [runs[row] for row in scope.rows.tolist()]
        if scope.matrix is not None and is_change(self.suite, part.of):
            kinds = [way[scope.rows] for way in likenesses(self.suite, part.under)]
            return _change_score(scope.matrix, kinds, run)
        if scope.matrix is not None:
            return covered(scope.matrix, run)
        if part.of == COUNT:
            return total(run)
        own = dot(self.suite.column(part.of)[scope.rows], run)
        users, seconds = self._fixtures(part.of, scope.rows)
        return own + covered(users, run, seconds) if seconds else own

    def _fixtures(self, of: str, rows: Rows) -> tuple[csr_array, list[float]]:
        """Which of these tests uses which shared fixture, and each one's time."""
        fixtures = [fixture for fixture in self.suite.fixtures_of(of) if fixture.seconds]
        place = {self.suite.ids[row]: at for at, row in enumerate(rows)} if fixtures else {}
        used = [(f.seconds, [place[test] for test in f.users if test in place]) for f in fixtures]
        used = [(seconds, users) for seconds, users in used if users]
        tests = [at for _, users in used for at in users]
        starts = np.cumsum([0, *(len(users) for _, users in used)])
        matrix = csc_array((np.ones(len(tests), bool), tests, starts), (len(rows), len(used)))
        return matrix.tocsr(), [seconds for seconds, _ in used]


def build_model(
    requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None
) -> SelectionModel:
    """The rules and the objective; `time_unit` only labels limits."""
    model, parts = SelectionModel(requirement, suite, time_unit), []
    for term in requirement.terms:
        if requirement.form == "totals":
            sign = 1 if term.sense == requirement.terms[0].sense else -1
            parts.append(sign * term.weight * model.goal(term))
            continue
        share = model.goal(term) / suite_total(suite, term.of, term.under)
        distance = 1 - share if term.sense == "max" else share
        parts.append(term.weight * (distance if requirement.form == "shares" else square(distance)))
    (model.maximize if requirement.maximizes else model.minimize)(total(parts))
    model.stated_rules = len(model.constraints)
    return model


def selection_model(
    suite: Suite, requirement: Mapping[str, Any], time_unit: TimeUnit | None = None
) -> SelectionModel:
    """The model of a requirement that is given as plain data; variable i is test i."""
    return build_model(Requirement.model_validate(requirement), suite, time_unit)


def selected_in(suite: Suite, values: Sequence[float]) -> list[str]:
    """The ids of the tests that run in a solution."""
    return [test for test, runs in zip(suite.ids, values, strict=False) if runs]


def shards_in(
    requirement: Requirement, suite: Suite, values: Sequence[float]
) -> list[list[str]] | None:
    """The tests of each shard in a solution, where a limit on shards has the model place them."""
    if not (requirement.shards and requirement.shard_limits):
        return None
    size = len(suite.ids)
    return [selected_in(suite, values[(n + 1) * size :]) for n in range(requirement.shards)]


def inclusive_bound(
    limit: Constraint, suite: Suite, scope: Scope | None = None
) -> tuple[Comparison, float]:
    """A limit as <=, >= or == an absolute amount, which is whole where all totals are."""
    scope = scope or scopes(suite, limit.of, limit.under)[0]
    scale = whole_of(suite, limit, scope) if limit.relative else 1.0
    amount = limit.value * scale
    if scope.label and limit.op == ">=":
        amount = min(amount, whole_of(suite, limit, scope))
    if is_whole(suite, limit.of):
        slack = min(TOLERANCE * abs(scale), WHOLE_TOLERANCE)
        below, above = math.floor(amount + slack), math.ceil(amount - slack)
        exact = below if below == above else amount
        amounts = {"<=": below, ">=": above, "<": above - 1, ">": below + 1, "==": exact}
        amount = amounts[limit.op]
    elif limit.op in ("<", ">"):
        amount = just_under(amount) if limit.op == "<" else just_over(amount)
    return INCLUSIVE[limit.op], amount


def just_under(amount: float) -> float:
    """A bound for "less than": a millionth lower, which a solver's tolerance cannot bridge."""
    return amount - 1e-6 * max(abs(amount), 10)


def just_over(amount: float) -> float:
    """A bound for "more than": a millionth higher, which a solver's tolerance cannot bridge."""
    return -just_under(-amount)


def _named_limits(
    requirement: Requirement, suite: Suite, time_unit: TimeUnit | None
) -> dict[str, Constraint]:
    """The distinct limits by name; two that differ only past the shown digits stay apart."""
    named: dict[str, Constraint] = {}
    for limit in dict.fromkeys(requirement.constraints):
        name = rule_name(limit, suite, time_unit)
        named[f"{name} ({limit.value!r})" if name in named else name] = limit
    return named


def _change_score(matrix: csr_array, ways: list[Rows], run: list[Expr]) -> Expr:
    """Each pair of a changed item and a kind of test is something to cover."""
    if not matrix.nnz:
        return total([])
    distinct, counts = _distinct_columns(matrix)
    tests, items = distinct.nonzero()
    pairs, weights = [], []
    for kinds in ways:
        size = int(kinds.max()) + 1
        keys, columns = np.unique(items.astype(np.int64) * size + kinds[tests], return_inverse=True)
        pairs.append(
            csr_array((np.ones(len(tests), bool), (tests, columns)), (len(run), len(keys)))
        )
        owners = keys // size
        weights.append(counts[owners] / np.bincount(owners)[owners] / len(ways))
    merged, worth = _distinct_columns(hstack(pairs, format="csr"), np.concatenate(weights))
    return covered(merged, run, worth)


def _columns(matrix: csr_array) -> list[Rows]:
    by_column = matrix.tocsc().sorted_indices()
    return np.split(by_column.indices, by_column.indptr[1:])[:-1]


def _distinct_columns(matrix: csr_array, weights: Any = None) -> tuple[csr_array, Any]:
    """Each column once, with the number, or the summed weight, of those that equal it."""
    first: dict[bytes, int] = {}
    same = [first.setdefault(rows.tobytes(), at) for at, rows in enumerate(_columns(matrix))]
    kept = list(first.values())
    return matrix[:, kept], np.bincount(same, weights)[kept]
