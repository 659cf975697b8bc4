"""A run in a few lines of Markdown, for a CI job's summary or a comment on a pull request."""

import re

from qwright.record.results import RunResult
from qwright.record.schema import Record
from qwright.report.headline import badge, headline

_SIGNS = {"good": "✅", "unsure": "⚠️", "bad": "❌"}
_MOST_ROWS, _MOST_CHARACTERS = 20, 600
# How the search went is for the full report.
_DETAILS = {"Start", "Block optimum"}


def markdown_summary(record: Record, result: RunResult | None) -> str:
    verdict = badge(record)
    rows = [row for row in record.summary if row[0] not in _DETAILS]
    rows += [("Why", record.error.message)] if record.error else []
    # The verdict must not be among the rows that are cut.
    rows.sort(key=lambda row: row[0] == "Note")
    lines = [f"### Qwright: {_text(headline(record, result))}", ""]
    lines += [f"{_SIGNS[verdict.tone]} **{verdict.words}**", ""]
    lines += [f"- **{_text(label)}:** {_text(text)}" for label, text in rows[:_MOST_ROWS]]
    if rows[_MOST_ROWS:]:
        lines.append(f"- {len(rows) - _MOST_ROWS:,} more lines are in report.html.")
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    """Users' words make no markup, and a word joiner keeps them from mentions and links."""
    short = text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"
    escaped = re.sub(r"[\\`*_\[\]<>|~&$!]", r"\\\g<0>", short)
    inert = re.sub(r"[@#]|:(?=//)|www(?=\.)", "\\g<0>\u2060", escaped)
    return "<br>".join(inert.splitlines())
