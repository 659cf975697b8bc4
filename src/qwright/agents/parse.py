"""Parse: say what a requirement states, flag what it leaves open, and decide nothing."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from qwright.agents.brief import Brief, GeneralTask, RunTask, StatedRule, Task
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.agents.quotes import UNTIED, loose_ends, set_aside, unquoted_words, words_of
from qwright.errors import RequirementError
from qwright.suites.grammar.reader import read_requirement
from qwright.suites.grounding import ground
from qwright.suites.readback import read_back
from qwright.suites.requirement import Requirement
from qwright.suites.spec import parse_spec
from qwright.suites.suite import Suite
from qwright.suites.units import unit_of

_MOST_IDS = 40


class Parsed(BaseModel):
    """Parse's artifact."""

    task: RunTask
    # The reading in plain sentences, for the user to check.
    understood: list[str]
    # Where the reading departs from the words, and Parse did not mend it.
    objections: list[str] = []
    notes: list[str] = []


def _by_rules(brief: Brief) -> Parsed:
    reading = read_requirement(brief.text, brief.tests(), brief.settings.time_unit)
    return _stated(reading.requirement, brief, reading.notes)


def from_spec(brief: Brief, source: str) -> Parsed:
    """Parse's artifact where the brief's text is a requirement file, which needs no player."""
    return _stated(parse_spec(brief.text, source, brief.tests(), brief.settings.time_unit), brief)


def _stated(requirement: Requirement, brief: Brief, notes: Sequence[str] = ()) -> Parsed:
    sentences = read_back(requirement, brief.tests(), brief.settings.time_unit)
    task = RunTask(
        decisions=["whether each test runs"],
        sense="maximize" if requirement.maximizes else "minimize",
        objective=sentences[0],
        constraints=[StatedRule(text=sentence) for sentence in sentences[1:]],
        about_tests=True,
        selection=requirement,
    )
    return Parsed(task=task, understood=[*sentences, *notes])


def _by_model(agents: Agents, brief: Brief) -> Parsed:
    """Only a requirement that may be about a test suite is sent with the text on those."""
    text, suite, time_unit = brief.text, brief.suite, brief.settings.time_unit
    request = f"{data('requirement', text)}\n{brief.data_text}"

    def doubts(task: RunTask) -> list[str]:
        read = task.about_tests and not task.questions
        return loose_ends(task, suite, time_unit) if suite and read else []

    def read_as_tests(suite: Suite) -> RunTask:
        told = [request, f"A time column that states no unit is in {time_unit or 's'}."]
        if named := _mentioned_ids(text, suite):
            told.append(data("test ids that hold a word of the requirement", named))
        check = partial(_faults, text=text, suite=suite)
        return agents.ask(
            "parse", "\n".join(told), RunTask, check=check, doubts=doubts, guidance=["requirements"]
        )

    if suite and _points_to_tests(brief, suite):
        task = read_as_tests(suite)
    else:
        task = agents.ask("parse", request, GeneralTask, guidance=["word_problems"])
        task.about_tests &= bool(brief.files)
        if suite and _faults(task, text, suite):
            task = read_as_tests(suite)
    parsed = Parsed(task=task, understood=_said_back(task, brief), objections=doubts(task))
    if UNTIED in parsed.objections and agents.player("parse").startswith("replay"):
        # The recorded model may never have been asked to.
        parsed.objections.remove(UNTIED)
        parsed.notes.append(f"{UNTIED} Check that nothing is missing from what was understood.")
    return parsed


def _said_back(task: RunTask, brief: Brief) -> list[str]:
    if task.selection is None or task.questions or brief.suite is None:
        sentences = [f"{task.sense.capitalize()}: {task.objective}"]
        sentences += [f"{'Must' if r.hard else 'Should'} hold: {r.text}" for r in task.constraints]
    else:
        sentences = read_back(task.selection, brief.suite, brief.settings.time_unit)
    return [*sentences, *(f"Assumed: {reading}" for reading in task.assumptions), *set_aside(task)]


PARSE = Role("parse", Parsed, _by_rules, _by_model)


def stop_for_questions(task: Task) -> None:
    """Put the task's open questions to the user."""
    if task.questions:
        raise RequirementError(" ".join(q.text for q in task.questions), task.questions[0].kind)


def _points_to_tests(brief: Brief, suite: Suite) -> bool:
    """Any table with ids reads as a suite. A wrong guess here costs one more request."""
    timed = any(unit_of(name, suite, brief.settings.time_unit) for name in suite.numeric_columns)
    said = words_of(" ".join([brief.text, suite.ids[0], *(file.stem for file in brief.files)]))
    return timed or bool(suite.coverages) or any(w.startswith(("test", "suite")) for w in said)


def _mentioned_ids(text: str, suite: Suite) -> list[str]:
    """A few ids that the text may name in part, since the model is not shown them all."""
    ids = {test: test.casefold() for test in suite.ids}
    words = [word for word in dict.fromkeys(words_of(text)) if not word.isalpha()]
    found: list[str] = []
    for word in [word for word in words if not word.isdigit()][:_MOST_IDS]:
        holders = [test for test, folded in ids.items() if word in folded]
        found += holders if len(holders) <= 5 else []
    return list(dict.fromkeys(found))[:_MOST_IDS]


def _faults(task: RunTask, text: str, suite: Suite) -> list[str]:
    if task.questions:
        return []
    if not task.about_tests:
        return ["Give `selection` only if about_tests."] if task.selection else []
    faults = []
    if unquoted := unquoted_words(text, task.quotes):
        faults.append(f"No quote accounts for these words: {' '.join(unquoted)[:300]}")
    if task.selection:
        try:
            ground(task.selection, suite)
        except RequirementError as error:
            faults.append(f"{error} Mend `selection`, or ask if the requirement is at fault.")
    return faults
