"""The stock QAOA circuit, its two kinds of layer, and the text that records a circuit."""

from collections.abc import Sequence

from qiskit import QuantumCircuit, qasm3, transpile
from qiskit.circuit import Gate

from qwright.solver.ising import Ising

_MULTI_CONTROLLED = ("mcphase", "mcx")


def add_cost_layer(circuit: QuantumCircuit, cost: Ising, gamma: float) -> None:
    """Append exp(−iγC), up to a global phase."""
    for qubit, field in enumerate(cost.fields):
        circuit.rz(2 * gamma * field, qubit)
    for i, j, weight in cost.couplings:
        circuit.rzz(2 * gamma * weight, i, j)


def add_mixer_layer(circuit: QuantumCircuit, beta: float) -> None:
    """Append exp(−iβΣX)."""
    circuit.rx(2 * beta, circuit.qubits)


def qaoa_circuit(cost: Ising, gammas: Sequence[float], betas: Sequence[float]) -> QuantumCircuit:
    """The uniform state, a cost and a mixer layer for each pair of angles, and measurements."""
    circuit = QuantumCircuit(cost.num_qubits)
    circuit.h(circuit.qubits)
    for gamma, beta in zip(gammas, betas, strict=True):
        add_cost_layer(circuit, cost, gamma)
        add_mixer_layer(circuit, beta)
    circuit.measure_all()
    return circuit


def to_qasm(circuit: QuantumCircuit) -> str:
    """The circuit as OpenQASM 3."""
    if any(name.startswith(_MULTI_CONTROLLED) for name in circuit.count_ops()):
        circuit = _sharing_definitions(circuit)
    try:
        return str(qasm3.dumps(circuit))
    except qasm3.QASM3ExporterError:
        # The exporter refuses a circuit that was appended to another without `to_gate`.
        return str(qasm3.dumps(transpile(circuit, basis_gates=["u", "cx"], optimization_level=0)))


def _sharing_definitions(circuit: QuantumCircuit) -> QuantumCircuit:
    """Name each distinct multi-controlled gate, or the exporter defines it anew at every use."""
    named: dict[tuple[object, ...], Gate] = {}
    shared = circuit.copy_empty_like()
    for step in circuit.data:
        if step.name.startswith(_MULTI_CONTROLLED):
            key = (step.name, len(step.qubits), *step.params)
            if key not in named:
                named[key] = Gate(f"controlled_{len(named)}", len(step.qubits), [])
                named[key].definition = step.operation.definition
            step = step.replace(operation=named[key])
        shared.append(step, copy=False)
    return shared
