"""The evaluator: from a module's source to its three results, which are kept apart."""

import hashlib
from collections.abc import Iterable

from pydantic import BaseModel, ValidationError

from qwright.circuits import qaoa, qsvm, vqe
from qwright.circuits.ansatz import Ansatz
from qwright.circuits.evaluation import Evaluation, Metrics
from qwright.circuits.interface import Description, RunSettings, interface_faults, run_settings
from qwright.circuits.protocol import Diagnostic, Group, Protocol
from qwright.circuits.tasks import CutTask, EnergyTask, KernelTask, Task
from qwright.listing import Listing, ListingError
from qwright.listing.angles import AngleError
from qwright.record.evidence import Check
from qwright.sandbox.checks import static_check, syntax_check
from qwright.sandbox.functions import inspect_module
from qwright.settings import Settings
from qwright.solver.circuit import to_qasm

_MOST_DIAGNOSTICS = 12
# The audit does not go on to these clauses after a fault in another.
_UNTESTED_AFTER = {
    "qaoa.layers": ("qaoa.cost", "qaoa.mixer_coverage", "qaoa.mixer_noncommuting"),
    "qaoa.mixer_noncommuting": ("qaoa.mixer_coverage",),
}


class CircuitFacts(BaseModel):
    """The size of the circuit in standard gates, and the hash of its listing."""

    qubits: int
    operations: int
    multi_qubit_gates: int
    depth: int
    parameters: list[str]
    sha256: str


class Assessment(BaseModel):
    """A module that is not complete cannot be audited, so it is not semantically valid either."""

    complete: bool = False
    semantic_valid: bool = False
    metrics: Metrics = {}
    diagnostics: list[Diagnostic] = []
    notes: list[str] = []
    source_sha256: str = ""
    circuit: CircuitFacts | None = None
    run_settings: RunSettings | None = None
    # In the order of circuit.parameters.
    optimized_values: list[float] = []
    # One for each clause that was tested; of a module that is not complete, only the failed ones.
    checks: list[Check] = []
    # The circuit at its optimized values; a feature map, at the first training sample.
    qasm: str | None = None

    def passes(self, settings: Settings) -> bool:
        """With `--audit after`, the audit is reported but decides nothing."""
        return self.complete and (self.semantic_valid or settings.audit == "after")


def source_hash(source: str) -> str:
    return hashlib.sha256(source.encode(errors="backslashreplace")).hexdigest()


def assess(source: str, task: Task, protocol: Protocol, settings: Settings) -> Assessment:
    """Run a module in the sandbox, then judge and score its circuit outside."""
    return examine(source, task, protocol, settings)[0]


def examine(
    source: str, task: Task, protocol: Protocol, settings: Settings
) -> tuple[Assessment, Listing | None]:
    """The assessment, with the circuit that it is about."""
    described = _describe(source, protocol, settings)
    if isinstance(described, Description):
        assessment, listing = judge(described, task, protocol), described.listing
    else:
        assessment, listing = _incomplete(described), None
    assessment.source_sha256 = source_hash(source)
    return assessment, listing


def judge(module: Description, task: Task, protocol: Protocol) -> Assessment:
    """Check the interface clauses; if they hold, evaluate the task and audit the circuit."""
    if faults := list(interface_faults(module, task, protocol.limits)):
        return _incomplete(faults)
    listing = module.listing
    assert listing is not None
    settings, notes = run_settings(module.declared, task)
    try:
        ansatz = Ansatz(listing)
        evaluation = _evaluate(ansatz, task, settings, module)
        facts = _facts(ansatz, listing, evaluation)
    except AngleError as error:
        message = f"The angle {listing.spelled(str(error))} is not always a finite real number."
        return _incomplete([("parameters", message)])
    except ListingError as error:
        return _incomplete([("operations", f"The circuit cannot be evaluated: {error}.")])
    broken = [fault for fault in evaluation.faults if fault[0] not in protocol.waive]
    waived = [fault for fault in evaluation.faults if fault[0] in protocol.waive]
    return Assessment(
        complete=True,
        semantic_valid=not broken,
        metrics=evaluation.metrics,
        diagnostics=_diagnostics("semantic", broken),
        notes=notes + evaluation.notes + [f"Waived: {d}" for d in _diagnostics("semantic", waived)],
        circuit=facts,
        run_settings=settings,
        optimized_values=evaluation.values,
        checks=_checks(task, evaluation.faults),
        qasm=to_qasm(ansatz.circuit(_shown_values(task, evaluation))),
    )


def _describe(
    source: str, protocol: Protocol, settings: Settings
) -> Description | list[tuple[str, str]]:
    if findings := syntax_check(source):
        return [("syntax", str(finding)) for finding in findings]
    if findings := static_check(source):
        return [("restricted_calls", str(finding)) for finding in findings]
    inspector = "qwright.circuits.inspector:describe"
    call = inspect_module(source, inspector, protocol.limits.operations, settings=settings)
    if call.failure:
        return [("builder", call.failure)]
    try:
        return Description.model_validate(call.value)
    except ValidationError:
        return [("builder", "The module interfered with the description of its circuit.")]


def _evaluate(ansatz: Ansatz, task: Task, settings: RunSettings, module: Description) -> Evaluation:
    if isinstance(task, EnergyTask):
        return vqe.evaluate(ansatz, task, settings)
    if isinstance(task, CutTask):
        return qaoa.evaluate(ansatz, task, settings, module.declared["PROBLEM"]["p"])
    return qsvm.evaluate(ansatz, task)


def _facts(ansatz: Ansatz, listing: Listing, evaluation: Evaluation) -> CircuitFacts:
    return CircuitFacts(
        qubits=ansatz.qubits,
        operations=len(ansatz.gates),
        multi_qubit_gates=sum(len(gate.qubits) > 1 for gate in ansatz.gates),
        depth=ansatz.circuit(evaluation.values or ansatz.zero).depth(),
        parameters=ansatz.names,
        sha256=listing.sha256,
    )


def _diagnostics(group: Group, faults: Iterable[tuple[str, str]]) -> list[Diagnostic]:
    found = [Diagnostic(clause=f"{group}.{clause}", message=message) for clause, message in faults]
    return found[:_MOST_DIAGNOSTICS]


def _incomplete(faults: Iterable[tuple[str, str]]) -> Assessment:
    diagnostics = _diagnostics("interface", faults)
    failed = [Check(name=d.clause, passed=False, detail=d.message) for d in diagnostics]
    return Assessment(diagnostics=diagnostics, checks=failed)


def _checks(task: Task, faults: list[tuple[str, str]]) -> list[Check]:
    """Of a complete module. The evaluator tests the built-in clauses, whichever were shown."""
    tested, failed = Protocol.load("full"), dict(reversed(faults))
    skipped = {later for clause in failed for later in _UNTESTED_AFTER.get(clause, ())}
    checks = [
        Check(name=f"interface.{clause}", passed=True, detail=text)
        for clause, text in tested.interface.items()
    ]
    for clause, text in tested.semantic.items():
        applies = clause.rpartition(".")[0] in ("", task.application)
        if clause in failed or (applies and clause not in skipped):
            passed, detail = clause not in failed, failed.get(clause, text)
            checks.append(Check(name=f"semantic.{clause}", passed=passed, detail=detail))
    return checks


def _shown_values(task: Task, evaluation: Evaluation) -> list[float]:
    samples = task.samples if isinstance(task, KernelTask) else None
    return samples.train[0] if samples else evaluation.values
