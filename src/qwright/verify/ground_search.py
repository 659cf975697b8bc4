"""Exact statements about the low states of a QUBO that is too large to enumerate.

A multiplied-out penalty is hopeless for an exact solver, while the same penalty as a product of
whole numbers is easy. So products may be offered as a hint. They are not trusted: each is
subtracted from the matrix here and the remainder is kept, so the energy is the matrix's own
whatever the hint says. A wrong hint only makes the search slow.
"""

import math
import time
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from ortools.sat.python import cp_model
from scipy import sparse

from qwright.model import Model
from qwright.verify.cp_program import ConstraintProgram, Integer, RealSum, ScaledSum
from qwright.verify.cp_search import cost_of, hard_constraints
from qwright.verify.enumeration import rounding_error


class Hint(Protocol):
    """The sum of `weights * g * (g - shifts)`, where `g = matrix @ x + constants`."""

    @property
    def weights(self) -> Any: ...
    @property
    def matrix(self) -> Any: ...
    @property
    def constants(self) -> Any: ...
    @property
    def shifts(self) -> Any: ...


class LowStates:
    """The states whose energy is at most `ceiling`, to within `error`."""

    def __init__(
        self, matrix: Any, offset: float, hint: Hint | None, ceiling: float, deadline: float
    ) -> None:
        self._program, self._deadline = ConstraintProgram(), deadline
        self._bits = [self._program.new(0, 1) for _ in range(matrix.shape[0])]
        noise = rounding_error(matrix, offset)
        self._energy_sum = self._express(sparse.csr_array(matrix), offset, hint, ceiling + noise)
        [self._energy] = self._program.scale([self._energy_sum], forgiven=noise)
        self.error = self._energy.error + noise
        self._program.keep_within(self._energy, -math.inf, ceiling)
        self._program.model.minimize(self._energy.whole.variable)

    def lowest(self) -> list[int] | None:
        """Return the lowest state, or None if it is proved that there is none."""
        return self._program.solve(self._bits, self._deadline)

    def keep_only_faulty(
        self, model: Model, encodings: Sequence[Any], ceiling: float, worst: float
    ) -> None:
        """Keep the states up to `ceiling` that may decode to something infeasible or too costly.

        Too costly is above `worst`, as a value to minimize.
        """
        program, faults = self._program, []
        program.keep_within(self._energy, -math.inf, ceiling)
        values = [
            program.combine([(e.offset, program.one), *((w, self._bits[i]) for i, w in e.bits)])
            for e in encodings
        ]
        for value, variable in zip(values, model.variables, strict=True):
            faults += self._outside(ScaledSum(value, 1, 0.0), variable.lower, variable.upper)
        for side, lower, upper in hard_constraints(program, model, values):
            faults += self._outside(side, lower, upper)
        # A low state that is too costly costs more than its energy. Stated as that difference, in
        # which the objective cancels, this is far easier to rule out than the cost itself.
        cost = cost_of(program, model, values)
        [excess] = program.scale([cost.minus(self._energy_sum)], forgiven=self.error)
        [scaled_cost] = program.scale([cost])
        too_costly = self._outside(scaled_cost, -math.inf, worst)
        exceeds = self._outside(excess, -math.inf, worst - ceiling - 2 * self.error)
        for flag in too_costly:
            program.model.add_bool_or(exceeds).only_enforce_if(flag)
        program.model.add_bool_or(faults + too_costly)

    def _outside(self, value: ScaledSum, lower: float, upper: float) -> list[cp_model.IntVar]:
        """Return a flag for each side on which the value, given its error, may be out of range."""
        whole, conditions = value.whole, []
        if (top := (upper - value.error) * value.scale) < whole.high:
            conditions.append(whole.variable > math.floor(max(top, whole.low - 1)))
        if (bottom := (lower + value.error) * value.scale) > whole.low:
            conditions.append(whole.variable < math.ceil(min(bottom, whole.high + 1)))
        flags = [self._program.model.new_bool_var("") for _ in conditions]
        for flag, condition in zip(flags, conditions, strict=True):
            self._program.model.add(condition).only_enforce_if(flag)
        return flags

    def _express(self, matrix: Any, offset: float, hint: Hint | None, ceiling: float) -> RealSum:
        program, bits, energy = self._program, self._bits, RealSum()
        products = []
        if hint is not None:
            weights, rows, constants, shifts = _usable(hint)
            weighted = sparse.csr_array(rows.multiply(weights[:, None])).T
            linear = sparse.diags_array(weighted @ (2 * constants - shifts), shape=matrix.shape)
            matrix = matrix - weighted @ rows - linear
            offset -= math.fsum(weights * constants * (constants - shifts))
            for k, weight in enumerate(weights.tolist()):
                span = slice(rows.indptr[k], rows.indptr[k + 1])
                pairs = zip(rows.data[span], rows.indices[span], strict=True)
                addends = [(int(constants[k]), program.one), *((int(c), bits[i]) for c, i in pairs)]
                products.append((weight, program.combine(addends), int(shifts[k])))
        folded = sparse.coo_array(sparse.triu(matrix) + sparse.tril(matrix, -1).T)
        energy.addends.append((offset, program.one))
        for i, j, value in zip(folded.row, folded.col, folded.data.tolist(), strict=True):
            energy.addends.append(
                (value, bits[i] if i == j else program.multiply(bits[i], bits[j]))
            )
        energy.addends += [(w, self._product(g, s, math.inf)) for w, g, s in products if w < 0]
        # The other products are never negative, so under the ceiling each can add only this much.
        left = max(ceiling - energy.low, 0.0)
        energy.addends += [(w, self._product(g, s, left / w + 1)) for w, g, s in products if w > 0]
        return energy

    def _product(self, g: Integer, shift: int, most: float) -> Integer:
        """Return g * (g - shift), which is required to be at most about `most`."""
        program = self._program
        most = min(most, g.reach * (g.reach + 1))
        reach = math.isqrt(int(most)) + 1
        narrow, product = program.new(-reach, reach), program.new(0, int(most))
        program.model.add(narrow.variable == g.variable)
        factors = narrow.variable, narrow.variable - shift
        program.model.add_multiplication_equality(product.variable, *factors)
        # These chords hold at every whole g, and show the relaxation what a first miss costs.
        for k in (-1, 0, 1):
            program.model.add(product.variable >= (2 * k + 1 - shift) * g.variable - k * (k + 1))
        return product


def lowest_state(matrix: Any, offset: float, seconds: float) -> tuple[float, list[int]] | None:
    """Return the ground energy of any QUBO and one ground state, or None if time runs out."""
    matrix = sparse.csr_array(matrix, dtype=float)
    try:
        bits = LowStates(matrix, offset, None, offset, time.monotonic() + seconds).lowest()
    except (TimeoutError, OverflowError):
        return None
    return None if bits is None else (float(matrix @ np.array(bits) @ bits + offset), bits)


def _usable(hint: Hint) -> tuple[Any, Any, Any, Any]:
    """Keep the products of whole numbers that cannot be negative."""
    fractions = sparse.csr_array(hint.matrix, copy=True)
    fractions.data %= 1
    whole = (fractions.sum(axis=1) == 0) & (hint.constants % 1 == 0)
    kept = np.flatnonzero(whole & np.isin(hint.shifts, (0, 1)))
    return hint.weights[kept], hint.matrix[kept], hint.constants[kept], hint.shifts[kept]
