"""The labelled phrasings in tests/suites/phrasings."""

from pathlib import Path

from support.tables import meaning

from qwright.errors import RequirementError
from qwright.suites.grammar.reader import read_requirement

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
        return read_requirement(text, suite).requirement
    except RequirementError as refusal:
        return refusal.kind


def _right_outcome(label):
    return label[1:].partition(" ?")[0] if label.startswith("!") else meaning(label)
