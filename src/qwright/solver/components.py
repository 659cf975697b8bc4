"""Splitting a program into groups of bits that do not affect each other."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qwright.compiler.program import Indices, Program

# Every group has a fixed cost, so very many small components share groups.
MAX_GROUPS = 50


def components(program: Program) -> list[Indices]:
    """The sets of bits that no term or constraint joins, smallest first."""
    size, count = program.num_bits, len(program.item_rows)
    if not size:
        return []
    through_items = sparse.csr_array(np.abs(program.item_rows) @ program.items)
    limits = [abs(program.rows[:count]) + through_items, program.rows[count:]]
    links = sparse.vstack([*limits, program.squares.matrix, program.items], format="csr")
    graph = sparse.vstack([program.pairs, links], format="csr")
    graph.resize(graph.shape[0], graph.shape[0])
    labels = connected_components(graph, directed=False)[1][:size]
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1), key=len)


def grouped(parts: list[Indices], qubits: int) -> list[Indices]:
    """Let small components share a block."""
    room = max(qubits, sum(map(len, parts)) // MAX_GROUPS)
    groups: list[list[Indices]] = []
    used = room
    for part in parts:
        if used + len(part) > room:
            groups.append([])
            used = 0
        groups[-1].append(part)
        used += len(part)
    return [np.sort(np.concatenate(group)) for group in groups]
