"""`compile`: a model to a QUBO file and its decoder, with no language model."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path

from qwright.compiler.continuous import Steps
from qwright.compiler.exports import pauli_terms, to_bqm
from qwright.compiler.qubo import Penalty, Qubo, compile_model
from qwright.compiler.reading import read_model
from qwright.errors import InputError, RequirementError
from qwright.files import write_atomically
from qwright.model import Model
from qwright.record.schema import Result, SummaryRows
from qwright.record.whole import ExportedCircuit
from qwright.verify.certificate import Certificate, certify

log = logging.getLogger(__name__)

_PENALTIES_SHOWN = 8


class CompileResult(Result):
    """The files written, how each constraint was penalized, and what was proved."""

    output: str
    decoder: str
    bits: int
    couplings: int
    offset: float
    penalties: list[Penalty]
    notes: list[str]
    certificate: Certificate | None
    # With a backend: the QUBO's predicted noiseless mean, offset included, and its circuit.
    energy: float | None = None
    circuit: ExportedCircuit | None = None

    def summary(self) -> SummaryRows:
        # A row that can never be broken has no weight.
        named = (f"{p.constraint}: {p.weight:.10g}" for p in self.penalties if p.weight)
        weights = list(dict.fromkeys(named))
        if len(weights) > _PENALTIES_SHOWN:
            weights[_PENALTIES_SHOWN:] = [f"and {len(weights) - _PENALTIES_SHOWN:,} more (--json)"]
        rows = [("QUBO", f"{self.bits:,} bits, {self.couplings:,} couplings")]
        rows += [("Penalties", "\n".join(weights))] if weights else []
        rows += [("Note", note) for note in self.notes]
        rows += [
            ("Certificate", self.certificate.statement if self.certificate else "Not asked for.")
        ]
        if self.certificate and self.certificate.optimum is not None:
            rows += [("Optimum", f"{self.certificate.optimum:.10g}")]
        if self.circuit and self.energy is not None:
            rows += self.circuit.rows(self.energy)
        return [*rows, ("Written", self.output), ("Decoder", self.decoder)]

    def exit_status(self) -> int:
        return 1 if self.certificate and self.certificate.status == "refuted" else 0


def compile(
    model: object,
    output: str | Path,
    *,
    to: str = "dimod",
    weights: Mapping[str, float] | None = None,
    certify_seconds: float = 10.0,
    backend: str | None = None,
    layers: int | None = None,
    keep_couplings: bool = False,
    steps: Steps | None = None,
) -> CompileResult:
    """Write a model's QUBO to `output`, and its decoder beside it as NAME.decoder.json.

    Args:
        model: A model file, or anything else that `read_model` takes.
        output: The file to write.
        to: "dimod", "matrix", "ising" or "qasm".
        weights: Penalty weights by constraint name, used in place of the proved ones.
        certify_seconds: About how long the certificate may take; 0 skips it.
        backend: With "qasm", write a trained circuit in this backend's own gates.
        layers: That circuit's QAOA layers; one by default.
        keep_couplings: Route round dead couplers even where leaving couplings out is better.
        steps: For continuous variables that no others define, the step of which each is to be a
            multiple: by name, or one for all.
    """
    output = Path(output)
    if to not in _WRITERS:
        raise InputError(f"Cannot compile to {to!r}; choose from {', '.join(_WRITERS)}.")
    if backend is not None and to != "qasm":
        raise InputError("--backend makes a circuit: add --to qasm.")
    if backend is None and (layers is not None or keep_couplings):
        raise InputError("--layers and --keep-couplings need --backend, such as aer or fake_fez.")
    if output.is_dir():
        raise InputError(f"{output} is a folder; name the file to write.")
    if isinstance(model, str | Path) and output.resolve() == Path(model).resolve():
        raise InputError(f"Writing to {output} would replace the model; choose another name.")
    model = model if isinstance(model, Model) else read_model(model)

    qubo = compile_model(model, weights, steps=steps)
    if impossible := [p.constraint for p in qubo.penalties if p.form == "impossible"]:
        cause = f"no assignment meets the constraint {impossible[0]!r}"
        if qubo.decoder.steps:
            raise InputError(f"At the steps given, {cause}. Try smaller ones.")
        raise RequirementError(f"The model is infeasible: {cause}.", "infeasible")
    circuit = energy = certificate = None
    if backend is None:
        content = _WRITERS[to](qubo)
    else:
        from qwright.workflows.qaoa_export import trained_circuit

        layers = 1 if layers is None else layers
        content, circuit, energy = trained_circuit(qubo, backend, layers, keep_couplings)
    if certify_seconds > 0:
        log.info("Certifying %d bits", qubo.num_bits)
        certificate = certify(model, qubo, certify_seconds)
        if certificate.status == "infeasible":
            raise RequirementError(certificate.statement, "infeasible")

    decoder = output.with_suffix(".decoder.json")
    write_atomically(output, content)
    write_atomically(decoder, qubo.decoder.model_dump_json())
    return CompileResult(
        output=str(output),
        decoder=str(decoder),
        bits=qubo.num_bits,
        couplings=qubo.num_couplings,
        offset=qubo.offset,
        penalties=qubo.penalties,
        notes=qubo.notes + (circuit.warnings() if circuit else []),
        certificate=certificate,
        energy=energy,
        circuit=circuit,
    )


def _as_dimod(qubo: Qubo) -> str:
    return json.dumps(to_bqm(qubo).to_serializable())


def _as_matrix(qubo: Qubo) -> str:
    matrix = qubo.matrix.tocoo()
    entries = list(zip(matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist(), strict=True))
    return json.dumps(
        {"format": 1, "size": qubo.num_bits, "offset": qubo.offset, "entries": entries}
    )


def _as_ising(qubo: Qubo) -> str:
    return json.dumps({"format": 1, "num_qubits": qubo.num_bits, "terms": pauli_terms(qubo)})


def _as_qasm(qubo: Qubo) -> str:
    from qwright.workflows.qaoa_export import open_layer

    return open_layer(qubo)


_WRITERS = {"dimod": _as_dimod, "matrix": _as_matrix, "ising": _as_ising, "qasm": _as_qasm}
