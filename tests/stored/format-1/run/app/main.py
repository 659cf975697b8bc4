"""Select tests with QAOA, one block of variables at a time.

    python main.py --data FILE... --json
"""

# Maximize the total rate.
# The total time is at most 100 s; the whole suite's is 247 s (4.1 min).
# The column 'time' is taken to be in seconds; if it is not, set --time-unit.

from qiskit import QuantumCircuit

from qwright import blocks
from qwright.model import Model, dot


@blocks.step
def load(job):
    return job.suite()


@blocks.step
def build_model(suite):
    """The requirement as a model, with one binary variable a test."""
    model = Model()
    run = model.binaries(suite.ids)  # 1 where the test runs
    rate = dot(suite.column('rate'), run)
    time = dot(suite.column('time'), run)

    model.maximize(rate)
    model.require(time <= 100, name='time <= 100 s')
    return model


@blocks.step
def build_circuit(cost, gammas, betas):
    """QAOA for one block: the uniform state, then alternating cost and mixer layers."""
    circuit = QuantumCircuit(cost.num_qubits)
    circuit.h(circuit.qubits)
    for gamma, beta in zip(gammas, betas):
        for qubit, field in enumerate(cost.fields):
            circuit.rz(2 * gamma * field, qubit)
        for first, second, coupling in cost.couplings:
            circuit.rzz(2 * gamma * coupling, first, second)
        circuit.rx(2 * beta, circuit.qubits)
    circuit.measure_all()
    return circuit


@blocks.step
def sample(sampler, circuit, shots):
    return sampler.run([circuit], shots=shots).result()[0].data.meas.get_counts()


@blocks.step
def decode(model, values):
    return [test for test, runs in zip(model.names, values) if runs]


def main(job):
    model = build_model(load(job))
    search, sampler = job.search(model), job.sampler()
    # A block is a few variables with the rest held at their current values. Its samples are
    # scored on the true objective and constraints, and the search moves only to a sample.
    for block in search:
        circuit = build_circuit(block.cost, *search.train(block))
        search.accept(block, circuit, sample(sampler, circuit, block.shots))
    best = search.outcome()
    return {"selected": decode(model, best.values), "objective": best.objective, "evidence": best}


if __name__ == "__main__":
    blocks.run_application(main)
