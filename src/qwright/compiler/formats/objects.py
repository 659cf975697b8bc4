"""Models from other libraries' objects."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from qwright.errors import InputError
from qwright.model import Expr, Model, maximum, total
from qwright.model.parts import LARGEST_INTEGER


def from_object(source: object) -> Model:
    """Convert a QUBO matrix, or one of dimod's models. All of them minimize."""
    if isinstance(source, np.ndarray) or sparse.issparse(source):
        return _from_matrix(source)
    import dimod

    if isinstance(source, dimod.ConstrainedQuadraticModel):
        return _from_dimod(source, source.objective, source.constraints)
    if isinstance(source, dimod.BinaryQuadraticModel | dimod.QuadraticModel):
        return _from_dimod(source, source, {})
    library = type(source).__module__.partition(".")[0]
    raise InputError(
        f"A {library}.{type(source).__name__} is not a model that can be read. Give a file's path, "
        "a qwright.model.Model, a dimod BQM or CQM, or a NumPy or SciPy QUBO matrix. From docplex, "
        "Pyomo, PuLP or Gurobi, write an LP file."
    )


def _from_matrix(matrix: Any) -> Model:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"A QUBO matrix is square and of real numbers, not {matrix.shape} of {matrix.dtype}."
        )
    model, entries = Model(), sparse.coo_array(matrix.astype(float))
    x = model.binaries(f"x[{i}]" for i in range(matrix.shape[0]))
    terms = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    model.minimize(total(x[i] * x[j] * value for i, j, value in terms))
    return model


def _from_dimod(source: Any, objective: Any, constraints: Any) -> Model:
    model = Model()
    x = {label: _variable(model, source, label) for label in source.variables}

    def expression(part: Any) -> Expr:
        linear = total(x[label] * bias for label, bias in part.iter_linear())
        pairs = total(x[a] * x[b] * bias for a, b, bias in part.iter_quadratic())
        return linear + pairs + float(part.offset)

    costs = [expression(objective)]
    for label, row in constraints.items():
        excess, sense = expression(row.lhs) - row.rhs, row.sense.value
        if sense == ">=":
            excess = -excess
        weight = row.lhs.weight() if row.lhs.is_soft() else None
        if weight is not None and row.lhs.penalty() == "quadratic":
            costs.append(weight * (excess**2 if sense == "==" else maximum(0, excess) * excess))
        else:
            model.require(excess == 0 if sense == "==" else excess <= 0, str(label), weight)
    model.minimize(total(costs))
    return model


def _variable(model: Model, source: Any, label: object) -> Expr:
    kind = source.vartype(label).name
    if kind == "BINARY":
        return model.binary(str(label))
    if kind == "SPIN":
        model.spins.add(len(model.variables))
        return 2 * model.binary(str(label)) - 1
    # dimod has no infinite bounds, and puts the largest that it allows in their place.
    lower, upper = (
        bound if abs(bound) <= LARGEST_INTEGER else math.copysign(math.inf, bound)
        for bound in (float(source.lower_bound(label)), float(source.upper_bound(label)))
    )
    return (model.integer if kind == "INTEGER" else model.continuous)(str(label), lower, upper)
