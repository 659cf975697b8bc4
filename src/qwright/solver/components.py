"""Splitting a problem into groups of bits that do not affect each other."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qwright.compiler.arrays import ArrayProblem, Indices

# Every group has a fixed cost, so very many small components share groups.
MAX_GROUPS = 50


def components(problem: ArrayProblem) -> list[Indices]:
    """The sets of bits that no term or constraint joins, smallest first."""
    size, count = problem.size, len(problem.item_rows)
    if not size:
        return []
    through_items = sparse.csr_array(np.abs(problem.item_rows) @ problem.items)
    limits = [abs(problem.rows[:count]) + through_items, problem.rows[count:]]
    links = sparse.vstack([*limits, problem.squares.matrix, problem.items], format="csr")
    graph = sparse.vstack([problem.pairs, links], format="csr")
    graph.resize(graph.shape[0], graph.shape[0])
    labels = connected_components(graph, directed=False)[1][:size]
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1), key=len)


def grouped(parts: list[Indices], qubits: int) -> list[Indices]:
    """Let small components share a block."""
    capacity = max(qubits, sum(map(len, parts)) // MAX_GROUPS)
    groups: list[list[Indices]] = []
    used = capacity
    for part in parts:
        if used + len(part) > capacity:
            groups.append([])
            used = 0
        groups[-1].append(part)
        used += len(part)
    return [np.sort(np.concatenate(group)) for group in groups]
