"""The write-up of a formulation. Its numbers come from the model, the QUBO and the certificate."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qwright.compiler.qubo import Qubo
from qwright.files import write_atomically
from qwright.model import Model
from qwright.report import writeup_formulas as formulas
from qwright.report.writeup_document import (
    BREAK,
    Document,
    Element,
    Line,
    Span,
    as_line,
    draw_matrix,
    table,
)
from qwright.report.writeup_formats import as_html, as_latex, as_pdf
from qwright.report.writeup_formulas import number
from qwright.verify.certificate import Certificate

_MOST_ROWS = 30
_MOST_PRINTED_BITS = 10
_MOST_CODE = 2000


@dataclass(frozen=True)
class CaseRow:
    """How one test case went."""

    title: str
    stated: str
    found: str
    status: str
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class WriteUp:
    """Everything that the write-up shows; `model`, `qubo` and `certificate` are of `instance`."""

    title: str
    problem: str
    instance: Any
    model: Model
    qubo: Qubo
    certificate: Certificate
    verdict: str = ""
    summary: str = ""
    mathematics: Sequence[tuple[str, str]] = ()  # (label, formula as plain text)
    explanations: Mapping[str, str] = field(default_factory=dict)  # by family or constraint name
    answer: Any = None
    cases: Sequence[CaseRow] = ()


def write_up(folder: Path, formulation: WriteUp) -> list[Path]:
    """Write writeup.tex, writeup.pdf and writeup.html, and return their paths."""
    sections = (_opening, _model, _penalties, _matrix, _evidence)
    blocks = [block for section in sections for block in section(formulation)]
    document = Document(Span(" ".join(formulation.title.split())), blocks)
    contents: dict[str, str | bytes] = {
        "tex": as_latex(document),
        "pdf": as_pdf(document),
        "html": as_html(document),
    }
    for suffix, content in contents.items():
        write_atomically(folder / f"writeup.{suffix}", content)
    return [folder / f"writeup.{suffix}" for suffix in contents]


def _opening(work: WriteUp) -> Iterator[Element]:
    for text in filter(None, (work.verdict, work.summary)):
        yield Element("paragraph", as_line(text))
    yield Element("heading", as_line("The problem"))
    yield Element("quote", as_line(work.problem.strip()))
    if work.mathematics:
        yield Element("heading", as_line("The formulation in general"))
        yield _note(
            "A language model wrote this section, the summary and the meanings. The formulas and "
            "numbers in the later sections are read from the compiled model."
        )
        yield table({"Part": 1, "Statement": 3}, [list(row) for row in work.mathematics])


def _model(work: WriteUp) -> Iterator[Element]:
    model, explained = work.model, work.explanations
    yield Element("heading", as_line("A worked example"))
    yield _code(work.instance)

    yield Element("heading", as_line("Variables"))
    rows: list[list[str | Line]] = []
    for family, members in _grouped(name.split("[")[0] for name in model.names).items():
        variables = [model.variables[i] for i in members]
        shown = formulas.variable(variables[0].name)
        if len(variables) > 1:
            shown += [Span(" … "), *formulas.variable(variables[-1].name)]
        low, high = min(v.lower for v in variables), max(v.upper for v in variables)
        values = "0 or 1" if (low, high) == (0, 1) else f"{number(low)} to {number(high)}"
        rows.append([shown, f"{len(members):,}", values, explained.get(family, "")])
    yield from _capped({"Name": 4, "Count": 1, "Values": 2, "Meaning": 5}, rows)

    yield Element("heading", as_line("Objective"))
    if model.objective.is_constant and not any(c.weight for c in model.constraints):
        yield Element("paragraph", as_line("Any solution that meets the constraints will do."))
    else:
        objective = formulas.expression(model.objective, model.names, most_terms=30)
        yield Element("formula", [Span(f"{model.sense} "), *objective])

    yield Element("heading", as_line("Constraints"))
    rows = []
    for name, members in _grouped(c.name for c in model.constraints).items():
        first = model.constraints[members[0]]
        line = formulas.constraint(first, model.names)
        if first.weight is not None:
            line += [BREAK, Span(f"Soft: each unit missed costs {number(first.weight)}.")]
        rows.append([name, line + _others(members), explained.get(name, "")])
    yield from _capped({"Name": 2, "Formula": 5, "Meaning": 4}, rows)


def _penalties(work: WriteUp) -> Iterator[Element]:
    penalties = work.qubo.penalties
    yield Element("heading", as_line("Penalties and their reasons"))
    rows: list[list[str | Line]] = []
    # The compiler's own constraints, one for each product of two bits, form one family.
    own = {constraint.name for constraint in work.model.constraints}
    families = (
        "product of two bits"
        if p.constraint not in own and p.constraint.startswith("product ")
        else p.constraint
        for p in penalties
    )
    for name, members in _grouped(families).items():
        heaviest = max(members, key=lambda k: penalties[k].weight)
        low, high = min(penalties[k].weight for k in members), penalties[heaviest].weight
        weight = number(high) if low == high else f"{number(low)} to {number(high)}"
        line = formulas.penalty(work.qubo, heaviest) + _others(members)
        rows.append([name, line, weight, penalties[heaviest].reason])
    if rows:
        yield _note(
            "Each penalty is zero where its constraint holds (with the right slack bits), and at "
            "least its weight elsewhere. Of a family, the member with the largest weight is shown."
        )
    yield from _capped({"Constraint": 4, "Penalty": 9, "Weight": 2, "Why it is enough": 7}, rows)
    yield from map(_note, work.qubo.notes)


def _matrix(work: WriteUp) -> Iterator[Element]:
    qubo = work.qubo
    own = sum(len(variable.bits) for variable in qubo.decoder.variables)
    slack = sum(penalty.slack_bits for penalty in qubo.penalties)
    yield Element("heading", as_line("The QUBO"))
    negated = " The objective is negated, since energy is minimized." * (work.model.sign < 0)
    sizes = (
        f"Qx + c, with the offset c = {number(qubo.offset)}.{negated} Bits: {qubo.num_bits:,} "
        f"({own:,} for the variables, {qubo.num_bits - own - slack:,} auxiliary, {slack:,} slack). "
        f"Couplings: {qubo.num_couplings:,}."
    )
    yield Element("paragraph", [Span("The energy of bits x is x"), Span("T", "sup"), Span(sizes)])
    if not qubo.matrix.count_nonzero():
        return
    caption = (
        "The upper triangular matrix Q: orange is positive, blue negative, and darker is larger. "
        f"Entries run from {number(qubo.matrix.min())} to {number(qubo.matrix.max())}."
    )
    yield Element("picture", as_line(caption), picture=draw_matrix(qubo.matrix))
    if qubo.num_bits <= _MOST_PRINTED_BITS:
        rows: list[list[str | Line]] = [
            [[Span(f"{i}: "), *formulas.variable(name)], *(number(q) if q else "·" for q in row)]
            for i, (name, row) in enumerate(
                zip(qubo.decoder.bits, qubo.matrix.toarray(), strict=True)
            )
        ]
        yield table({"Bit": 3} | {str(i): 1 for i in range(qubo.num_bits)}, rows)


def _evidence(work: WriteUp) -> Iterator[Element]:
    certificate = work.certificate
    yield Element("heading", as_line("Certificate and solution"))
    facts = [certificate.statement]
    for label, value in (
        ("Optimum", certificate.optimum),
        ("Ground energy", certificate.ground_energy),
        ("Ground states", certificate.ground_states),
    ):
        facts += [] if value is None else [f"{label}: {number(round(value, 9))}."]
    yield Element("paragraph", as_line(" ".join(facts)))
    if certificate.solution is not None:
        nonzero = [(name, value) for name, value in certificate.solution.items() if value]
        line = [Span("One optimal solution: ")]
        for name, value in nonzero[:_MOST_ROWS]:
            line += [*formulas.variable(name), Span(f" = {number(value)}, ")]
        line += [Span(f"{len(nonzero) - _MOST_ROWS:,} more, ")] * (len(nonzero) > _MOST_ROWS)
        yield Element("formula", [*line, Span("and all else 0." if nonzero else "all 0.")])
    if work.answer is not None:
        yield _code(work.answer)

    yield Element("heading", as_line("Test cases"))
    if not work.cases:
        untested = (
            "No cases were given, so whether the model means what the problem says is untested."
        )
        yield Element("paragraph", as_line(untested))
        return
    rows: list[list[str | Line]] = [
        [c.title, c.stated, c.found, c.status, c.remark] for c in work.cases
    ]
    yield table({"Case": 4, "Stated": 2, "Found": 2, "Status": 2, "Remark": 5}, rows)


def _grouped(keys: Iterable[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for place, key in enumerate(keys):
        groups[key].append(place)
    return groups


def _others(members: list[int]) -> Line:
    return [BREAK, Span(f"and {len(members) - 1:,} more of this name")] * (len(members) > 1)


def _capped(columns: dict[str, int], rows: list[list[str | Line]]) -> Iterator[Element]:
    yield table(columns, rows[:_MOST_ROWS]) if rows else Element("paragraph", as_line("None."))
    if len(rows) > _MOST_ROWS:
        yield _note(f"{len(rows) - _MOST_ROWS:,} more are not shown.")


def _note(text: str) -> Element:
    return Element("note", as_line(text))


def _code(content: Any) -> Element:
    text = json.dumps(content, ensure_ascii=False)
    if len(text) > _MOST_CODE:
        text = f"{text[:_MOST_CODE]} … ({len(text) - _MOST_CODE:,} more characters)"
    return Element("code", as_line(text))
