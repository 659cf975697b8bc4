"""How a run ended, in a few plain words."""

from typing import Literal, NamedTuple

from qwright.record.results import RunResult
from qwright.record.schema import Record
from qwright.wording import number_text

Tone = Literal["good", "unsure", "bad"]


class Badge(NamedTuple):
    words: str
    tone: Tone


_BADGES = {
    "cross_checked": Badge("Checked against an exact solver", "good"),
    "unverified": Badge("Valid, but not shown to be the best", "unsure"),
    "mismatch": Badge("Valid, but a better answer is known", "unsure"),
    "off_spec": Badge("Rejected: not made as declared", "bad"),
    "verified": Badge("Certified, and confirmed by the worked cases", "good"),
    "untested": Badge("Certified, but not tested on a worked case", "unsure"),
    "uncertified": Badge("Not certified", "unsure"),
    "failed": Badge("Failed", "bad"),
    "bad_input": Badge("The input cannot be used", "bad"),
    "ambiguous": Badge("A question needs your answer", "unsure"),
    "ungrounded": Badge("It names something that the data lacks", "unsure"),
    "infeasible": Badge("Nothing can meet it", "unsure"),
    "unconfirmed": Badge("Nothing was sent", "unsure"),
}
_COMMANDS = {
    "formulate": "Formulation as a QUBO",
    "circuit check": "Check of a circuit",
    "circuit generate": "A generated circuit",
    "circuit select": "Circuits nominated for deployment",
}


def headline(record: Record, result: RunResult | None) -> str:
    """The answer, or why there is none."""
    if record.status == "waiting":
        return "Waiting for a reply"
    if record.error:
        return "The requirement was not accepted" if record.exit_status == 3 else "The run stopped"
    if result is None:
        if backend := (record.result or {}).get("backend"):
            return f"Measured on {backend}"
        return _COMMANDS.get(record.command, record.command.capitalize())
    if result.objective is None:
        return "No answer was found"
    if result.totals:
        tests = result.totals[0]
        return f"{number_text(tests.after)} of {number_text(tests.before)} tests selected"
    forms = {"grover": "Grover search: {} clauses broken", "vqe": "Energy {}"}
    return forms.get(result.solver, "Objective {}").format(number_text(result.objective))


def badge(record: Record) -> Badge:
    """The verdict in words. Only what was checked and held is good."""
    stored = record.result or {}
    state = record.error.kind if record.error else stored.get("verdict")
    if state in ("mismatch", "unverified") and record.exit_status:
        return Badge("Rejected", "bad")
    if state in _BADGES:
        return _BADGES[state]
    if record.status != "done":
        return Badge(record.status.capitalize(), "unsure")
    if record.exit_status:
        return Badge("Rejected", "bad")
    if "mean_absolute_error" in stored:
        return {
            True: Badge("Within the task's tolerance", "good"),
            False: Badge("Outside the task's tolerance", "bad"),
            None: Badge("Measured; the task sets no tolerance", "unsure"),
        }[stored.get("within_tolerance")]
    if stored.get("semantic_valid") is False:
        return Badge("Complete, but it fails the audit", "unsure")
    return Badge("Every check passed" if "accepted" in stored else "Done", "good")
