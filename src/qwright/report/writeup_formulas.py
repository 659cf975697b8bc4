"""Formulas read off a model and its QUBO."""

import math
import re
from collections.abc import Sequence

from qwright.compiler.qubo import Qubo
from qwright.model import Constraint, Expr, Extreme
from qwright.model.parts import Terms
from qwright.report.writeup_document import Line, Span

_MOST_TERMS = 12
_INDEXED = re.compile(r"([^\[\]]+)\[([^\[\]]+)\]")

Addend = tuple[float, Line]


def number(value: float) -> str:
    return f"{value + 0.0:.10g}".replace("-", "−", int(value < 0))


def variable(name: str) -> Line:
    """Set `take[3]` with its index lowered."""
    if indexed := _INDEXED.fullmatch(name):
        return [Span(indexed[1], "italic"), Span(indexed[2], "sub")]
    return [Span(name, "italic")]


def expression(expr: Expr, names: Sequence[str], most_terms: int = _MOST_TERMS) -> Line:
    addends = [(w, _squared(_sum(_addends(terms, names)))) for w, terms in expr.squares]
    addends += [_extreme(extreme, names) for extreme in expr.extremes]
    for cover in expr.covers:
        sign = -1.0 if (cover.weights <= 0).all() else 1.0
        what = "number" if (sign * cover.weights == 1).all() else "weight"
        addends.append(
            (sign, [Span(f"({what} of the {len(cover.weights)} items that are covered)")])
        )
    return _sum(addends + _addends(expr.terms, names), most_terms)


def constraint(rule: Constraint, names: Sequence[str]) -> Line:
    line = expression(rule.expr, names)
    if rule.lower == rule.upper:
        return [*line, Span(f" = {number(rule.upper)}")]
    if rule.upper == math.inf:
        return [*line, Span(f" ≥ {number(rule.lower)}")]
    below = [Span(f"{number(rule.lower)} ≤ ")] if rule.lower > -math.inf else []
    return [*below, *line, Span(f" ≤ {number(rule.upper)}")]


def penalty(qubo: Qubo, which: int) -> Line:
    """Return one constraint's weighted penalty, as it was added to the matrix."""
    products, names, addends = qubo.products, qubo.decoder.bits, []
    for k in (products.owners == which).nonzero()[0]:
        row = products.matrix[[k]]
        terms: Terms = {(int(i),): float(c) for i, c in zip(row.indices, row.data, strict=True)}
        g = _sum(_addends(terms | {(): products.constants[k]}, names))
        if products.shifts[k]:
            less = _sum(_addends(terms | {(): products.constants[k] - 1}, names))
            addends.append((products.weights[k], [Span("("), *g, Span(") ("), *less, Span(")")]))
        else:
            addends.append((products.weights[k], _squared(g)))
    return _sum(addends, most_terms=3)


def _addends(terms: Terms, names: Sequence[str]) -> list[Addend]:
    constant_last = sorted(terms.items(), key=lambda term: not term[0])
    return [(c, _joined([variable(names[i]) for i in m], "·")) for m, c in constant_last if c]


def _sum(addends: list[Addend], most_terms: int = _MOST_TERMS) -> Line:
    """Write a signed sum; a long one loses its middle, and says how much."""
    line: Line = []
    for place, (coefficient, factors) in enumerate(addends):
        if most_terms - 1 <= place < len(addends) - 1 and len(addends) > most_terms + 1:
            if place == most_terms - 1:
                line.append(Span(f" + … ({len(addends) - most_terms:,} more terms)"))
            continue
        sign = (" − " if coefficient < 0 else " + ") if line else "−" * bool(coefficient < 0)
        size = number(abs(coefficient))
        if factors:
            size = "" if size == "1" else f"{size}\N{NO-BREAK SPACE}"
        line += [Span(sign + size), *factors]
    return line or [Span("0")]


def _extreme(extreme: Extreme, names: Sequence[str]) -> Addend:
    weight, parts = extreme
    if len(parts) == 2 and (both := parts[0] + parts[1]).is_constant and not both.constant:
        return weight, [Span("|"), *expression(parts[0], names), Span("|")]
    label = "max"
    if (
        all(c < 0 for part in parts for monomial, c in part.terms.items() if monomial)
        and weight < 0
    ):
        label, weight, parts = "min", -weight, tuple(-part for part in parts)
    shown = [expression(part, names) for part in parts[:4]]
    shown += [[Span(f"… ({len(parts) - 4:,} more)")]] * (len(parts) > 4)
    return weight, [Span(f"{label}("), *_joined(shown, ", "), Span(")")]


def _squared(line: Line) -> Line:
    return [Span("("), *line, Span(")"), Span("2", "sup")]


def _joined(lines: list[Line], separator: str) -> Line:
    return [span for line in lines for span in (Span(separator), *line)][1:]
