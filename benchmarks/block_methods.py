"""Variants of QAOA on the same blocks: the chance that one shot draws a block's best state.

    python benchmarks/block_methods.py DATA [--blocks 10]

DATA holds requirements/reference.json and suites/. Blocks are spread over a cold search of each
requirement, less those whose current state is already the best. The variants train from a ramp
with as many gradients as they want, up to 40; the product takes about 4.

    product    the search's own training: the mean cost, from the angles of the block before
    mean       the mean cost
    cvar       the mean of the best tenth of the distribution
    warm       each qubit starts at its current value with chance 0.75, and mixes about that state
    weight     an XY ring mixer on the states with as many ones as the current one
"""

import argparse
import math
import statistics
from pathlib import Path

import numpy as np
from controls import counts_of, qaoa
from scipy.optimize import minimize

from qwright.bench.requirements import read_benchmarks
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.search import Search, SearchOptions
from qwright.solver.training import ramp
from qwright.suites.model import build_model

LAYERS, MAX_GRADIENTS, TAIL, LOYALTY = 3, 40, 0.1, 0.75


def sample_blocks(model, count):
    """Each as (its cost, its current state, which states are best, the product's chances)."""
    search = Search(model, SearchOptions(start="cold", max_blocks=100, seconds=math.inf))
    random, blocks = np.random.default_rng(0), []
    for block in search:
        pending, diagonal = search._pending[block.number], block.cost.diagonal
        merits = pending.choices.merits(np.arange(len(diagonal)))
        best = merits <= merits.min() + pending.group.descent.noise
        counts = counts_of(qaoa(search, block, random), block)
        if not best[pending.choices.current]:
            chances = qaoa_probabilities(diagonal, *pending.angles)
            blocks.append((diagonal, pending.choices.current, best, chances))
        search.accept(block, None, counts)
    return blocks[:: math.ceil(len(blocks) / count) or 1]


def evolve(state, diagonal, mix, gammas, betas):
    for gamma, beta in zip(gammas, betas, strict=True):
        state = mix(state * np.exp(-1j * gamma * diagonal), beta)
    return np.abs(state) ** 2


def trained(chances_at, loss):
    def loss_at(angles):
        return loss(chances_at(*angles.reshape(2, -1)))

    options = {"maxfun": MAX_GRADIENTS * (2 * LAYERS + 1), "ftol": 1e-4}
    found = minimize(loss_at, np.concatenate(ramp(LAYERS)), method="L-BFGS-B", options=options)
    return chances_at(*found.x.reshape(2, -1))


def mean(diagonal, current):
    return trained(lambda *angles: qaoa_probabilities(diagonal, *angles), diagonal.dot)


def cvar(diagonal, current):
    order = np.argsort(diagonal)

    def tail_mean(chances):
        within = np.diff(np.minimum(np.cumsum(chances[order]), TAIL), prepend=0)
        return within @ diagonal[order] / TAIL

    return trained(lambda *angles: qaoa_probabilities(diagonal, *angles), tail_mean)


def warm(diagonal, current):
    qubits, states = len(diagonal).bit_length() - 1, np.arange(len(diagonal))
    flips = np.bitwise_count(states ^ current).astype(int)
    start = np.sqrt(LOYALTY ** (qubits - flips) * (1 - LOYALTY) ** flips)
    along, across = 2 * LOYALTY - 1, 2 * math.sqrt(LOYALTY * (1 - LOYALTY))
    signs = [np.where((states ^ current) >> qubit & 1, -along, along) for qubit in range(qubits)]

    def mix(state, beta):
        for qubit, sign in enumerate(signs):
            turned = sign * state + across * state[states ^ 1 << qubit]
            state = math.cos(beta) * state - 1j * math.sin(beta) * turned
        return state

    return trained(lambda *angles: evolve(start, diagonal, mix, *angles), diagonal.dot)


def weight(diagonal, current):
    qubits, states = len(diagonal).bit_length() - 1, np.arange(len(diagonal))
    allowed = np.bitwise_count(states) == current.bit_count()
    masks = [1 << qubit | 1 << (qubit + 1) % qubits for qubit in range(qubits)]
    pairs = [(mask, np.flatnonzero(np.bitwise_count(states & mask) == 1)) for mask in masks]

    def mix(state, beta):
        for mask, unlike in pairs:
            swapped = state[unlike ^ mask]
            state[unlike] = math.cos(beta) * state[unlike] - 1j * math.sin(beta) * swapped
        return state

    start = allowed / math.sqrt(allowed.sum())
    return trained(lambda *angles: evolve(start, diagonal, mix, *angles), diagonal.dot)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--blocks", type=int, default=10, help="from each requirement")
    given = parser.parse_args()
    blocks = [
        block
        for benchmark in read_benchmarks(given.data).values()
        for block in sample_blocks(
            build_model(benchmark.entry.meaning, benchmark.suite), given.blocks
        )
    ]
    found = {"product": [chances[best].sum() for *_, best, chances in blocks]}
    for method in (mean, cvar, warm, weight):
        found[method.__name__] = [
            method(diagonal, current)[best].sum() for diagonal, current, best, _ in blocks
        ]
    shots = SearchOptions().shots
    print(f"{len(blocks)} blocks: median chance a shot; mean chance in 16 and in {shots} shots")
    for name, chances in found.items():
        hits = (np.mean(1 - (1 - np.array(chances)) ** count) for count in (16, shots))
        print(f"{name:8} {statistics.median(chances):7.2%}", *(f"{hit:7.1%}" for hit in hits))


if __name__ == "__main__":
    main()
