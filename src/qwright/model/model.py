"""The model, with the words in which a problem is written."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self, overload

from qwright.model import storage
from qwright.model.core import ModelCore, Sense
from qwright.model.expression import Comparison, Expr, Operand, as_expr
from qwright.model.functions import dot, maximum, total
from qwright.model.logic import as_literal, implication
from qwright.model.parts import ModelError, Variable, finite, new_variable
from qwright.model.ranks import RankedGoal, weighted_cost

_NO_SOFT_RANKS = (
    "Soft constraints have no place among ranked goals. Rank the amount missed instead, such as "
    "m.minimize(maximum(0, target - output), rank=2)."
)


class Model(ModelCore):
    """An optimization problem over binary, integer and continuous variables."""

    def __init__(self, name: str = "") -> None:
        super().__init__(name)
        self._goals: list[RankedGoal] = []
        self._selectors: dict[Hashable, list[Expr]] = {}

    def binary(self, name: str) -> Expr:
        """Add a variable that is 0 or 1."""
        return self.add_variable(Variable(str(name)))

    def binaries(self, names: Iterable[str]) -> list[Expr]:
        """Add a binary variable for each name."""
        if isinstance(names, str | int):
            raise ModelError('Give a list of names, such as [f"x[{i}]" for i in range(n)].')
        return [self.binary(name) for name in names]

    def integer(self, name: str, lower: float | None = 0, upper: float | None = None) -> Expr:
        """Add a whole-number variable. Both bounds are included; None or infinity means none."""
        return self.add_variable(new_variable(name, lower, upper, continuous=False))

    def continuous(self, name: str, lower: float | None = 0, upper: float | None = None) -> Expr:
        """Add a variable that may be any number within its bounds."""
        return self.add_variable(new_variable(name, lower, upper, continuous=True))

    @overload
    def one_hot(self, names: str, name: Iterable[Any]) -> dict[Any, Expr]: ...
    @overload
    def one_hot(self, names: Iterable[str], name: str | None = None) -> list[Expr]: ...
    def one_hot(self, names: Any, name: Any = None) -> Any:
        """Add binary variables of which exactly one is 1.

        `one_hot("color", labels)` returns them by label, named `color[label]`.
        `one_hot(names, name)` returns a list, and `name` is the constraint's.
        """
        if isinstance(names, str) and not isinstance(name, str | None):
            labels = _labels(name)
            group = self.one_hot([f"{names}[{label}]" for label in labels], f"{names}: exactly one")
            return dict(zip(labels, group, strict=True))
        group = self.binaries(names)
        self.require(total(group) == 1, name or "exactly one")
        return group

    def permutation(
        self, name: str, size: int | Iterable[Any], places: Iterable[Any] | None = None
    ) -> Any:
        """Add a square of binaries `name[row,column]` with exactly one 1 in each row and column.

        With a number for `size` it is a list of lists. With the rows' labels it is a dict of
        dicts, whose columns are `places`, or else 0, 1, 2 and so on.
        """
        labels = _labels(size)
        columns = _labels(len(labels) if places is None else places)
        if len(columns) != len(labels):
            raise ModelError(f"{name!r} has {len(labels)} rows for {len(columns)} places.")
        rows = [
            self.one_hot([f"{name}[{i},{j}]" for j in columns], f"{name}: one in each row")
            for i in labels
        ]
        for column in zip(*rows, strict=True):
            self.require(total(column) == 1, f"{name}: one in each column")
        if isinstance(size, Integral) and places is None:
            return rows
        return {
            i: dict(zip(columns, row, strict=True)) for i, row in zip(labels, rows, strict=True)
        }

    def lookup(self, table: Sequence[Operand] | Mapping[int, Operand], index: Operand) -> Expr:
        """Return `table[index]` for a whole-number expression, and hold that to the keys."""
        entries = dict(table) if isinstance(table, Mapping) else dict(enumerate(table))
        index = self._own(as_expr(index))
        if not entries or not index.is_whole or not all(isinstance(k, Integral) for k in entries):
            raise ModelError(
                "lookup() takes a list, or a dict with whole-number keys, and then an index of "
                "whole numbers. For other labels, use m.one_hot(name, labels)."
            )
        low, high = index.bounds()
        keys = [key for key in sorted(entries) if low <= key <= high]
        return dot([entries[key] for key in keys], self._selector(index, keys))

    def minimize(
        self,
        objective: Operand,
        *,
        rank: int | None = None,
        name: str | None = None,
        step: float | None = None,
    ) -> None:
        """Set the objective, or with a `rank` add one of several, of which rank 1 comes first.

        Its value is reported under `name`. `step` is the least difference in a ranked goal that
        counts; it must be given where continuous variables leave no such difference.
        """
        self._aim("minimize", as_expr(objective), rank, name, step)

    def maximize(
        self,
        objective: Operand,
        *,
        rank: int | None = None,
        name: str | None = None,
        step: float | None = None,
    ) -> None:
        """The opposite of `minimize`, with the same arguments."""
        self._aim("maximize", as_expr(objective), rank, name, step)

    def require(
        self, condition: Comparison | bool, name: str | None = None, weight: float | None = None
    ) -> None:
        if weight and (self._goals or self.is_ranked):
            raise ModelError(_NO_SOFT_RANKS)
        super().require(condition, name, weight)

    def clause(
        self, literals: Iterable[Operand], name: str | None = None, weight: float | None = None
    ) -> None:
        """Require at least one of the literals, each `x` or `1 - x`, to be 1."""
        self.require(total(map(as_literal, literals)) >= 1, name, weight)

    def implies(
        self,
        condition: Operand | Comparison,
        consequence: Comparison | Operand,
        name: str | None = None,
    ) -> None:
        """Where `condition` holds, require `consequence`. Each is a comparison, `x` or `1 - x`."""
        for comparison in implication(condition, consequence):
            self.require(comparison, name)

    def to_json(self) -> str:
        return storage.dump(self)

    @classmethod
    def from_json(cls, text: str | bytes | Mapping[str, Any]) -> Self:
        """Read what `to_json` wrote, as text or already parsed; anything else is a ModelError."""
        model = cls()
        storage.load(model, text)
        return model

    def _aim(
        self, sense: Sense, goal: Expr, rank: int | None, name: str | None, step: float | None
    ) -> None:
        if rank is None or not self._goals:
            self.set_objective(sense, goal)
        if rank is not None:
            if any(constraint.weight for constraint in self.constraints):
                raise ModelError(_NO_SOFT_RANKS)
            if step is not None and finite(step) <= 0:
                raise ModelError(f"The step of a goal must be above 0, not {step}.")
            cost = self._own(goal if sense == "minimize" else -goal)
            self._goals.append(RankedGoal(finite(rank), cost, step))
            self.objective = self._own(self.sign * weighted_cost(self, self._goals))
            self.is_ranked = len({goal.rank for goal in self._goals}) > 1
            name = name or self._unused_goal_name(f"goal of rank {rank}")
        if name is not None:
            self.report(name, goal)

    def _unused_goal_name(self, wanted: str) -> str:
        return self._unused_goal_name(wanted + "'") if wanted in self.reported else wanted

    def _selector(self, index: Expr, keys: list[int]) -> list[Expr]:
        """Return a helper for each key that is 1 where `index` equals it; tables share them."""
        identity = (tuple(sorted(index.terms.items())) if index.is_polynomial else index, *keys)
        if identity not in self._selectors:
            subject, first = f"{index!r:.40}".removeprefix("1*"), len(self.variables)
            helpers = [self.binary(self.unused_name(f"{subject} is {key}")) for key in keys]
            for number, key in enumerate(keys, first):
                self.helpers[number] = maximum(0, 1 - abs(index - key))
            self.require(total(helpers) == 1, f"{subject} is in the table")
            self.require(dot(keys, helpers) == index, f"{subject} is in the table")
            self._selectors[identity] = helpers
        return self._selectors[identity]


def _labels(given: Any) -> list[Any]:
    """Return the labels themselves, or 0, 1, 2 and so on for a count; a set is put in order."""
    if isinstance(given, Integral):
        return list(range(given))
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)
