"""A model as JSON. Reading checks everything, since sandboxed code writes these documents."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from qwright.model.core import ModelCore
from qwright.model.expression import Comparison, Expr
from qwright.model.functions import covered, maximum, total
from qwright.model.parts import Cover, ModelError, Terms, accumulate, finite, new_variable

# Format 2 adds continuous, spin and helper variables, absent bounds, reports and ranks.
FORMATS = (1, 2)


def dump(model: ModelCore) -> str:
    """Write a model in the oldest format that holds it.

    A term is its coefficient followed by its variables' numbers.
    """
    constraints = [
        {
            "name": constraint.name,
            "expression": _dump_expression(constraint.expr),
            "lower": _dump_bound(constraint.lower),
            "upper": _dump_bound(constraint.upper),
            "weight": constraint.weight,
        }
        for constraint in model.constraints
    ]
    variables = [_dump_variable(model, number) for number in range(len(model.variables))]
    document = {
        "format": 1,
        "name": model.name,
        "variables": variables,
        "sense": model.sense,
        "objective": _dump_expression(model.objective),
        "constraints": constraints,
    }
    if model.reported or any(len(entry) > 3 or None in entry.values() for entry in variables):
        reported = {name: _dump_expression(expr) for name, expr in model.reported.items()}
        document |= {"format": 2, "reported": reported, "ranked": model.is_ranked}
    return json.dumps(document, separators=(",", ":"))


def load(model: ModelCore, source: str | bytes | Mapping[str, Any]) -> None:
    """Fill the empty `model` from a document."""
    try:
        _fill(model, source if isinstance(source, Mapping) else json.loads(source))
    except KeyError as error:
        raise ModelError(f"Not a Qwright model: {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise ModelError(f"Not a Qwright model: {error}.") from error


def _fill(model: ModelCore, document: Mapping[str, Any]) -> None:
    if document["format"] not in FORMATS:
        raise ModelError(f"The model has format {document['format']!r}; only 1 and 2 can be read.")
    model.name = str(document.get("name", ""))
    model.is_ranked = bool(document.get("ranked"))
    for number, entry in enumerate(document["variables"]):
        if "definition" in entry:  # Read first, so that it can use only earlier variables.
            model.helpers[number] = _load_expression(model, entry["definition"])
        if entry.get("spin"):
            model.spins.add(number)
        bounds, continuous = (entry["lower"], entry["upper"]), bool(entry.get("continuous"))
        model.add_variable(new_variable(entry["name"], *bounds, continuous=continuous))
    if document["sense"] not in ("minimize", "maximize"):
        raise ValueError(f"the sense is {document['sense']!r}, not 'minimize' or 'maximize'")
    model.set_objective(document["sense"], _load_expression(model, document["objective"]))
    for entry in document["constraints"]:
        lower = -math.inf if entry.get("lower") is None else finite(entry["lower"])
        upper = math.inf if entry.get("upper") is None else finite(entry["upper"])
        comparison = Comparison(_load_expression(model, entry["expression"]), lower, upper)
        model.require(comparison, entry["name"], entry.get("weight"))
    for name, entry in document.get("reported", {}).items():
        model.report(name, _load_expression(model, entry))


def _dump_bound(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _dump_variable(model: ModelCore, number: int) -> dict[str, Any]:
    name, lower, upper = variable = model.variables[number]
    entry: dict[str, Any] = {"name": name, "lower": _dump_bound(lower), "upper": _dump_bound(upper)}
    if variable.is_continuous:
        entry["continuous"] = True
    if number in model.spins:
        entry["spin"] = True
    if number in model.helpers:
        entry["definition"] = _dump_expression(model.helpers[number])
    return entry


def _dump_terms(terms: Terms) -> list[list[float]]:
    return [[coefficient, *monomial] for monomial, coefficient in terms.items()]


def _dump_cover(cover: Cover) -> dict[str, Any]:
    items, starts = cover.incidence.indices.tolist(), cover.incidence.indptr.tolist()
    return {
        "variables": cover.variables.tolist(),
        "items": [items[starts[row] : starts[row + 1]] for row in range(len(cover.variables))],
        "weights": cover.weights.tolist(),
    }


def _dump_expression(expr: Expr) -> dict[str, Any]:
    parts = {
        "terms": _dump_terms(expr.terms),
        "squares": [{"weight": w, "terms": _dump_terms(terms)} for w, terms in expr.squares],
        "covers": [_dump_cover(cover) for cover in expr.covers],
        "maxima": [{"weight": w, "of": list(map(_dump_expression, of))} for w, of in expr.extremes],
    }
    return {key: value for key, value in parts.items() if value}


def _checked(number: object, count: int) -> int:
    if not isinstance(number, int) or not 0 <= number < count:
        raise ValueError(f"{number!r} is not a number from 0 to {count - 1}")
    return number


def _load_terms(model: ModelCore, rows: list[list[Any]]) -> Expr:
    terms: Terms = {}
    for coefficient, *numbers in rows:
        factors: list[int] = []
        for number in sorted(_checked(number, len(model.variables)) for number in numbers):
            if number not in factors or not model.variables[number].is_binary:
                factors.append(number)
        accumulate(terms, {tuple(factors): finite(coefficient)})
    return Expr(model.variables, terms)


def _load_cover(model: ModelCore, entry: Mapping[str, Any]) -> Expr:
    from scipy import sparse

    weights, rows = entry["weights"], entry["items"]
    columns = [_checked(item, len(weights)) for items in rows for item in items]
    owners = [row for row, items in enumerate(rows) for _ in items]
    incidence = sparse.csr_array(
        ([True] * len(columns), (owners, columns)), shape=(len(rows), len(weights))
    )
    variables = [model.variable(_checked(i, len(model.variables))) for i in entry["variables"]]
    return covered(incidence, variables, weights)


def _load_expression(model: ModelCore, entry: Mapping[str, Any]) -> Expr:
    if unknown := set(entry) - {"terms", "squares", "covers", "maxima"}:
        raise ValueError(f"an expression has the unknown part {min(unknown)!r}")
    addends = [_load_terms(model, entry.get("terms", []))]
    for square in entry.get("squares", []):
        addends.append(_load_terms(model, square["terms"]) ** 2 * square["weight"])
    addends += [_load_cover(model, cover) for cover in entry.get("covers", [])]
    for largest in entry.get("maxima", []):
        parts = [_load_expression(model, part) for part in largest["of"]]
        addends.append(maximum(parts) * largest["weight"])
    return total(addends)
