"""What is kept as tests are added greedily, the best for its cost first."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Values = NDArray[np.float64]


def summed_curve(costs: Values, gains: Values) -> tuple[Values, Values]:
    """Running totals of cost and gain. No selection beats a point on both."""
    useful = np.flatnonzero(gains > 0)
    order = useful[np.argsort(costs[useful] / gains[useful], kind="stable")]
    return _running(costs[order]), _running(gains[order])


def covered_curve(costs: Values, matrix: csr_array) -> tuple[Values, Values]:
    """Running totals of cost and of items covered. An optimal selection may lie above them."""
    added = greedy_cover(np.maximum(costs, 1e-12), matrix)
    return _running(costs[list(added)]), _running(np.fromiter(added.values(), float))


def greedy_cover(costs: Values, matrix: csr_array) -> dict[int, int]:
    """The row that adds most for its cost, again and again, each with how many items it adds."""
    by_item = matrix.tocsc()
    gains = np.diff(matrix.indptr).astype(float)
    covered = np.zeros(matrix.shape[1], bool)
    added = {}
    while gains[best := int(np.argmax(gains / costs))] > 0:
        items = matrix.indices[matrix.indptr[best] : matrix.indptr[best + 1]]
        new = items[~covered[items]]
        covered[new] = True
        added[best] = len(new)
        for item in new.tolist():
            gains[by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]] -= 1
    return added


def _running(values: Values) -> Values:
    return np.concatenate([[0.0], np.cumsum(values)])
