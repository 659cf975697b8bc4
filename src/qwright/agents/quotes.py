"""Holding Parse to a test requirement: each word is quoted, and tied to what it became."""

import re
from collections.abc import Iterator
from typing import Any

from qwright.agents.brief import Quote, RunTask
from qwright.agents.stated_numbers import Number, numbers_in
from qwright.suites.requirement import COUNT
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.units import unit_of
from qwright.wording import listed

UNTIED = "Parse did not say what each clause of the requirement became (`became`)."
# These only join clauses; "or", "unless" and the like change them.
_JOINERS = ("and", "also", "but", "while")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{2})[.!?]+\s+(?=\w)|(?<=\d)[.!?]+\s+(?=[A-Z][a-z])|;")


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def unquoted_words(text: str, quotes: list[Quote]) -> list[str]:
    """The words that no quotation holds, a list's numbering apart."""
    words = words_of(re.sub(r"(?m)^\s*\(?\d{1,2}[.)]\s", "", text))
    open_places = set(range(len(words)))
    for quote in quotes:
        quoted = words_of(re.sub(r"(?m)^\s*\(?\d{1,2}[.)]\s", "", quote.words))
        for start in range(len(words)):
            if words[start : start + len(quoted)] == quoted:
                open_places -= set(range(start, start + len(quoted)))
    return [words[place] for place in sorted(open_places) if words[place] not in _JOINERS]


def set_aside(task: RunTask) -> list[str]:
    """A sentence for each quotation that became nothing, so that none is dropped unsaid."""
    idle = [quote for quote in task.quotes if quote.became == []]
    return [f'Not used: "{quote.words}" ({quote.read_as.rstrip(".")}).' for quote in idle]


def loose_ends(task: RunTask, suite: Suite, time_unit: TimeUnit | None) -> list[str]:
    """Where the quotations and the reading part company."""
    parts = _parts(task)
    values = {name: list(_values(part, suite, time_unit)) for name, part in parts.items()}
    tied = [
        # "include[1]" is a fair name for the list that holds it.
        (quote.words, [re.sub(r"(?<=clude)\[\d+\]$", "", name) for name in quote.became])
        for quote in task.quotes
        if quote.became
    ]
    # Replies that older releases recorded tie nothing, and are held to the reading as a whole.
    untied = [quote.words for quote in task.quotes if quote.became is None]
    faults = []
    if sum(map(_sentences, untied)) > len(parts):
        faults.append(UNTIED)
    for words, became in tied:
        if unknown := [name for name in became if name not in parts]:
            faults.append(f"'{words}' became {unknown[0]}, but there are only {listed(parts, 20)}.")
        elif _sentences(words) > len(set(became)):
            faults.append(f"'{words}' has more sentences than it became parts: quote each alone.")
    named = {name for _, became in tied for name in became}
    if not untied and (invented := [name for name in parts if "[" in name and name not in named]):
        faults.append(f"No quotation became {listed(invented)}.")
    for words, became in [*tied, ("\n".join(untied), list(parts))]:
        offered = [value for name in dict.fromkeys(became) for value in values.get(name, ())]
        if lost := _unmatched(numbers_in(words), offered):
            faults.append(f"The reading does not hold the requirement's {_quoted(lost)}.")
    if task.selection:
        used = "\n".join([*untied, *(words for words, _ in tied)])
        if lost := _unused_names(used, parts, suite):
            faults.append(f"The reading does not use {_quoted(lost)}, which the requirement names.")
    return faults


def _parts(task: RunTask) -> dict[str, Any]:
    """What a quotation can become, by name: "terms[0]", "include"."""
    if task.selection is None:
        rules = {f"constraints[{i}]": rule.text for i, rule in enumerate(task.constraints)}
        return {"objective": task.objective, **rules}
    stated = task.selection.model_dump(mode="json", exclude_defaults=True)
    stated["terms"] = [
        term | ({"weight": term.get("weight", 1)} if len(stated["terms"]) > 1 else {})
        for term in stated["terms"]
    ]
    parts: dict[str, Any] = {}
    for key, content in stated.items():
        if isinstance(content, list) and key not in ("include", "exclude"):
            parts |= {f"{key}[{i}]": entry for i, entry in enumerate(content)}
        else:
            parts[key] = content
    return parts


def _values(part: Any, suite: Suite, time_unit: TimeUnit | None) -> Iterator[Number]:
    """A part's numbers, each with its unit where that is known."""
    if isinstance(part, str):
        yield from numbers_in(part)
        # "Tests 15 to 20" may mean T015 to T020.
        for digits in re.findall(r"(?<=[^\s\d.])\d{1,15}$", part):
            yield Number(float(digits), "tests")
    elif isinstance(part, dict) and isinstance(value := part.get("value"), int | float):
        of, relative = part.get("of", ""), part.get("relative")
        if not relative and (unit := unit_of(of, suite, time_unit)):
            yield Number(value * SECONDS[unit], "s", figure=value)
        else:
            yield Number(value, "%" if relative else "tests" if of == COUNT else "", figure=value)
        yield from _values(part | {"value": None}, suite, time_unit)
    elif isinstance(part, dict | list):
        for content in part.values() if isinstance(part, dict) else part:
            yield from _values(content, suite, time_unit)
    elif isinstance(part, int | float) and not isinstance(part, bool):
        yield Number(float(part), "", figure=part)


def _unmatched(stated: list[Number], offered: list[Number]) -> list[str]:
    """Each value answers for one number: 20 tests in 20 seconds are two limits."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    if not stated or not offered:
        return [number.words for number in stated]
    fits = csr_array([[number.agrees_with(value) for value in offered] for number in stated])
    partners = maximum_bipartite_matching(fits, perm_type="column")
    return [number.words for number, partner in zip(stated, partners, strict=True) if partner < 0]


def _unused_names(text: str, parts: dict[str, Any], suite: Suite) -> list[str]:
    """The tests and quantities that the text names in full and the reading does not."""
    said = {word.strip(".,;:!?()'\"`") for word in text.casefold().split()}
    reading = str(list(parts.values())).casefold()
    names = [*suite.ids, *suite.numeric_columns, *suite.coverages]
    wordy = (name for name in names if name.casefold() in said and not name.isdigit())
    return [name for name in wordy if name.casefold() not in reading]


def _sentences(words: str) -> int:
    return len(_SENTENCE_END.findall(words.strip().rstrip(";"))) + 1


def _quoted(pieces: list[str]) -> str:
    return listed(f"'{piece}'" for piece in pieces)
