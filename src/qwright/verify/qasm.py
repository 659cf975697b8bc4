"""Reading and simulating a circuit that untrusted code recorded as OpenQASM 3."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Gate
from qiskit.circuit.library import UnitaryGate, get_standard_gate_name_mapping
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator

Amplitudes = NDArray[np.complex128]

MAX_CHARACTERS = 8_000_000
MAX_STATEMENT = 2000
MAX_GATES = 300_000
# Gates times amplitudes: a few minutes of simulation.
MAX_WORK = 10**11

_STANDARD_NAMES = (
    "p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu id u1 u2 u3"
)
_STANDARD = [
    qasm2.CustomInstruction(name, len(gate.params), gate.num_qubits, gate.base_class, builtin=True)
    for name, gate in get_standard_gate_name_mapping().items()
    if name in _STANDARD_NAMES.split()
]
_KNOWN_TO_AER = {gate.constructor for gate in _STANDARD if gate.name != "ch"}

# Qiskit's OpenQASM 3 reader takes a second over one block's circuit, and its native one knows no
# gate definitions. Without control flow, the two versions of the language differ only in these.
_TO_VERSION_2 = [
    (r'OPENQASM 3(\.\d)?$|include "stdgates\.inc"$', ""),
    (r"gate global_phase\(\w+\)\s*\{\s*\}|\bglobal_phase\([^{]*\)\s*$", ""),
    (r"\bqubit\[(\d+)\] (\w+)$", r"qreg \2[\1]"),
    (r"\bbit\[(\d+)\] (\w+)$", r"creg \2[\1]"),
    (r"\b(\w+(?:\[\d+\])?) = measure (\S+)$", r"measure \2 -> \1"),
]


class CircuitError(ValueError):
    """The recorded circuit cannot be judged; the message says why."""


@dataclass(frozen=True)
class RecordedCircuit:
    """A circuit's gates, and for each classical bit the qubit that is measured into it, if any."""

    gates: QuantumCircuit
    measured: list[int | None]

    def state(self) -> Amplitudes:
        """The state before measurement."""
        circuit = self.gates.copy()
        circuit.save_statevector()
        result = AerSimulator(method="statevector").run(circuit, shots=1).result()
        if not result.success:
            raise CircuitError(f"it cannot be simulated: {result.status}")
        state = np.asarray(result.get_statevector())
        if not np.isfinite(state).all():
            raise CircuitError("it has an angle that is not a finite number")
        return state

    def outcomes(self, count: int) -> Amplitudes:
        """The state with a column for each outcome of the `count` measured qubits."""
        read = [qubit for qubit in self.measured if qubit is not None]
        if not len(set(read)) == len(self.measured) == len(read) == count:
            raise CircuitError(
                f"it must measure {count} different qubits into {count} classical bits, but it "
                f"measures {len(set(read))} into {len(self.measured)}"
            )
        width = self.gates.num_qubits
        order = read + [qubit for qubit in range(width) if qubit not in read]
        axes = [width - 1 - qubit for qubit in reversed(order)]
        return self.state().reshape([2] * width).transpose(axes).reshape(-1, 2**count)


def read_circuit(text: str, max_qubits: int) -> RecordedCircuit:
    """Read what `qiskit.qasm3.dumps` writes for a bound circuit of gates and final measurements."""
    source = _as_version_2(text, max_qubits)
    try:
        circuit = qasm2.loads(source, include_path=(), custom_instructions=_STANDARD)
        measured = _measured(circuit)
        gates = _Flattener(min(MAX_GATES, MAX_WORK >> circuit.num_qubits)).flatten(circuit)
    except CircuitError:
        raise
    except (QiskitError, ArithmeticError, ValueError, RecursionError) as error:
        reason = re.sub(r"<input>:\d+,\d+: ", "", str(error))[:200]
        raise CircuitError(
            f"its OpenQASM cannot be read ({reason}); record qasm3.dumps of a circuit of gates "
            "with every parameter bound, before it is transpiled"
        ) from None
    return RecordedCircuit(gates, measured)


