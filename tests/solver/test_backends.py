import sys

import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Parameter
from qiskit.circuit.library import PauliEvolutionGate
from qiskit.quantum_info import SparsePauliOp

from qwright.blocks import Job
from qwright.device.backends import resolve_backend
from qwright.errors import InputError
from qwright.solver.options import SearchOptions


def sampler(backend="aer", seed=0):
    return Job([], SearchOptions(seed=seed), backend).sampler()


def counts_of(primitive, circuit, shots=200):
    return primitive.run([circuit], shots=shots).result()[0].join_data().get_counts()


def first_qubit_set(num_qubits=3):
    circuit = QuantumCircuit(num_qubits)
    circuit.x(0)
    return circuit


def test_jobs_are_independent_and_the_seed_repeats_them():
    circuit = QuantumCircuit(6)
    circuit.h(range(6))
    circuit.measure_all()
    one, other = sampler(seed=1), sampler(seed=1)
    first, second = counts_of(one, circuit), counts_of(one, circuit)
    assert first != second
    assert [counts_of(other, circuit), counts_of(other, circuit)] == [first, second]
    assert counts_of(sampler(seed=2), circuit) != first


def test_several_registers_are_kept_apart():
    low, high = ClassicalRegister(2, "lo"), ClassicalRegister(1, "hi")
    circuit = QuantumCircuit(QuantumRegister(3), low, high)
    circuit.x(0)
    circuit.measure(range(3), range(3))
    result = sampler().run([circuit], shots=5).result()[0]
    assert result.data.lo.get_counts() == {"01": 5}
    assert result.data.hi.get_counts() == {"0": 5}
    assert result.join_data().get_counts() == {"001": 5}


def test_parameter_sweeps_and_gates_that_aer_lacks():
    circuit = QuantumCircuit(2)
    circuit.append(PauliEvolutionGate(SparsePauliOp("IX"), Parameter("t")), [0, 1])
    circuit.measure_all()
    bits = sampler().run([(circuit, [[0], [1.5707963]], 8)]).result()[0].data.meas
    assert [bits.get_counts(0), bits.get_counts(1)] == [{"00": 8}, {"01": 8}]


def test_a_circuit_without_measurements_is_refused():
    with pytest.raises(ValueError, match="measure_all"):
        sampler().run([first_qubit_set()])


def test_a_fake_backend_gives_samples_as_wide_as_the_problem():
    circuit = first_qubit_set().measure_all(inplace=False)
    counts = counts_of(sampler("FakeManilaV2", seed=3), circuit)
    assert max(counts, key=counts.get) == "001"
    assert len(counts) > 1
    assert counts == counts_of(sampler("fake_manila", seed=3), circuit)


@pytest.mark.parametrize(("backend", "tolerance"), [("aer", 1e-9), ("fake_manila", 0.3)])
def test_observables_follow_the_layout(backend, tolerance):
    circuit = first_qubit_set(3)
    circuit.ry(1.5707963267949, 1)
    circuit.sx(2)
    pub = circuit, ["IIZ", "IXI", {"YII": 1, "IXZ": 0.5, "IZI": 1, "III": 3}]
    values = Job([], None, backend).estimator().run([pub]).result()[0].data.evs
    assert values == pytest.approx([-1, 1, 1.5], abs=tolerance)


def test_a_circuit_wider_than_the_device_is_refused():
    with pytest.raises(InputError, match="needs 6 qubits, but fake_manila has 5"):
        sampler("fake_manila").run([first_qubit_set(6).measure_all(inplace=False)])


@pytest.mark.parametrize("name", ["gpu", "fake_nowhere", "FakeProviderForBackendV2"])
def test_unknown_names_get_suggestions(name):
    with pytest.raises(InputError, match="fake_manila"):
        resolve_backend(name)


def test_a_missing_account_says_how_to_save_one(monkeypatch):
    from qiskit_ibm_runtime.accounts import AccountNotFoundError

    def no_account():
        raise AccountNotFoundError("no account")

    monkeypatch.setattr("qiskit_ibm_runtime.QiskitRuntimeService", no_account)
    with pytest.raises(InputError, match="save_account"):
        resolve_backend("ibm_fez")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "qiskit_ibm_runtime", None)
    with pytest.raises(InputError, match=r"qwright\[ibm\]"):
        resolve_backend("fake_oslo")
