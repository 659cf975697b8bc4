"""The circuit author: writes a module, and repairs it from the evaluator's diagnostics."""

from contextlib import suppress

from pydantic import BaseModel, Field

from qwright.agents.loop import Agents, AttemptsExhaustedError
from qwright.agents.prompting import data
from qwright.agents.replies import Code
from qwright.circuits.assessment import Assessment, assess, source_hash
from qwright.circuits.protocol import Diagnostic, Protocol
from qwright.circuits.tasks import Task
from qwright.record.folder import RunFolder

ROLE = "circuit_author"


class WrittenModule(BaseModel):
    """The author's reply."""

    source: Code = Field(description="the whole module")


class Submission(BaseModel):
    """One module that the author handed in, and what the evaluator made of it."""

    source: str
    assessment: Assessment
    # Malformed replies, which hold no module, count too.
    earlier_replies: int = 0


class Authorship(BaseModel):
    """Every well-formed submission, in order."""

    submissions: list[Submission]

    def best(self) -> Submission:
        """The latest of the best: a failed repair must not lose a module that was complete."""
        if not self.submissions:
            fault = Diagnostic(clause="interface.syntax", message="No reply held a module.")
            return Submission(
                source="", assessment=Assessment(diagnostics=[fault], source_sha256=source_hash(""))
            )
        return max(
            reversed(self.submissions),
            key=lambda s: (s.assessment.semantic_valid, s.assessment.complete),
        )


def write_circuit(
    agents: Agents, run: RunFolder, request: str, task: Task, protocol: Protocol
) -> Authorship:
    """Ask for a module until one passes or the submissions run out.

    Arms of a study differ only in the protocol's text: the evaluator and its words are the same.
    """
    settings, submissions = run.settings, []

    def evaluate(module: WrittenModule) -> list[str]:
        # The newlines that a text editor or read_text would give, so that the hash holds.
        source = module.source.replace("\r\n", "\n").replace("\r", "\n")
        assessment = assess(source, task, protocol, settings)
        submissions.append(
            Submission(source=source, assessment=assessment, earlier_replies=run.current.repairs)
        )
        return [] if assessment.passes(settings) else list(map(str, assessment.diagnostics))

    parts = [data("request", request), data("task", task.facts())]
    if clauses := protocol.text(task.application):
        parts.append(f"The protocol:\n```yaml\n{clauses}```")
    with suppress(AttemptsExhaustedError):
        agents.ask(
            ROLE, "\n\n".join(parts), WrittenModule, check=evaluate, attempts=settings.submissions
        )
    return Authorship(submissions=submissions)
