"""A model compiled to a QUBO."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem
from qwright.compiler.bounding import bounded
from qwright.compiler.continuous import DiscreteForm, Steps, discrete_form
from qwright.compiler.decoder import Decoder
from qwright.compiler.expansion import Products, predict_couplings
from qwright.compiler.lowering import as_arrays
from qwright.compiler.penalties import Form, UnitPenalty, unit_penalty
from qwright.compiler.reading import read_model
from qwright.compiler.reductions.coverage import expand_coverage
from qwright.compiler.reductions.degree import reduce_degree
from qwright.compiler.reductions.extremes import remove_extremes
from qwright.compiler.reductions.integers import encode_integers
from qwright.compiler.reductions.soft import price_soft_constraints
from qwright.compiler.rows import Row, scale_rows
from qwright.compiler.weights import Proof, Prover
from qwright.errors import InputError
from qwright.model import Model

MAX_COUPLINGS = 20_000_000


class Penalty(BaseModel, frozen=True):
    """How one constraint entered the QUBO. Any weight above `threshold` is proved to be enough."""

    constraint: str
    form: Form
    weight: float
    threshold: float
    reason: str
    slack_bits: int
    scale: float  # The constraint was multiplied by this to make its coefficients whole.


@dataclass(frozen=True)
class Qubo:
    """Energy is `x @ matrix @ x + offset`; `matrix` is upper triangular."""

    matrix: sparse.csr_array
    offset: float
    decoder: Decoder
    penalties: list[Penalty]
    notes: list[str]  # Every loss of exactness, and every weight that is not proved.
    # The squares and penalties that were multiplied out: a hint that speeds up the certificate.
    products: Products

    @property
    def num_bits(self) -> int:
        return len(self.decoder.bits)

    @property
    def num_couplings(self) -> int:
        return int(self.matrix.nnz - np.count_nonzero(self.matrix.diagonal()))

    def energy(self, bits: ArrayLike) -> float:
        x = np.asarray(bits, dtype=float)
        return float(x @ (self.matrix @ x) + self.offset)


def compile_model(
    model: object,
    weights: Mapping[str, float] | None = None,
    max_couplings: int = MAX_COUPLINGS,
    *,
    steps: Steps | None = None,
) -> Qubo:
    """Compile a model so that every ground state decodes to a feasible optimum.

    Args:
        model: Anything that `read_model` takes.
        weights: Penalty weights by constraint name, used in place of the proved ones.
        max_couplings: A QUBO predicted to be larger is refused before it is built.
        steps: For continuous variables that no others define, the step of which each is to be a
            multiple: by name, or one for all.
    """
    model = model if isinstance(model, Model) else read_model(model)
    form = discrete_form(model, steps)
    discrete, notes = bounded(form.model)
    reduced, roundings = remove_extremes(price_soft_constraints(discrete))
    reduced, encodings = encode_integers(expand_coverage(reduced))
    reduced = reduce_degree(reduced)
    problem = as_arrays(reduced)
    rows = scale_rows(problem, [constraint.name for constraint in reduced.constraints])
    units = _unit_penalties(rows, reduced)
    size = len(reduced.variables)
    _refuse_if_too_large(problem, units, size, max_couplings)

    squares = Products.of_squares(problem.squares)
    objective, constant = squares.expand()
    objective += sparse.triu(problem.pairs, format="csr")
    objective += sparse.diags_array(problem.linear, shape=objective.shape)
    prover = Prover(problem, objective, rows)
    chosen = _checked(weights or {}, rows)
    penalties = [
        _penalty(row, unit, prover.prove(row), chosen.get(row.name))
        for row, unit in zip(rows, units, strict=True)
    ]
    products = Products.of_penalties(units, [penalty.weight for penalty in penalties], size)
    matrix, offset = products.expand()
    objective.resize(matrix.shape)
    return Qubo(
        matrix=matrix + objective,
        offset=problem.constant + constant + offset,
        decoder=Decoder(
            sign=model.sign,
            bits=reduced.names,
            variables=encodings[: len(discrete.variables)],
            **_definitions(model, form, discrete),
        ),
        penalties=penalties,
        notes=form.notes + notes + roundings + _notes(rows, penalties),
        products=products.joined(squares),
    )


def _definitions(model: Model, form: DiscreteForm, encoded: Model) -> dict[str, Any]:
    """Return what a decoder needs where its encodings are not the solution itself."""
    if form.model is model and not model.helpers:
        return {}
    defining = Model()
    for variable in encoded.variables:
        defining.add_variable(variable)
    for number, (name, image) in enumerate(zip(model.names, form.images, strict=True)):
        if number not in model.helpers:
            defining.report(name, image.over(defining.variables))
    return {"format": 2, "definitions": json.loads(defining.to_json()), "steps": form.steps}


def _unit_penalties(rows: list[Row], model: Model) -> list[UnitPenalty]:
    """Choose each row's penalty, adding its slack bits to the model."""
    units, seen = [], Counter[str]()
    for row in rows:
        units.append(unit_penalty(row, first_slack=len(model.variables)))
        for _ in range(units[-1].slack_bits):
            model.binary(model.unused_name(f"{row.name}.slack{seen[row.name]}"))
            seen[row.name] += 1
    return units


def _refuse_if_too_large(
    problem: ArrayProblem, units: list[UnitPenalty], bits: int, most: int
) -> None:
    couplings = predict_couplings(problem, units)
    if couplings > most:
        raise InputError(
            f"The QUBO would have {bits:,} bits and up to {couplings:,} couplings; the limit is "
            f"{most:,}. The qaoa, exact and ga solvers take the model without expanding it."
        )


def _checked(weights: Mapping[str, float], rows: list[Row]) -> Mapping[str, float]:
    names = list(dict.fromkeys(row.name for row in rows))
    for name, weight in weights.items():
        if name not in names:
            listed = ", ".join(map(repr, names[:10])) + (", ..." if len(names) > 10 else "")
            raise InputError(
                f"No hard constraint is named {name!r}. There are: {listed or 'none'}."
            )
        if not 0 <= weight < math.inf:
            raise InputError(f"The weight of {name!r} must be a number from 0 up, not {weight}.")
    return weights


def _penalty(row: Row, unit: UnitPenalty, proof: Proof, chosen: float | None) -> Penalty:
    return Penalty(
        constraint=row.name,
        form=unit.form,
        weight=proof.weight if chosen is None else chosen,
        threshold=proof.threshold,
        reason=proof.reason if chosen is None else f"Set by the user. {proof.reason}",
        slack_bits=unit.slack_bits,
        scale=float(f"{1 / row.step:.12g}"),
    )


def _notes(rows: list[Row], penalties: list[Penalty]) -> list[str]:
    notes = []
    for row, penalty in zip(rows, penalties, strict=True):
        if row.is_impossible:
            notes.append(f"{row.name}: no assignment meets this constraint.")
        elif row.directions and penalty.weight <= penalty.threshold:
            notes.append(
                f"{row.name}: the weight {penalty.weight:g} is not proved to be enough; "
                f"any above {penalty.threshold:g} is."
            )
        if row.loss and row.directions:
            notes.append(
                f"{row.name}: the coefficients have no common step and were rounded, so solutions "
                f"within {row.loss:.3g} of the bound may be shut out. None beyond it is let in."
            )
    return list(dict.fromkeys(notes))
