"""Holding an application's claims against the log of what was really run for it."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from qwright.listing import Listing, ListingError
from qwright.listing.angles import AngleError
from qwright.listing.log import CircuitLog, Sampled, digest
from qwright.listing.qaoa import QaoaLayers
from qwright.record.answers import Sampling
from qwright.record.evidence import Check
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.record.trace import Trace, Witness

# A circuit in other gates is compared by its state, up to this width.
MAX_SIMULATED = 26
INFIDELITY = 1e-8

RECIPE = (
    "Apply h to every qubit; then in each layer rz(2*gamma*field, qubit) for the fields of "
    "block.cost, rzz(2*gamma*weight, i, j) for its couplings and rx(2*beta) on every qubit; then "
    "measure_all(). Use the angles of search.train(block) unchanged."
)
_FACTORS = {
    -1: "have the wrong sign",
    0: "are missing",
    0.5: "lack the factor 2 in their angles",
    2: "turn twice too far",
}


def audit_blocks(trace: Trace, log: CircuitLog) -> tuple[list[Check], dict[int, Sampled]]:
    """The checks of a search's samples and circuits, and what was run for each witnessed block."""
    if not trace.blocks:
        return [], {}
    unclaimed = defaultdict(list)
    ran: dict[int, Sampled] = {}
    for sampled in reversed(log.sampled):
        unclaimed[sampled.counts].append(sampled)
    for number, block in enumerate(trace.blocks):
        if block.witness is None and block.accepted is None:
            continue
        counts = block.witness.counts if block.witness else {}
        if not (alike := unclaimed[digest(counts)]) or block.accepted not in (None, *counts):
            return [_unseen(f"block {number}", counts, log)], ran
        # Tiny blocks often get equal counts, so the circuit decides between them.
        assert block.witness is not None
        fitting = (one for one in reversed(alike) if not _angle_faults(one.circuit, block.witness))
        ran[number] = chosen = next(fitting, alike[-1])
        alike[:] = [one for one in alike if one is not chosen]
    shots = sum(sampled.shots for sampled in log.sampled)
    passed = len(trace.blocks) <= len(log.sampled) and sum(b.shots for b in trace.blocks) <= shots
    detail = (
        f"Every accepted sample was drawn outside the sandbox, in {len(log.sampled):,} circuits "
        f"and {shots:,} shots{'' if passed else ', but the trace claims more of these'}."
    )
    return [_check_circuits(trace, ran), Check(name="samples", passed=passed, detail=detail)], ran


def audit_whole(witness: Witness, log: CircuitLog) -> list[Check]:
    """The checks of one circuit for a whole problem, and of its samples."""
    if not (ran := log.last_with(witness.counts)):
        return [_unseen("the circuit", witness.counts, log)]
    fault = _circuit_fault(ran, witness)
    detail = f"The circuit is not QAOA: {fault}. {RECIPE}" if fault else "It is the declared QAOA."
    # Keeping the best of several runs would flatter the circuit beside the random bits.
    once = len(log.sampled) == 1
    drawn = "The counts were drawn outside the sandbox" + ("." if once else ", but so were others.")
    return [
        Check(name="circuit", passed=not fault, detail=detail),
        Check(name="samples", passed=once, detail=drawn),
    ]


def audit_grover(outcome: GroverOutcome, log: CircuitLog) -> tuple[list[Check], Listing | None]:
    """The check of the counts, and the circuit that gave them."""
    if not (ran := log.last_with(outcome.counts)):
        return [_unseen("the search", outcome.counts, log)], None
    detail = "The counts are those that were drawn outside the sandbox."
    return [Check(name="samples", passed=True, detail=detail)], ran.listing


