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
    by_item = matrix.tocsc()
    gains = np.diff(matrix.indptr).astype(float)
    worth = 1 / np.maximum(costs, 1e-12)
    covered = np.zeros(matrix.shape[1], bool)
    order, gained = [], []
    while gains[best := int(np.argmax(gains * worth))] > 0:
        items = matrix.indices[matrix.indptr[best] : matrix.indptr[best + 1]]
        new = items[~covered[items]]
        covered[new] = True
        order.append(best)
        gained.append(len(new))
        for item in new.tolist():
            gains[by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]] -= 1
    return _running(costs[order]), _running(np.array(gained, float))


def _running(values: Values) -> Values:
    return np.concatenate([[0.0], np.cumsum(values)])
