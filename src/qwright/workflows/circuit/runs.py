"""What the circuit commands keep in their folders, and read back from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qwright.circuits.assessment import Assessment, source_hash
from qwright.circuits.protocol import Protocol
from qwright.circuits.results import CIRCUIT, MODULE, CheckResult, ProtocolStamp
from qwright.circuits.tasks import TASK, Task
from qwright.errors import InputError, QwrightError
from qwright.files import read_text
from qwright.record.folder import RunFolder, read_record
from qwright.record.schema import Record


def setup_arguments(task: Task, protocol: Protocol) -> dict[str, Any]:
    """The task and protocol as a record keeps them, whole, so that a run outlives their files."""
    return {"task": task.model_dump(mode="json"), "protocol": protocol.model_dump(mode="json")}


def stored_setup(arguments: dict[str, Any]) -> tuple[Task, Protocol]:
    return TASK.validate_python(arguments["task"]), Protocol.model_validate(arguments["protocol"])


def keep_module(run: RunFolder, source: str, assessment: Assessment, accepted: bool) -> CheckResult:
    """Save the module and its circuit, and the seed that the task or the module chose."""
    run.write(MODULE, source)
    if assessment.qasm:
        run.write(CIRCUIT, assessment.qasm)
    if assessment.run_settings:
        run.record.seed = assessment.run_settings.seed
    task, protocol = stored_setup(run.record.arguments)
    return CheckResult(
        **dict(assessment),
        task=task.name,
        application=task.application,
        protocol=ProtocolStamp.of(protocol),
        accepted=accepted,
    )


@dataclass(frozen=True)
class CircuitRun:
    """An earlier run of `circuit generate` or `circuit check`; one that stopped has no result."""

    record: Record
    result: CheckResult | None
    source: str


def read_circuit_run(folder: Path) -> CircuitRun:
    """Open a run, and verify that its module is the one that was assessed."""
    record = read_record(folder)
    if record.command not in ("circuit generate", "circuit check"):
        raise InputError(
            f"{folder} is a run of `{record.command}`; name one of `circuit generate` or "
            "`circuit check`."
        )
    if record.result is None:
        return CircuitRun(record, None, "")
    result, source = CheckResult.model_validate(record.result), read_text(folder / MODULE)
    if source_hash(source) != result.source_sha256:
        raise QwrightError(
            f"{folder / MODULE} has changed since it was assessed: its SHA-256 is not the "
            "record's. Run `qwright circuit check` on it."
        )
    return CircuitRun(record, result, source)
