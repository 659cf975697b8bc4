"""Which circuit a run's page shows, and its samples."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qwright.listing import Listing
from qwright.listing.qaoa import QaoaLayers
from qwright.record.kernels import GroverOutcome
from qwright.record.trace import BlockRecord, Trace
from qwright.report.circuit_layout import Drawing, draw_circuit
from qwright.report.page_values import SOURCE_CHARACTERS, find, parsed, source_text

_SAMPLES = 8


@dataclass
class CircuitFigure:
    title: str
    qasm: str
    drawing: Drawing | None
    counts: dict[str, int] = field(default_factory=dict)
    # The block that drew the samples, where there was a search.
    block: BlockRecord | None = None

    @property
    def samples(self) -> list[tuple[str, int]]:
        """The most frequent, and the one that the search moved to."""
        moved_to = self.block and self.block.accepted
        ranked = sorted(self.counts.items(), key=lambda pair: (pair[0] != moved_to, -pair[1]))
        return sorted(ranked[:_SAMPLES], key=lambda pair: -pair[1])


def circuit_figure(folder: Path, trace: Trace | None, stored: list[Any]) -> CircuitFigure | None:
    """A block with a feasible move, if there is one; else any circuit that the run kept."""
    blocks = list(enumerate(trace.blocks, start=1)) if trace else []
    for position, block in sorted(blocks, key=lambda b: (b[1].accepted is None, not b[1].feasible)):
        if (seen := block.witness) and seen.qasm:
            # Once audited, the block's declaration is its circuit, and spares the parser.
            checks = find(stored, "checks") or []
            audited = any(check["name"] == "circuit" and check["passed"] for check in checks)
            parts = seen.fields, seen.couplings, seen.gammas, seen.betas
            drawing = draw_circuit(QaoaLayers.of(*parts).listing() if audited else seen.qasm)
            title, qasm = f"The circuit of block {position}", seen.qasm[:SOURCE_CHARACTERS]
            return CircuitFigure(title, qasm, drawing, seen.counts, block)
    evidence, files = find(stored, "evidence"), sorted(folder.rglob("*.qasm"))
    text = find([evidence, *stored], "qasm") or next(map(source_text, files), None)
    if not isinstance(text, str):
        return None
    grover = parsed(GroverOutcome, evidence)
    drawing = draw_circuit(parsed(Listing, find(find(stored, "sampling"), "circuit")) or text)
    counts = grover.counts if grover else {}
    return CircuitFigure("A circuit of this run", text[:SOURCE_CHARACTERS], drawing, counts)
