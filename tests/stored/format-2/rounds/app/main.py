"""Solve a model with QAOA, a block of variables at a time.

    python main.py --data FILE... --json
"""

# Maximize over 4 variables (tent, stove, lamp and water), subject to weight.

from qiskit import QuantumCircuit

from qwright import blocks


@blocks.step
def load(job):
    return job.model()


@blocks.step
def build_model(model):
    """The LP or JSON file already states the objective and the constraints."""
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
def sample(sampler, circuits, shots):
    """One job for all the circuits."""
    return [result.data.meas.get_counts() for result in sampler.run(circuits, shots=shots).result()]


@blocks.step
def decode(model, values):
    return dict(zip(model.names, values))


def main(job):
    model = build_model(load(job))
    search, sampler = job.search(model), job.sampler()
    # A block is a few variables with the rest held at their current values. Its samples are
    # scored on the true objective and constraints, and the search moves only to a sample.
    # A round is one block on a simulator, and many on a device, where each job waits in a queue.
    for batch in search.rounds():
        circuits = [build_circuit(block.cost, *search.train(block)) for block in batch]
        drawn = sample(sampler, circuits, batch[0].shots)
        for block, circuit, counts in zip(batch, circuits, drawn):
            search.accept(block, circuit, counts)
    best = search.outcome()
    return {"solution": decode(model, best.values), "objective": best.objective, "evidence": best}


if __name__ == "__main__":
    blocks.run_application(main)
