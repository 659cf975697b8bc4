"""Adding to an answer what the trusted side saw of the circuits behind it."""

from typing import TYPE_CHECKING

from qwright.listing import Listing
from qwright.listing.log import CircuitLog
from qwright.listing.qaoa import QaoaLayers
from qwright.record.answers import Answer, Sampling
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.record.trace import Outcome
from qwright.record.whole import WholeOutcome
from qwright.verify.audit_samples import audit_blocks, audit_grover, audit_vqe, audit_whole

if TYPE_CHECKING:
    from qwright.solver.device_runner import DeviceRunner

# A block's cost and angles say as much, so only the first moves keep their OpenQASM.
MOVES_WITH_QASM = 2


def observe(answer: Answer, log: CircuitLog, device: "DeviceRunner | None" = None) -> None:
    """Set `answer.sampling`, and write each recorded circuit anew from the one that really ran."""
    answer.sampling = sampling = Sampling(
        backend=" and ".join(sorted(log.backends)) or None,
        jobs=log.jobs,
        shots=sum(sampled.shots for sampled in log.sampled),
        notes=log.notes,
    )
    if device and device.worst:
        sampling.backend, sampling.jobs = device.name, len(device.sent)
        sampling.job_ids, sampling.fidelity = device.job_ids, device.worst.fidelity
        sampling.notes = device.remarks()
    match evidence := answer.evidence:
        case Outcome(trace=trace):
            sampling.checks, ran = audit_blocks(trace, log)
            moves = 0
            for number, block in enumerate(trace.blocks):
                if block.witness:
                    kept = number in ran and moves < MOVES_WITH_QASM
                    block.witness.qasm = _qasm(ran[number].circuit) if kept else None
                moves += block.accepted is not None
            return
        case WholeOutcome(witness=witness):
            sampling.checks, witness.qasm = audit_whole(witness, log), None
            return
        case GroverOutcome():
            sampling.checks, sampling.circuit = audit_grover(evidence, log)
        case VqeOutcome():
            found = audit_vqe(evidence, log)
            sampling.checks, sampling.circuit = found.checks, found.circuit
            sampling.measured = found.measured
            if device and any(batch.measured is None for batch in log.estimated):
                done = f"then measured on {device.name}" if found.measured else "never measured"
                sampling.notes.append(f"The state was tuned on a noiseless simulator, and {done}.")
    if isinstance(evidence, GroverOutcome | VqeOutcome):
        evidence.qasm = _qasm(sampling.circuit) if sampling.circuit else ""
        evidence.num_qubits = sampling.circuit.qubits if sampling.circuit else 0


def _qasm(circuit: QaoaLayers | Listing) -> str:
    if isinstance(circuit, QaoaLayers):
        return circuit.qasm()
    from qwright.listing.reading import circuit_of
    from qwright.solver.circuit import to_qasm

    return to_qasm(circuit_of(circuit))
