"""Choosing among runs: the stated ranking, and the validator of an agent's nomination."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from qwright.circuits.assessment import CircuitFacts
from qwright.circuits.evaluation import Metrics
from qwright.circuits.protocol import Diagnostic

RANKING = (
    "semantic validity, then the task's figure (every chemically accurate energy counts as equal), "
    "then fewer multi-qubit gates, less depth, fewer parameters and fewer repairs"
)
_SHORTEST_EVIDENCE = 8


class Candidate(BaseModel):
    """A run as a selector sees it."""

    id: str
    eligible: bool
    complete: bool = False
    semantic_valid: bool = False
    metrics: Metrics = {}
    diagnostics: list[Diagnostic] = []
    circuit: CircuitFacts | None = None
    repairs: int = 0
    source: str = ""


class Appraisal(BaseModel):
    """One run, weighed on six criteria."""

    id: str
    numerical_quality: str
    quantum_meaning: str
    circuit_structure: str
    optimizer_behaviour: str
    reliability: str
    hardware_suitability: str


class Nominee(BaseModel):
    """A run that is put forward for deployment."""

    id: str
    reason: str
    evidence: str = Field(description="a line copied exactly from this run's source")


class Nomination(BaseModel):
    """A selector's answer."""

    appraisals: list[Appraisal] = Field(description="one for every run")
    nominees: list[Nominee] = Field(description="best first")


def nomination_faults(
    nomination: Nomination, candidates: Sequence[Candidate], count: int
) -> Iterator[str]:
    """Every record assessed, distinct ids, local success, and evidence from the source."""
    known = {candidate.id: candidate for candidate in candidates}
    appraised = Counter(appraisal.id for appraisal in nomination.appraisals)
    if unsettled := [name for name in known if appraised[name] != 1]:
        yield f"Appraise each of these exactly once: {', '.join(unsettled)}."
    for appraisal in nomination.appraisals:
        if blank := [name for name, text in appraisal if not text.strip()]:
            yield f"The appraisal of {appraisal.id} leaves {', '.join(blank)} blank."
    named = [nominee.id for nominee in nomination.nominees]
    if len(named) != count or len(set(named)) != count:
        yield f"Nominate exactly {count} different runs."
    if unknown := sorted({*appraised, *named} - known.keys()):
        yield f"There is no run called {', '.join(unknown)}."
    for nominee in nomination.nominees:
        if (candidate := known.get(nominee.id)) is None:
            continue
        quoted = " ".join(nominee.evidence.split())
        if not candidate.eligible:
            yield f"{nominee.id} did not succeed locally, so it cannot be nominated."
        elif len(quoted) < _SHORTEST_EVIDENCE or quoted not in " ".join(candidate.source.split()):
            yield f"The evidence for {nominee.id} is not a line of its source."


def nominate_by_ranking(candidates: Sequence[Candidate], count: int) -> Nomination:
    """The built-in selector. Runs that tie keep the order in which they were given."""
    ranked = sorted((candidate for candidate in candidates if candidate.eligible), key=_rank)
    nominees = [
        Nominee(
            id=candidate.id,
            reason=f"{_figure(candidate)}; {_hardware(candidate)}",
            evidence=_builder_line(candidate.source),
        )
        for candidate in ranked[:count]
    ]
    return Nomination(appraisals=[_appraise(c) for c in candidates], nominees=nominees)


def _rank(candidate: Candidate) -> tuple[float, ...]:
    metrics, circuit = candidate.metrics, candidate.circuit
    assert circuit is not None
    if "energy_error" in metrics:
        shortfall = 0 if metrics["chemical_accuracy"] else metrics["energy_error"]
    else:
        # The exact ratio, since sampling noise is no merit.
        shortfall = -round(metrics.get("exact_ratio", metrics.get("accuracy", 0)), 3)
    size = circuit.multi_qubit_gates, circuit.depth, len(circuit.parameters)
    return not candidate.semantic_valid, shortfall, *size, candidate.repairs


def _figure(candidate: Candidate) -> str:
    for name in ("energy_error", "exact_ratio", "accuracy"):
        if name in candidate.metrics:
            return f"{name.replace('_', ' ')} {candidate.metrics[name]:.3g}"
    return "not evaluated"


def _hardware(candidate: Candidate) -> str:
    if (circuit := candidate.circuit) is None:
        return "no circuit"
    return f"multi-qubit gates {circuit.multi_qubit_gates}, depth {circuit.depth}"


def _builder_line(source: str) -> str:
    lines = [
        line.strip() for line in source.splitlines() if len(line.strip()) >= _SHORTEST_EVIDENCE
    ]
    return next((line for line in lines if "build_circuit" in line), lines[0])


def _appraise(candidate: Candidate) -> Appraisal:
    circuit, evaluations = candidate.circuit, candidate.metrics.get("evaluations")
    broken = ", ".join(dict.fromkeys(diagnostic.clause for diagnostic in candidate.diagnostics))
    return Appraisal(
        id=candidate.id,
        numerical_quality=_figure(candidate),
        quantum_meaning="valid" if candidate.semantic_valid else broken or "not audited",
        circuit_structure=f"parameters {len(circuit.parameters)}, gates {circuit.operations}"
        if circuit
        else "no circuit",
        optimizer_behaviour=f"evaluations {evaluations}" if evaluations else "not optimized",
        reliability=f"repairs {candidate.repairs}" if candidate.complete else "not complete",
        hardware_suitability=_hardware(candidate),
    )
