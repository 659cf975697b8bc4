"""Two-qubit gates and depth of one QAOA layer on FakeFez, beside Qiskit's level 3.

python benchmarks/routing.py [--graphs N] [MODEL.lp ...]
"""

import argparse
import itertools
import time
from pathlib import Path

import networkx as nx
from qiskit import transpile

import qwright
from qwright.compiler.exports import pauli_terms
from qwright.device.backends import resolve_backend
from qwright.device.calibration import DEAD_ERROR, Device
from qwright.device.packing import Qaoa, pack
from qwright.device.routing import without_dead_couplings
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.verify.routing import check_routed


def costs(graphs, models, device):
    def unweighted(size, edges):
        return Ising((0.0,) * size, tuple((min(edge), max(edge), 1.0) for edge in edges))

    for size in 12, 24:
        yield f"Complete, {size}", unweighted(size, itertools.combinations(range(size), 2))
    for size, seed in itertools.product((40, 100), range(graphs)):
        edges = nx.random_regular_graph(3, size, seed).edges
        yield f"Cubic, {size}, seed {seed}", unweighted(size, edges)
    for path in models:
        qubo = qwright.compile_model(qwright.read_model(path))
        pairs = [qubits for pauli, qubits, _ in pauli_terms(qubo) if pauli == "ZZ"]
        cost = unweighted(qubo.num_bits, pairs)
        yield path.name, cost
        if len(kept := without_dead_couplings(cost, device)) < len(pairs):
            yield f"{path.name}, {len(kept)} of {len(pairs)} couplings", Ising(cost.fields, kept)


def size(circuit, device):
    """Gates, depth, and gates on dead couplers."""
    pairs = [
        tuple(sorted(circuit.find_bit(qubit).index for qubit in step.qubits))
        for step in circuit.data
        if step.name == "cz"
    ]
    dead = sum(device.couplers[pair] >= DEAD_ERROR for pair in pairs)
    return len(pairs), circuit.depth(lambda step: step.name == "cz"), dead


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--graphs", type=int, default=3, help="random graphs of each size")
    arguments = parser.parse_args()
    backend = resolve_backend("fake_fez")
    device = Device.of(backend)
    print("| Couplings | Level 3: CZ, depth, dead | Qwright | CZ ratio | Depth ratio | CPU s |")
    print("|---|---|---|---|---|---|")
    for name, cost in costs(arguments.graphs, arguments.models, device):
        block, began = Qaoa(cost, [0.3], [-0.4]), time.process_time()
        [packed] = pack([block], device)
        seconds = time.process_time() - began
        assert check_routed(packed.circuit, [block]).passed
        peer = transpile(qaoa_circuit(*block), backend, optimization_level=3, seed_transpiler=0)
        ours, theirs = size(packed.circuit, device), size(peer, device)
        ratios = f"{ours[0] / theirs[0]:.2f} | {ours[1] / theirs[1]:.2f}"
        print(f"| {name} | {theirs} | {ours} | {ratios} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
