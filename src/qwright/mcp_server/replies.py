"""What a tool tells the agent: short, with the read-back, and the rest a page away."""

from itertools import islice
from typing import Any

from pydantic import BaseModel, Field

from qwright.record.schema import SummaryRows

PAGE = 40
_MOST_CHARACTERS = 2000
# These rows have fields of their own, or tell only how the search went.
_LEFT_OUT = {"Understood", "Solution", "Block optimum"}


def _if_any(description: str) -> Any:
    return Field(None, description=description, exclude_if=lambda value: value is None)


class ToolReply(BaseModel):
    """A result. Paths are relative to the server's folder."""

    understood: list[str] | None = _if_any("What was solved. Compare it with what the user asked.")
    verdict: str | None = _if_any("Only cross_checked means: valid, and proven near the optimum.")
    objective: float | None = _if_any("Recomputed, in the user's units.")
    summary: dict[str, str]
    selected: list[str] | None = _if_any(f"Up to {PAGE} of the selected tests.")
    solution: dict[str, float] | None = _if_any(f"Up to {PAGE} of the variables that are not 0.")
    more: int | None = _if_any("How many further tests or variables read_run can give.")
    folder: str | None = _if_any("The run folder, which holds selected.txt and report.html.")


def reply(result: dict[str, Any], rows: SummaryRows, start: int = 0) -> ToolReply:
    """From a result as `--json` prints it, and its summary."""
    summary: dict[str, str] = {}
    for label, text in rows:
        if label not in _LEFT_OUT:
            summary[label] = shortened(f"{summary.get(label, '')}\n{text}".strip())
    selected, solution = result.get("selected"), result.get("solution")
    listed = selected or [(name, value) for name, value in (solution or {}).items() if value]
    page = list(islice(listed, start, start + PAGE))
    return ToolReply(
        understood=[shortened(line) for line in result.get("understood", [])] or None,
        verdict=result.get("verdict"),
        objective=result.get("objective"),
        summary=summary,
        selected=None if selected is None else page,
        solution=None if solution is None else dict(page),
        more=max(len(listed) - start - PAGE, 0) or None,
        folder=result.get("folder"),
    )


def shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"
