"""The labelled phrasings in tests/suites/phrasings."""

from pathlib import Path

from support.tables import meaning

from qwright.errors import RequirementError
from qwright.suites.grammar.reader import read_requirement
from qwright.suites.groups import members

FOLDER = Path(__file__).parents[1] / "suites" / "phrasings"


def phrasings(pattern="*.txt"):
    """Each phrasing's table and text, and its meaning or the kind of its refusal."""
    for path in sorted(FOLDER.glob(pattern)):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                table = line.strip("[]")
            elif not line.startswith("# "):
                text, label = line.replace("\\n", "\n").split(" => ")
                yield table, text, _right_outcome(label)


def outcome(suite, text):
    """A text's meaning on a suite, or the kind of its refusal."""
    try:
        return with_ids(read_requirement(text, suite).requirement, suite)
    except RequirementError as refusal:
        return refusal.kind


def with_ids(requirement, suite):
    """The requirement with each group of tests written out."""
    lists = {
        key: list(
            {
                suite.ids[row]: None
                for tests in getattr(requirement, key)
                for row in members(tests, suite)
            }
        )
        for key in ("include", "exclude")
    }
    return requirement.model_copy(update=lists)


def _right_outcome(label):
    return label[1:].partition(" ?")[0] if label.startswith("!") else meaning(label)
