"""Adding to an answer what the trusted side saw of the circuits behind it."""

from qwright.listing import Listing
from qwright.listing.log import CircuitLog
from qwright.listing.qaoa import QaoaLayers
from qwright.record.answers import Answer, Sampling
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.record.trace import Outcome
from qwright.record.whole import WholeOutcome
from qwright.verify.audit_samples import audit_blocks, audit_grover, audit_vqe, audit_whole

# A block's cost and angles say as much, so only the first moves keep their OpenQASM.
MOVES_WITH_QASM = 2


def observe(answer: Answer, log: CircuitLog) -> None:
    """Set `answer.sampling`, and write each recorded circuit anew from the one that really ran."""
    answer.sampling = sampling = Sampling(
        backend=" and ".join(sorted(log.backends)) or None,
        jobs=log.jobs,
        shots=sum(sampled.shots for sampled in log.sampled),
    )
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
            sampling.checks, sampling.circuit = audit_vqe(evidence, log)
    if isinstance(evidence, GroverOutcome | VqeOutcome):
        evidence.qasm = _qasm(sampling.circuit) if sampling.circuit else ""
        evidence.num_qubits = sampling.circuit.qubits if sampling.circuit else 0


def _qasm(circuit: QaoaLayers | Listing) -> str:
    if isinstance(circuit, QaoaLayers):
        return circuit.qasm()
    from qwright.listing.reading import circuit_of
    from qwright.solver.circuit import to_qasm

    return to_qasm(circuit_of(circuit))
