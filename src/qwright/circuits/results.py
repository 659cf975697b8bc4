"""What `circuit check` and `circuit generate` return."""

from pydantic import BaseModel, Field

from qwright.circuits.assessment import Assessment
from qwright.circuits.protocol import Group, Protocol
from qwright.record.schema import Result, SummaryRows
from qwright.wording import share_text

MODULE, CIRCUIT = "module.py", "circuit.qasm"


class ProtocolStamp(BaseModel):
    """Which protocol a run used, and which of its groups of clauses an author would be shown."""

    name: str
    version: str
    sha256: str
    shown: list[Group]

    @classmethod
    def of(cls, protocol: Protocol) -> "ProtocolStamp":
        return cls.model_validate(protocol, from_attributes=True)


class CheckResult(Result, Assessment):
    """One module's assessment against one task."""

    task: str
    application: str
    protocol: ProtocolStamp
    accepted: bool
    # It has a file of its own.
    qasm: str | None = Field(default=None, exclude=True)

    def summary(self) -> SummaryRows:
        audited = "yes" if self.semantic_valid else "no" if self.complete else "not audited"
        rows = [
            ("Task", f"{self.task} ({self.application})"),
            ("Complete", "yes" if self.complete else "no"),
            ("Semantically valid", audited),
            *((d.clause, d.message) for d in self.diagnostics),
        ]
        if facts := self.circuit:
            size = (
                f"qubits {facts.qubits}, parameters {len(facts.parameters)}, depth {facts.depth}, "
                f"gates {facts.operations} ({facts.multi_qubit_gates} on several qubits)"
            )
            rows += [("Circuit", size), self._quality()]
        return rows + [("Note", note) for note in self.notes]

    def _quality(self) -> tuple[str, str]:
        m = self.metrics
        if self.application == "vqe":
            within = "within" if m["chemical_accuracy"] else "outside"
            return "Energy", (
                f"{m['energy']:.8f}, exactly {m['ground_energy']:.8f}: "
                f"error {m['energy_error']:.1e}, {within} chemical accuracy"
            )
        if self.application == "qaoa":
            return "Approximation ratio", (
                f"{m['approximation_ratio']:.4f} ± {m['standard_error']:.4f} from {m['shots']} "
                f"shots ({m['exact_ratio']:.4f} exactly); best cut {m['best_cut']:g} "
                f"of {m['optimum']:g}"
            )
        return "Accuracy", (
            f"{share_text(m['accuracy'], 0)} of {m['test_samples']} test samples; "
            f"kernel rank {m['kernel_rank']} of {m['train_samples']}"
        )

    def exit_status(self) -> int:
        return 0 if self.accepted else 1


class GenerateResult(CheckResult):
    """The module that was kept, and what it took to get it. `usage` has the tokens."""

    model: str
    first_candidate_complete: bool
    repairs: int
    # The author's replies and the evaluator's work; waiting for a manual reply is not counted.
    agent_seconds: float

    def summary(self) -> SummaryRows:
        shown = " and ".join(self.protocol.shown) or "no"
        return [
            *super().summary(),
            ("Author", f"{self.model}, shown {shown} clauses; repairs: {self.repairs}"),
        ]
