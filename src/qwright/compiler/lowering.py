"""A model as arrays, with no slack and no penalties, and the way back to its variables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Floats, Point, Squares
from qwright.compiler.decoder import Decoder
from qwright.compiler.reductions.coverage import expand_coverage
from qwright.compiler.reductions.degree import reduce_degree
from qwright.compiler.reductions.extremes import remove_extremes
from qwright.compiler.reductions.integers import encode_integers
from qwright.compiler.reductions.products import name_products
from qwright.compiler.reductions.soft import price_soft_constraints
from qwright.model import Cover, Expr, Model
from qwright.model.constraint import (
    ABSOLUTE_ROUNDING,
    CONTINUOUS_TOLERANCE,
    MOST_WHOLE_ROUNDING,
    ROUNDING,
)
from qwright.model.parts import LARGEST_INTEGER, Terms


@dataclass(frozen=True)
class LoweredModel:
    """A model and its problem: at an optimum, their objectives differ only by the model's sign."""

    model: Model
    problem: ArrayProblem
    # None where the problem's first variables are the model's own.
    decoder: Decoder | None

    @cached_property
    def encoding(self) -> list[tuple[int | None, int]] | None:
        """Each bit's variable (None: auxiliary) and weight in it; None if bit i is variable i."""
        variables = self.model.variables
        plain = self.problem.size == len(variables) and all(v.is_binary for v in variables)
        if plain or not self.decoder:
            return None
        encoding: list[tuple[int | None, int]] = [(None, 0)] * self.problem.size
        for number, variable in enumerate(self.decoder.variables):
            for bit, weight in variable.bits:
                encoding[bit] = (number, weight)
        return encoding

    def decode(self, x: Point) -> list[Any]:
        """The value of each of the model's variables, in order."""
        if self.decoder:
            return list(self.decoder.decode(x.astype(int).tolist()).values())
        return self.model.ordered(x[: len(self.model.variables)].tolist())

    def evaluate(self, x: Point) -> tuple[float, bool]:
        """The objective in the user's sense, and whether every constraint holds."""
        problem = self.problem
        if not self.encoding and problem.size == len(self.model.variables) + len(problem.products):
            violation, objective = problem.rank(x)
            if self.decoder or not violation:
                return self.model.sign * objective, not violation
        # An auxiliary variable can be wrong while the model's own are right.
        values = self.decode(x)
        return self.model.evaluate(values), not self.model.violations(values)


def lower(model: Model, as_bits: bool = True) -> LoweredModel:
    """Rewrite a model over bits if it is wanted or has no others, and else keep its variables."""
    reduced, _ = remove_extremes(price_soft_constraints(model))
    if as_bits or all(variable.is_binary for variable in reduced.variables):
        reduced, encodings = encode_integers(reduced)
        reduced = reduce_degree(reduced)
        own = encodings[: len(model.variables)]
        decoder = Decoder(sign=model.sign, bits=reduced.names, variables=own)
        return LoweredModel(model, as_arrays(reduced).simplified(), decoder)
    reduced, named = name_products(expand_coverage(reduced))
    products = np.array([(product, *pair) for pair, product in named.items()], np.intp)
    problem = replace(as_arrays(reduced), products=products.reshape(-1, 3))
    return LoweredModel(model, problem, None)


def as_arrays(model: Model) -> ArrayProblem:
    """Store a model with a quadratic objective and hard linear constraints.

    Rows keep their order, but those with coverage come first. This is the one place where a
    maximization is negated.
    """
    objective, size, sign = model.objective, len(model.variables), model.sign
    linear, quadratic = _split_by_degree(objective.terms, size)
    covering = [c for c in model.constraints if c.expr.covers]
    constraints = covering + [c for c in model.constraints if not c.expr.covers]
    rows, constants = stack([constraint.expr.terms for constraint in constraints], size)
    bounds = np.array([[c.lower for c in constraints], [c.upper for c in constraints]]) - constants
    items, weights = _items([objective, *(c.expr for c in covering)], size)
    continuous = np.array([variable.is_continuous for variable in model.variables], bool)
    ranges = np.array([variable[1:] for variable in model.variables], float).reshape(-1, 2).T
    ranges = np.where(continuous, ranges, ranges.clip(-LARGEST_INTEGER, LARGEST_INTEGER))
    rounding = ABSOLUTE_ROUNDING + ROUNDING * np.nan_to_num(abs(bounds), posinf=0).max(axis=0)
    return ArrayProblem(
        constant=sign * objective.constant,
        linear=sign * linear,
        pairs=sign * (quadratic + quadratic.T).tocsr(),
        squares=Squares(
            np.array([sign * square.weight for square in objective.squares], dtype=float),
            *stack([square.terms for square in objective.squares], size),
        ),
        items=items,
        item_costs=sign * weights[0],
        item_rows=weights[1:],
        rows=rows,
        lower=bounds[0],
        upper=bounds[1],
        tolerances=rounding.clip(max=MOST_WHOLE_ROUNDING)
        + CONTINUOUS_TOLERANCE / 2 * (abs(rows) @ continuous > 0),
        low=ranges[0].copy(),
        high=ranges[1].copy(),
        continuous=continuous,
        products=np.zeros((0, 3), np.intp),
    )


def _split_by_degree(terms: Terms, size: int) -> tuple[Floats, sparse.csr_array]:
    """A quadratic polynomial's linear coefficients and its couplings."""
    degrees = np.fromiter(map(len, terms), dtype=np.int64, count=len(terms))
    values = np.fromiter(terms.values(), dtype=float, count=len(terms))
    numbers = np.fromiter(chain.from_iterable(terms), dtype=np.int64)
    starts = np.cumsum(degrees) - degrees
    linear = np.zeros(size)
    linear[numbers[starts[degrees == 1]]] = values[degrees == 1]
    pairs = starts[degrees == 2]
    entries = (values[degrees == 2], (numbers[pairs], numbers[pairs + 1]))
    return linear, sparse.csr_array(entries, shape=(size, size))


def stack(sums: Sequence[Terms], size: int) -> tuple[sparse.csr_array, Floats]:
    """Linear sums as the rows of a matrix, and their constants."""
    rows = [row for row, terms in enumerate(sums) for monomial in terms if monomial]
    columns = [monomial[0] for terms in sums for monomial in terms if monomial]
    values = [value for terms in sums for monomial, value in terms.items() if monomial]
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(sums), size), dtype=float)
    matrix.eliminate_zeros()
    return matrix, np.array([terms.get((), 0.0) for terms in sums], dtype=float)


def _items(owners: list[Expr], size: int) -> tuple[sparse.csr_array, Floats]:
    """The bits that cover each item of these expressions, and its weight in each expression."""
    covers = [(owner, cover) for owner, expr in enumerate(owners) for cover in expr.covers]
    matrices = [_by_bit(cover, size).T for _, cover in covers]
    items = sparse.vstack([sparse.csr_array((0, size)), *matrices], format="csr", dtype=float)
    items.eliminate_zeros()
    weights, first = np.zeros((len(owners), items.shape[0])), 0
    for owner, cover in covers:
        weights[owner, first : first + len(cover.weights)] = cover.weights
        first += len(cover.weights)
    return items, weights


def _by_bit(cover: Cover, size: int) -> sparse.csr_array:
    count = len(cover.variables)
    if np.array_equal(cover.variables, np.arange(size)):
        return cover.incidence
    entries = (np.ones(count, dtype=bool), (cover.variables, np.arange(count)))
    return (sparse.csr_array(entries, shape=(size, count)) @ cover.incidence).sorted_indices()
