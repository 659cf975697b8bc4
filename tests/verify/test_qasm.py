import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import (
    DiagonalGate,
    MCPhaseGate,
    MCXGate,
    PauliEvolutionGate,
    QFTGate,
    UnitaryGate,
    get_standard_gate_name_mapping,
)
from qiskit.quantum_info import SparsePauliOp, Statevector, random_unitary

from qwright.solver.circuit import to_qasm
from qwright.verify.qasm import CircuitError, read_circuit

HEAD = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nbit[2] c;\nqubit[2] q;\n'


def test_every_gate_that_qiskit_writes_is_read_back():
    random = np.random.default_rng(0)
    gates = [
        gate.base_class(*random.normal(size=len(gate.params)))
        for gate in get_standard_gate_name_mapping().values()
        if isinstance(gate, Gate)
    ]
    gates += [MCXGate(5, ctrl_state=9), MCPhaseGate(np.pi / 4, 3), QFTGate(3)]
    gates += [UnitaryGate(random_unitary(4, seed=0))]
    gates += [PauliEvolutionGate(SparsePauliOp(["XY", "ZZ"], [0.3, -1e-7]), 0.4)]
    circuit = QuantumCircuit(6, global_phase=0.3)
    circuit.h(range(6))
    for gate in gates:
        circuit.append(gate, random.permutation(6)[: gate.num_qubits].tolist())
    state = read_circuit(qasm3.dumps(circuit), 6).state()
    assert abs(np.vdot(state, Statevector(circuit).data)) == pytest.approx(1, abs=1e-10)


def test_a_circuit_appended_as_an_instruction_is_recorded_too():
    inner = QuantumCircuit(2)
    inner.h([0, 1])
    inner.append(DiagonalGate(np.exp(1j * np.arange(4) ** 2)), [0, 1])
    circuit = QuantumCircuit(3)
    circuit.append(inner, [2, 0])
    state = read_circuit(to_qasm(circuit), 3).state()
    assert abs(np.vdot(state, Statevector(circuit).data)) == pytest.approx(1, abs=1e-10)


def test_outcomes_follow_the_measurements():
    circuit = QuantumCircuit(3, 2)
    circuit.x(2)
    circuit.measure([2, 0], [0, 1])
    outcomes = read_circuit(qasm3.dumps(circuit), 3).outcomes(2)
    assert (np.abs(outcomes) ** 2).sum(axis=0).tolist() == [0, 1, 0, 0]


def doubling(levels, qubits):
    wires = ", ".join(f"a{i}" for i in range(qubits))
    lines = [f"gate g0 {wires} {{ h a0; }}"]
    lines += [f"gate g{k + 1} {wires} {{ g{k} {wires}; g{k} {wires}; }}" for k in range(levels)]
    targets = ", ".join(f"q[{i}]" for i in range(qubits))
    return f"qubit[{qubits}] q;\n" + "\n".join(lines) + f"\ng{levels} {targets};"


def unbound():
    circuit = QuantumCircuit(1)
    circuit.rx(Parameter("θ"), 0)
    return qasm3.dumps(circuit)


REFUSED = {
    "empty": ("", "no qubits"),
    "prose": ("not a circuit", "cannot be read"),
    "unbound": (unbound(), "every parameter bound"),
    "loop": (HEAD + "for int i in [0:100000000] { h q[0]; }", "cannot be read"),
    "include": (HEAD + 'include "other.inc";', "no file but stdgates.inc"),
    "wide": ("qubit[99999999999] q;", "99999999999 qubits"),
    "wide in version 2": ("qreg // comment\n q [ 99999999999 ];", "99999999999 qubits"),
    "many bits": ("qubit[1] q; bit[99999999999] c;", "classical bits"),
    "huge index": (HEAD + f"h q[{10**30}];", "huge whole number"),
    "version": (f"OPENQASM 2.{10**30};", "not in version 3"),
    "reset": (HEAD + "reset q[0];", "reset, which is not a gate"),
    "condition": (HEAD + "if (c == 1) x q[0];", "not a gate"),
    "gate after measuring": (HEAD + "c[0] = measure q[0]; h q[0];", "after measuring"),
    "measures too few": (HEAD + "c[0] = measure q[0];", "measures 1 into 2"),
    "measures one twice": (HEAD + "c[0] = measure q[0]; c[1] = measure q[0];", "measures 1 into"),
    "infinite angle": (HEAD + "rx(1e999) q[0]; c = measure q;", "finite"),
    "division by zero": (HEAD + "gate g(t) a { rx(1/t) a; } g(0) q[0];", "cannot be read"),
    "deep brackets": (HEAD + "rx(" + "(" * 10**5 + ") q[0];", "statement is longer"),
    "doubling": (doubling(60, 6), "too many to simulate"),
    "deep nesting": (doubling(3000, 1), "cannot be read"),
    "long": ("h q[0];" * 2_000_000, "longer than"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_judged_is_refused_with_a_reason(text, message):
    with pytest.raises(CircuitError, match=message):
        read_circuit(text, 6).outcomes(2)
