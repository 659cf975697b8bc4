"""One QAOA energy (dense couplings, three layers, double precision) beside other simulators.

Every simulator runs in a process of its own with the same number of threads, must agree with the
kernel to 1e-10, and is given its circuit and the cost's diagonal ready-made. Aer runs with and
without gate fusion, and the faster counts. The other peers need an environment of their own, and
QOKit's C simulator must be built by hand, as its wheel leaves out the headers and the Makefile:

    uv venv peers && uv pip install -p peers qulacs qokit
    (cd peers/lib/*/site-packages/qokit/fur/c/csim && touch diagonal.h fur.h qaoa_fur.h &&
     cat src/*.c | gcc -xc - -I. -O3 -march=native -fopenmp -shared -fPIC -lm -o libcsim.so)
    python benchmarks/kernel.py --peers peers/bin/python
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

GAMMAS, BETAS = [0.8, 1.4, 1.9], [-0.8, -0.55, -0.3]


def kernel(fields, couplings, diagonal):
    from qwright.solver.kernel import compile_loops, qaoa_energy

    compile_loops()
    return lambda: qaoa_energy(diagonal, GAMMAS, BETAS)


def gradient(fields, couplings, diagonal):
    from qwright.solver.kernel import compile_loops, qaoa_gradient

    compile_loops()
    return lambda: qaoa_gradient(diagonal, GAMMAS, BETAS)[0]


def aer(fields, couplings, diagonal, fusion=True):
    from qiskit_aer import AerSimulator

    from qwright.solver.circuit import qaoa_circuit
    from qwright.solver.ising import Ising

    circuit = qaoa_circuit(Ising(fields, couplings), GAMMAS, BETAS)
    circuit.remove_final_measurements()
    circuit.save_probabilities()
    backend = AerSimulator(method="statevector", precision="double", fusion_enable=fusion)
    return lambda: backend.run(circuit, shots=1).result().data()["probabilities"] @ diagonal


def aer_unfused(fields, couplings, diagonal):
    return aer(fields, couplings, diagonal, fusion=False)


def qulacs(fields, couplings, diagonal):
    """With the whole cost layer as one diagonal gate, whose phases are part of the work."""
    from qulacs import QuantumState, gate

    qubits = list(range(len(fields)))

    def energy():
        state = QuantumState(len(qubits))
        for qubit in qubits:
            gate.H(qubit).update_quantum_state(state)
        for gamma, beta in zip(GAMMAS, BETAS, strict=True):
            gate.DiagonalMatrix(qubits, np.exp(-1j * gamma * diagonal)).update_quantum_state(state)
            for qubit in qubits:
                gate.RotX(qubit, 2 * beta).update_quantum_state(state)
        return np.abs(state.get_vector()) ** 2 @ diagonal

    return energy


def qokit(fields, couplings, diagonal):
    from qokit.fur import QAOAFURXSimulatorC

    simulator = QAOAFURXSimulatorC(len(fields), costs=diagonal)
    # Its first expectation compiles.
    simulator.get_expectation(simulator.simulate_qaoa([0.0], [0.0]))
    # QOKit's γ is twice ours.
    gammas = [2 * gamma for gamma in GAMMAS]
    return lambda: simulator.get_expectation(simulator.simulate_qaoa(gammas, BETAS))


SIMULATORS = {f.__name__: f for f in (kernel, gradient, aer, aer_unfused, qulacs, qokit)}


def best_time(function, budget=1.0):
    """The value, and the least time of as many calls as fit the budget; three unless it is slow."""
    times = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5 * budget):
        began = time.perf_counter()
        value = function()
        times.append(time.perf_counter() - began)
    return value, min(times)


def time_in_this_process(name, folder):
    fields, couplings = json.loads((folder / "cost.json").read_text())
    energy = SIMULATORS[name](fields, couplings, np.load(folder / "diagonal.npy"))
    value, seconds = best_time(energy)
    print(json.dumps([float(value), seconds]))


def time_all(qubits, threads, pythons):
    from qwright.solver.ising import Ising

    random = np.random.default_rng(qubits)
    cost = Ising.from_qubo(random.normal(size=qubits), random.normal(size=(qubits, qubits)))
    cost = cost.normalized()
    limits = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), str(threads))
    environment = os.environ | limits | {"OPENBLAS_NUM_THREADS": "1"}
    energies, seconds = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cost.json").write_text(json.dumps([cost.fields, cost.couplings]))
        np.save(Path(folder, "diagonal.npy"), cost.diagonal)
        for name, python in pythons.items():
            command = [python, "-P", __file__, "--only", name, folder]
            printed = subprocess.check_output(command, env=environment)
            energies[name], seconds[name] = json.loads(printed.splitlines()[-1])
            if abs(energies[name] - energies["kernel"]) > 1e-10:
                sys.exit(f"The energies differ: {energies}")
    seconds["aer"] = min(seconds["aer"], seconds.pop("aer_unfused"))
    return seconds


def memory_pass(qubits):
    """Seconds for one thread to read and write an array the size of the state."""
    state = np.ones(2 * 2**qubits)
    return best_time(lambda: np.negative(state, out=state), budget=0.2)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--qubits", type=int, nargs="+", default=[12, 16, 20, 24])
    parser.add_argument("--threads", type=int, nargs="+", default=[1])
    parser.add_argument("--peers", help="a Python that has qulacs and qokit")
    parser.add_argument("--only", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only:
        time_in_this_process(options.only[0], Path(options.only[1]))
        return
    peers = ["qulacs", "qokit"] if options.peers else []
    pythons = dict.fromkeys(["kernel", "gradient", "aer", "aer_unfused"], sys.executable)
    pythons |= dict.fromkeys(peers, options.peers)
    ratios = ["gradient", "aer", *peers]
    columns = ["qubits", "threads", "kernel (ms)", *(f"{name} / kernel" for name in ratios)]
    columns += ["memory (GB/s)", "a layer / a pass over memory"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for qubits in options.qubits:
        one_pass = memory_pass(qubits)
        for threads in options.threads:
            seconds = time_all(qubits, threads, pythons)
            ours = seconds["kernel"]
            row = [qubits, threads, f"{1000 * ours:.3g}"]
            row += [f"{seconds[name] / ours:.1f}" for name in ratios]
            row += [f"{32 * 2**qubits / one_pass / 1e9:.0f}", f"{ours / len(BETAS) / one_pass:.1f}"]
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
