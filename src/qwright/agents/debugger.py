"""The Debugger: worked cases to instances and expected answers. It sees no code and no QUBO."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue

from qwright.agents.loop import Agents
from qwright.agents.prompting import as_text, data

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?!\w)")
_ANSWER_FIELD = re.compile(r"optim(um|al)|ground_?truth|answer|^(best_)?solutions?$", re.IGNORECASE)
_CALLED_AN_ANSWER = re.compile(
    r"\b(?:optim(?:um|al)|best|answer|result)\b[^.;\d]{0,30}(?:\bis|\bof|[=:])\s*-?([\d.]+)",
    re.IGNORECASE,
)
# An instance longer than this is shown by the first few entries of each list.
_LONGEST_INSTANCE = 3000
_ENTRIES_SHOWN = 4


class Layout(BaseModel):
    """What an instance and a solution look like. It holds no answer."""

    fields: dict[str, str] = Field({}, description="each field of an instance: type and meaning")
    solution: str = ""
    notes: list[str] = []


class Case(BaseModel):
    """An instance, and what is stated of its optimum."""

    model_config = ConfigDict(extra="forbid")

    title: str = ""
    instance: dict[str, JsonValue]
    value: FiniteFloat | None = None
    solutions: list[JsonValue] = []
    count: int | None = Field(None, description="number of optimal solutions, if stated")
    infeasible: bool = Field(False, description="true if stated to have no valid solution")

    @property
    def has_answer(self) -> bool:
        return self.infeasible or bool(self.solutions) or (self.value, self.count) != (None, None)


class Cases(BaseModel):
    """Every case, in one layout."""

    layout: Layout
    cases: list[Case] = Field(min_length=1)

    def briefing(self, problem: str) -> str:
        """Write all that the roles which model the problem may see: no title and no answer."""
        layout = self.layout.model_dump(exclude_defaults=True)
        return "\n".join(
            [
                data("problem", problem),
                *([data("layout", layout)] if layout else []),
                show_instance("example instance", self.cases[0].instance),
            ]
        )


class CasesFile(Cases):
    """Cases that the user wrote as test data, so that no language model need read them."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    layout: Layout = Layout()


def show_instance(name: str, instance: dict[str, JsonValue]) -> str:
    """Mark an instance as data, cut short if it is large."""
    if len(as_text(instance)) <= _LONGEST_INSTANCE:
        return data(name, instance)
    return data(f"{name}, cut short", {key: _shortened(v) for key, v in instance.items()})


def read_cases(
    agents: Agents, problem: str, text: str | None, attempts: int, slips: Sequence[str] = ()
) -> Cases:
    """Fix the layout and transcribe the cases; with none, get one instance with no answer."""
    request = data("problem", problem) + "\n" + (data("cases", text) if text else "No cases.")
    if slips:
        request += "\n" + data("slips in an earlier transcription", slips)
    cases = agents.ask(
        "debugger", request, Cases, check=lambda c: _faults(c, problem), attempts=attempts
    )
    if text:
        return cases
    # An answer that a model made up would test nothing.
    examples = [Case(title="Example", instance=cases.cases[0].instance)]
    return Cases(layout=cases.layout, cases=examples)


def _faults(cases: Cases, problem: str) -> list[str]:
    fields = cases.layout.fields.keys()
    faults = [
        f"Case {number}: its instance and layout.fields differ in {sorted(difference)}."
        for number, case in enumerate(cases.cases, start=1)
        if (difference := case.instance.keys() ^ fields)
    ]
    faults += [
        f"The field {name!r} looks like an answer: remove it, or rename it if it is an input."
        for name in fields
        if _ANSWER_FIELD.search(name)
    ]
    # Small whole numbers, and those that the other roles see anyway, give nothing away.
    harmless = _numbers(problem + as_text(cases.cases[0].instance)) | {0, 1, 2, 3}
    # Nor does a size that happens to equal an answer, unless the layout calls it one.
    sizes = {float(len(cases.cases))}.union(*(_sizes(case.instance) for case in cases.cases))
    harmless |= sizes - _numbers(" ".join(_CALLED_AN_ANSWER.findall(as_text(cases.layout))))
    answers = {abs(case.value) for case in cases.cases if case.value is not None}
    faults += [
        f"The layout mentions {value:g}, which is a case's answer: reword it without that number."
        for value in sorted(answers & _numbers(as_text(cases.layout)) - harmless)
    ]
    shape = re.sub(r"[\s\\]", "", as_text(cases.layout))
    stated = (as_text([solution])[1:-1] for case in cases.cases for solution in case.solutions)
    if any('"' in solution and solution.replace(" ", "") in shape for solution in stated):
        faults.append("The layout quotes a case's solution: describe shapes by types alone.")
    return faults


def _numbers(text: str) -> set[float]:
    return {float(number) for number in _NUMBER.findall(text)}


def _sizes(instance: dict[str, JsonValue]) -> set[float]:
    """An instance's single numbers, the lengths of its lists, and how many names each field has."""

    def parts(value: JsonValue) -> Iterator[JsonValue]:
        yield value
        if isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from parts(part)

    sizes = {float(value) for value in instance.values() if isinstance(value, int | float)}
    for value in instance.values():
        sizes |= {len(part) for part in parts(value) if isinstance(part, dict | list)}
        sizes.add(len({part for part in parts(value) if isinstance(part, str)}))
    return sizes


def _shortened(value: JsonValue) -> JsonValue:
    if isinstance(value, list):
        more = len(value) - _ENTRIES_SHOWN
        shown = [_shortened(item) for item in value[:_ENTRIES_SHOWN]]
        return [*shown, f"... {more} more"] if more > 0 else shown
    if isinstance(value, dict):
        # A record has a few keys that all matter; a table keyed by id has many.
        kept = list(value) if len(value) <= 4 * _ENTRIES_SHOWN else list(value)[:_ENTRIES_SHOWN]
        rest: dict[str, JsonValue] = {"...": f"{len(value) - len(kept)} more"}
        return {key: _shortened(value[key]) for key in kept} | (rest if kept != list(value) else {})
    return value
