"""A QUBO as one QAOA circuit in OpenQASM: with its angles open, or trained and for a backend."""

from dataclasses import replace

from qiskit import qasm3
from qiskit.circuit import Parameter

from qwright.compiler.qubo import Qubo
from qwright.device.backends import resolve_backend
from qwright.device.calibration import Device
from qwright.device.packing import Qaoa, pack
from qwright.device.routing import in_parallel_order
from qwright.errors import InputError, QwrightError
from qwright.record.whole import ExportedCircuit
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.solver.whole import WholeCost, ising_of
from qwright.solver.wide_training import train_wide
from qwright.verify.routing import check_routed

MOST_CIRCUIT_COUPLINGS = 100_000
MOST_LAYERS = 20


def open_layer(qubo: Qubo) -> str:
    """One layer, with the angles `gamma` and `beta` as inputs."""
    if qubo.num_couplings > MOST_CIRCUIT_COUPLINGS:
        raise InputError(
            f"The circuit would have {qubo.num_couplings:,} two-qubit gates; the limit is "
            f"{MOST_CIRCUIT_COUPLINGS:,}. `qwright solve` splits a model into small circuits."
        )
    layer = qaoa_circuit(_parallel(ising_of(qubo)), [Parameter("gamma")], [Parameter("beta")])
    return str(qasm3.dumps(layer))


def trained_circuit(
    qubo: Qubo, backend: str, layers: int, keep_couplings: bool
) -> tuple[str, ExportedCircuit, float]:
    """The circuit's text, what is known of it, and its predicted mean energy. Nothing is sent."""
    if not 1 <= layers <= MOST_LAYERS:
        raise InputError(f"Use 1 to {MOST_LAYERS} layers.")
    device = None if backend == "aer" else Device.of(resolve_backend(backend))
    whole = WholeCost(qubo, device, keep_couplings)
    angles, method = train_wide(whole.cost, whole.scored, layers)
    if device:
        block = Qaoa(whole.cost, *angles)
        circuit = pack([block], device)[0].circuit
        if not (check := check_routed(circuit, [block])).passed:
            raise QwrightError(f"Nothing was written: {check.detail}.")
        figures = dict(device.size(circuit)) | {"checks": [check]}
    else:
        circuit, figures = qaoa_circuit(_parallel(whole.cost), *angles), {}
    trained, energy = whole.describe(angles, method)
    exported = ExportedCircuit(
        **dict(trained) | figures | {"qubits": trained.qubits}, backend=backend
    )
    return str(qasm3.dumps(circuit)), exported, energy


def _parallel(cost: Ising) -> Ising:
    return replace(cost, couplings=in_parallel_order(cost))