def audit_vqe(outcome: VqeOutcome, log: CircuitLog) -> Sampling:
    """The check of the energy, and the circuit at the claimed parameters if it ran there."""
    from qwright.listing.reading import bound

    found, seen = Sampling(), False
    for batch in log.estimated:
        point = [outcome.parameters.get(name, math.nan) for name in batch.circuit.parameters]
        there = (batch.points == point).all(axis=1)
        if there.any() and not seen:
            found.circuit = bound(batch.circuit, point)
            rows = np.isclose(batch.values[:, there], outcome.energy, 1e-12, 1e-12).any(axis=1)
            if (seen := bool(rows.any())) and batch.measured:
                found.measured = batch.measured[int(rows.argmax())]
    evaluations = sum(len(batch.points) for batch in log.estimated)
    passed = seen and outcome.evaluations <= evaluations
    detail = (
        f"The energy is one of {evaluations:,} that were estimated outside the sandbox."
        if passed
        else "job.estimator() did not give that energy, or not in as many evaluations as claimed."
    )
    found.checks = [Check(name="samples", passed=passed, detail=detail)]
    return found


def _unseen(whose: str, counts: Mapping[str, int], log: CircuitLog) -> Check:
    mirrored = log.last_with({key[::-1]: count for key, count in counts.items()})
    hint = " Their bits may be reversed: qubit 0 is a key's last digit." if mirrored else ""
    detail = (
        f"The samples of {whose} are not those of a circuit that was run for it: pass on the "
        f"circuit, and the counts of job.sampler(), unchanged.{hint}"
    )
    return Check(name="samples", passed=False, detail=detail)


def _check_circuits(trace: Trace, ran: dict[int, Sampled]) -> Check:
    detail = "No circuit is on record: pass the one that ran to search.accept."
    for number, sampled in ran.items():
        witness = trace.blocks[number].witness
        assert witness is not None
        if fault := _circuit_fault(sampled, witness):
            detail = f"The circuit of block {number} is not QAOA: {fault}. {RECIPE}"
            return Check(name="circuit", passed=False, detail=detail)
        detail = f"The circuits of {len(ran)} recorded blocks are the QAOA that each declares."
    return Check(name="circuit", passed=bool(ran), detail=detail)


def _circuit_fault(sampled: Sampled, witness: Witness) -> str | None:
    if not (faults := _angle_faults(sampled.circuit, witness)):
        return None
    if (due := _declared(witness)) is None or sampled.circuit.qubits > MAX_SIMULATED:
        return "; ".join(faults)
    if (fidelity := _fidelity(sampled.listing, due)) > 1 - INFIDELITY:
        return None
    return f"{'; '.join(faults)}; its state has fidelity {fidelity:.8g} with the declared one"


def _declared(witness: Witness) -> QaoaLayers | None:
    qubits = range(len(witness.fields))
    if not 0 < len(witness.gammas) == len(witness.betas) <= 200:
        return None
    if not all(i in qubits and j in qubits and i != j for i, j, _ in witness.couplings):
        return None
    return QaoaLayers.of(witness.fields, witness.couplings, witness.gammas, witness.betas)


def _angle_faults(ran: QaoaLayers | Listing, witness: Witness) -> list[str]:
    """How the gates differ from those of the declared cost and angles."""
    if (due := _declared(witness)) is None:
        return ["the block declares no cost and angles, which come from search.train(block)"]
    if isinstance(ran, Listing) or (ran.qubits, len(ran.betas)) != (due.qubits, len(due.betas)):
        return [f"its gates are not those of {len(due.betas)} layers on {due.qubits} qubits"]
    faults, found, wanted = [], ran.terms(), due.terms()
    angles = {"rx": (np.array(ran.betas), np.array(due.betas))}
    with np.errstate(all="ignore"):
        for name, size in ("rz", 1), ("rzz", 2):
            keys = [on for on in found.keys() | wanted.keys() if len(on) == size]
            angles[name] = (
                np.outer(ran.gammas, [found[on] for on in keys]),
                np.outer(due.gammas, [wanted[on] for on in keys]),
            )
        for name, (turned, right) in angles.items():
            if not np.allclose(turned, right, 0, 1e-8):
                usual = (text for by, text in _FACTORS.items() if np.allclose(turned, by * right))
                faults.append(f"its {name} gates {next(usual, 'turn by other angles')}")
    return faults


def _fidelity(listing: Listing, due: QaoaLayers) -> float:
    from qwright.listing.reading import final_state

    if len(listing.measured) != due.qubits:
        return 0.0
    try:
        (state,) = final_state(due.listing())
    except (ListingError, AngleError):
        return 0.0
    return float((np.abs(final_state(listing) @ state.conj()) ** 2).sum())
