"""A VQE and a Grover search, as an application would write them."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import real_amplitudes

from qwright.blocks.primitives import ProxyEstimator, ProxySampler
from qwright.model.cnf import Cnf, exactly
from qwright.model.hamiltonian import PauliSum, transverse_field_ising
from qwright.solver.grover import GroverSearch, diffuser, phase_oracle
from qwright.solver.runner import CircuitRunner
from qwright.solver.vqe import minimize_energy

# The bundled examples.
RING = transverse_field_ising(4, 1, 0.8, [(0, 1), (1, 2), (2, 3), (3, 0)])
RING += PauliSum.from_terms(4, [("Z", [0], 0.3)])
FLAGS = Cnf(
    variables=["search", "cache", "wishlist", "reviews", "guest", "export"],
    clauses=[
        ["~search", "cache"],
        ["search", "wishlist"],
        ["~wishlist", "~guest"],
        *exactly(1, ["reviews", "export"]),
        ["~export", "~cache"],
        ["~reviews", "guest"],
        ["guest", "search"],
    ],
)
FLAGS_SOLUTION = {"search": 1, "cache": 1, "wishlist": 0, "reviews": 1, "guest": 1, "export": 0}


def run_vqe(hamiltonian, layers=3, runner=None, **options):
    runner = runner or CircuitRunner()
    ansatz = real_amplitudes(hamiltonian.num_qubits, reps=layers)
    return minimize_energy(
        ansatz, hamiltonian, ProxyEstimator(runner.serve, bool(runner.device)), **options
    )


def grover_circuit(cnf, iterations):
    inputs, oracle = range(len(cnf.variables)), phase_oracle(cnf)
    circuit = QuantumCircuit(oracle.num_qubits, len(inputs))
    circuit.h(inputs)
    for _ in range(iterations):
        circuit.compose(oracle, inplace=True)
        circuit.compose(diffuser(len(inputs)), inputs, inplace=True)
    circuit.measure(inputs, inputs)
    return circuit


def run_grover(cnf, build=grover_circuit, schedule=None, runner=None):
    search, backend = GroverSearch(cnf), ProxySampler((runner or CircuitRunner()).serve, 0)
    for iterations in schedule or search:
        circuit = build(cnf, iterations)
        counts = backend.run([circuit], shots=256).result()[0].data.c.get_counts()
        search.accept(iterations, circuit, counts)
    return search.outcome()
