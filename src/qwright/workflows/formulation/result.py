"""What `formulate` found, case by case and in all."""

from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from qwright.agents.prompting import as_text
from qwright.record.schema import Result, SummaryRows
from qwright.verify.certificate import Certificate

Verdict = Literal["verified", "untested", "uncertified", "failed"]
# How the model's optimum differs from the stated answer.
Mismatch = Literal["better", "worse", "other_solutions"]

MEANINGS: dict[Verdict, str] = {
    "verified": "the QUBO is certified on every case, and the worked cases confirm its meaning",
    "untested": "the QUBO is certified, but no worked case has tested its meaning",
    "uncertified": "no case speaks against the QUBO, but not every certificate could be had",
    "failed": "no formulation passed the worked cases",
}


class CaseResult(BaseModel):
    """One case against one builder. Values are in the problem's own sense and units."""

    title: str
    status: Literal["passed", "disputed", "failed", "untested"]
    stated: float | None = None
    # Whether the model has any solution; None where no solver could tell.
    feasible: bool | None = None
    optimum: float | None = None
    # Some optimal solutions in the user's terms: the witnesses of a dispute.
    solutions: list[JsonValue] = []
    mismatch: Mismatch | None = None
    remark: str = ""
    certificate: Certificate | None = None

    @property
    def found(self) -> str:
        if self.optimum is not None:
            return f"{self.optimum:.12g}"
        return "no valid solution" if self.feasible is False else "undecided"

    @property
    def witness(self) -> str:
        """The model's solution, wherever no stated answer confirms it."""
        shown = self.solutions and self.status != "passed"
        return f"Solution: {as_text(self.solutions[0])[:300]}." if shown else ""

    def describe(self) -> str:
        stated = "" if self.stated is None else f"stated {self.stated:.12g}, "
        parts = [f"{self.status}: {stated}found {self.found}.", self.witness, self.remark]
        return " ".join(filter(None, parts))


class BuilderTrial(BaseModel):
    """The Test Runner's artifact: a coding error, or a result for each case."""

    coding_error: str | None = None
    cases: list[CaseResult] = []

    def count(self, status: str) -> int:
        return sum(case.status == status for case in self.cases)

    def passes(self, threshold: float) -> bool:
        """Disputed cases count neither way."""
        tested = self.count("passed") + self.count("failed")
        return not self.coding_error and (not tested or self.count("passed") / tested >= threshold)

    def verdict(self, threshold: float) -> Verdict:
        proofs = {case.certificate and case.certificate.status for case in self.cases}
        if not self.passes(threshold) or "refuted" in proofs:
            return "failed"
        if proofs - {"infeasible"} != {"certified"}:
            return "uncertified"
        return "verified" if self.count("passed") else "untested"


class FormulateResult(Result):
    """The outcome of `formulate`."""

    verdict: Verdict
    sense: Literal["minimize", "maximize"]
    cases: list[CaseResult]
    # How many builders were put to the worked cases.
    rounds: int
    coding_error: str | None = None
    assumptions: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    # Names of the deliverables in the run's folder.
    files: list[str] = Field(default_factory=list)

    def summary(self) -> SummaryRows:
        rows = [("Verdict", f"{self.verdict}: {MEANINGS[self.verdict]}")]
        if self.coding_error:
            rows.append(("Coding error", self.coding_error))
        for number, case in enumerate(self.cases, start=1):
            proof = f"\n{case.certificate.statement}" if case.certificate else ""
            title = f"{case.title}\n" if case.title else ""
            rows.append((f"Case {number}", f"{title}{case.describe()}{proof}"))
        rows += [("Assumed", assumption) for assumption in self.assumptions]
        rows += [("Note", note) for note in self.notes]
        return rows + ([("Files", ", ".join(self.files))] if self.files else [])

    def exit_status(self) -> int:
        return int(self.verdict == "failed")
