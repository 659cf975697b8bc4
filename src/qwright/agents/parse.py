"""Parse: say what a requirement states, flag what it leaves open, and decide nothing."""

import re

from pydantic import BaseModel

from qwright.agents.brief import Brief, Quote, RunTask, StatedRule, Task
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.errors import RequirementError
from qwright.suites.grammar.reader import read_requirement
from qwright.suites.grounding import ground
from qwright.suites.readback import read_back
from qwright.suites.suite import Suite

_MOST_IDS = 40
# These only join clauses; "or", "unless" and the like change them.
_JOINERS = ("and", "also", "but", "while")


class Parsed(BaseModel):
    """Parse's artifact."""

    task: RunTask
    # The reading in plain sentences, for the user to check.
    understood: list[str]


def _by_rules(brief: Brief) -> Parsed:
    suite, time_unit = brief.tests(), brief.settings.time_unit
    reading = read_requirement(brief.text, suite, time_unit)
    sentences = read_back(reading.requirement, suite, time_unit)
    task = RunTask(
        decisions=["whether each test runs"],
        sense="maximize" if reading.requirement.maximizes else "minimize",
        objective=sentences[0],
        constraints=[StatedRule(text=sentence) for sentence in sentences[1:]],
        about_tests=True,
        selection=reading.requirement,
    )
    return Parsed(task=task, understood=sentences + reading.notes)


def _by_model(agents: Agents, brief: Brief) -> Parsed:
    text, suite, time_unit = brief.text, brief.suite, brief.settings.time_unit
    request = f"{data('requirement', text)}\n{brief.data_text}"
    if suite is not None:
        if named := _mentioned_ids(text, suite):
            request += "\n" + data("test ids that hold a word of the requirement", named)
        request += f"\nA time column that states no unit is in {time_unit or 's'}."
    task = agents.ask(
        "parse",
        request,
        RunTask,
        check=lambda task: _faults(task, text, suite),
        guidance=["requirements"],
    )
    if task.selection is None or task.questions or suite is None:
        goal = f"{task.sense.capitalize()}: {task.objective}"
        rules = [f"{'Must' if r.hard else 'Should'} hold: {r.text}" for r in task.constraints]
        return Parsed(task=task, understood=[goal, *rules])
    return Parsed(task=task, understood=read_back(task.selection, suite, time_unit))


PARSE = Role("parse", Parsed, _by_rules, _by_model)


def stop_for_questions(task: Task) -> None:
    """Put the task's open questions to the user."""
    if task.questions:
        raise RequirementError(" ".join(q.text for q in task.questions), task.questions[0].kind)


def _mentioned_ids(text: str, suite: Suite) -> list[str]:
    """A few ids that the text may name in part, since the model is not shown them all."""
    ids = {test: test.casefold() for test in suite.ids}
    words = [word for word in dict.fromkeys(_words(text)) if not word.isalpha()]
    found: list[str] = []
    for word in [word for word in words if not word.isdigit()][:_MOST_IDS]:
        holders = [test for test, folded in ids.items() if word in folded]
        found += holders if len(holders) <= 5 else []
    return list(dict.fromkeys(found))[:_MOST_IDS]


def _faults(task: RunTask, text: str, suite: Suite | None) -> list[str]:
    if task.questions:
        return []
    if not task.about_tests:
        return ["Give `selection` only if about_tests."] if task.selection else []
    faults = []
    if unquoted := _unquoted(text, task.quotes):
        faults.append(f"No quote accounts for these words: {' '.join(unquoted)[:300]}")
    if task.selection and suite:
        try:
            ground(task.selection, suite)
        except RequirementError as error:
            faults.append(f"{error} Mend `selection`, or ask if the requirement is at fault.")
    return faults


def _unquoted(text: str, quotes: list[Quote]) -> list[str]:
    """The words that no quote holds, so that a dropped clause cannot pass unseen."""
    words = _words(text)
    open_places = set(range(len(words)))
    for quoted in (_words(quote.words) for quote in quotes):
        for start in range(len(words)):
            if words[start : start + len(quoted)] == quoted:
                open_places -= set(range(start, start + len(quoted)))
    return [words[place] for place in sorted(open_places) if words[place] not in _JOINERS]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
