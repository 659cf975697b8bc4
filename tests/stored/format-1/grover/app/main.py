"""Find a setting of six feature flags that obeys every rule, with Grover search."""

from qiskit import QuantumCircuit
from qwright import blocks


@blocks.step
def build_model(data):
    flags = ["search", "cache", "wishlist", "reviews", "guest", "export"]
    clauses = [
        ["~search", "cache"],  # search needs the cache
        ["search", "wishlist"],  # at least one of search and wishlist
        ["~wishlist", "~guest"],  # wishlist and guest never together
        ["~export", "~cache"],  # export and the cache never together
        ["~reviews", "guest"],  # guest is on whenever reviews is
        ["guest", "search"],  # if guest is off, search is on
    ]
    clauses += blocks.exactly(1, ["reviews", "export"])
    return blocks.Cnf(variables=flags, clauses=clauses)


@blocks.step
def build_circuit(cnf, iterations):
    """Write the Grover circuit; only the flags' qubits are diffused and measured."""
    inputs = range(len(cnf.variables))
    oracle, diffuser = blocks.phase_oracle(cnf), blocks.diffuser(len(inputs))
    circuit = QuantumCircuit(oracle.num_qubits, len(inputs))
    circuit.h(inputs)
    for _ in range(iterations):
        circuit.compose(oracle, inplace=True)
        circuit.compose(diffuser, inputs, inplace=True)
    circuit.measure(inputs, inputs)
    return circuit


@blocks.step
def sample_circuit(sampler, circuit):
    """Run the circuit and return the counts of the flag settings."""
    return sampler.run([circuit], shots=256).result()[0].data.c.get_counts()


@blocks.step
def test_outcomes(search, iterations, circuit, counts):
    """Test the samples against the clauses; the search keeps the commonest that satisfies them."""
    search.accept(iterations, circuit, counts)


@blocks.step
def decode_solution(cnf, outcome):
    """Give each flag's value and the number of broken clauses; the solution is None if not found."""
    setting = outcome.assignment
    broken = 0 if setting is None else len(cnf.broken_clauses(setting))
    return {"solution": setting, "objective": broken, "evidence": outcome}


def main(job):
    cnf = build_model(job.data())
    search, sampler = blocks.GroverSearch(cnf), job.sampler()
    for iterations in search:
        circuit = build_circuit(cnf, iterations)
        counts = sample_circuit(sampler, circuit)
        test_outcomes(search, iterations, circuit, counts)
    return decode_solution(cnf, search.outcome())


if __name__ == "__main__":
    blocks.run_application(main)