def _as_version_2(text: str, max_qubits: int) -> str:
    if len(text) > MAX_CHARACTERS:
        raise CircuitError(f"its OpenQASM is longer than {MAX_CHARACTERS:,} characters")
    text = re.sub(r"//.*", "", text).replace("π", "pi").replace("**", "^")
    # A name must be in ASCII, and begin with a small letter.
    foreign = r"[^\x00-\x7f]|\b(?!U\b|OPENQASM\b)[A-Z_]"
    text = re.sub(foreign, lambda letter: f"v{ord(letter[0])}_", text)
    statements = []
    for statement in text.split(";"):
        if len(statement) > MAX_STATEMENT:
            raise CircuitError(f"a statement is longer than {MAX_STATEMENT} characters")
        for pattern, replacement in _TO_VERSION_2:
            statement = re.sub(pattern, replacement, statement)
        statements.append(statement)
    source = ";".join(statements)
    if '"' in source or "'" in source:
        raise CircuitError("it may include no file but stdgates.inc")
    for kind, noun in ("qreg", "qubits"), ("creg", "classical bits"):
        size = sum(map(int, re.findall(rf"{kind}\s+\w+\s*\[\s*(\d+)", source)))
        if size > (max_qubits if kind == "qreg" else 4 * max_qubits):
            raise CircuitError(f"it has {size} {noun}, and at most {max_qubits} are allowed")
    if re.search(r"(?<![\w.])\d{12,}(?![\d.])|OPENQASM", source):
        raise CircuitError("it has a huge whole number, or is not in version 3 of OpenQASM")
    return source


def _measured(circuit: QuantumCircuit) -> list[int | None]:
    if not circuit.num_qubits:
        raise CircuitError("it has no qubits")
    measured: list[int | None] = [None] * circuit.num_clbits
    finished: set[object] = set()
    for step in circuit.data:
        if step.name == "measure":
            qubit, bit = circuit.find_bit(step.qubits[0]), circuit.find_bit(step.clbits[0])
            measured[bit.index] = qubit.index
            finished.update(step.qubits)
        elif step.name != "barrier" and not finished.isdisjoint(step.qubits):
            raise CircuitError(f"it applies {step.name:.40} to a qubit after measuring it")
    return measured


class _Flattener:
    """Expands each defined gate once, within a budget: nesting can double the size a line."""

    def __init__(self, budget: int) -> None:
        self._limit = self._left = budget
        self._expanded: dict[tuple[object, ...], QuantumCircuit] = {}

    def flatten(self, circuit: QuantumCircuit) -> QuantumCircuit:
        flat = QuantumCircuit(circuit.qubits)
        for step in circuit.data:
            gate = step.operation
            if gate.name in ("measure", "barrier"):
                continue
            if gate.base_class in _KNOWN_TO_AER or gate.name == "u":
                self._spend(1)
                flat._append(step)
            else:
                body = self._body(gate)
                self._spend(len(body) + 1)
                flat.compose(body, step.qubits, inplace=True, copy=False)
        return flat

    def _body(self, gate: Gate) -> QuantumCircuit:
        key = (gate.name, *gate.params)
        if not isinstance(gate, Gate) or (key not in self._expanded and gate.definition is None):
            raise CircuitError(f"it uses {gate.name:.40}, which is not a gate")
        if key not in self._expanded:
            body = self.flatten(gate.definition)
            if gate.num_qubits <= 5 and len(body) > 8:
                matrix = UnitaryGate(Operator(body), check_input=False)
                body = QuantumCircuit(gate.num_qubits)
                body.append(matrix, body.qubits)
            self._expanded[key] = body
        return self._expanded[key]

    def _spend(self, gates: int) -> None:
        self._left -= gates
        if self._left < 0:
            raise CircuitError(
                f"it has more than {self._limit:,} gates, too many to simulate again"
            )
