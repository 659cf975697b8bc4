"""What a plain matrix shows of a model's structure: defined variables, products, permutations."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qwright.compiler.arrays import ArrayProblem, Flags, Indices


def product_factors(problem: ArrayProblem) -> Indices:
    """For each variable, the two whose product it is, or -1 twice.

    Beside the problem's own products, these are the bits that a penalty holds to one.
    """
    factors = np.full((problem.size, 2), -1)
    factors[problem.products[:, 0]] = problem.products[:, 1:]
    alone = np.diff(problem.columns.indptr) + np.diff(problem.square_columns.indptr) == 0
    pairs, is_factor = problem.pairs, np.isin(np.arange(problem.size), factors)
    for bit in np.flatnonzero(problem.binary & alone & (problem.linear > 0) & (factors[:, 0] < 0)):
        span = slice(pairs.indptr[bit], pairs.indptr[bit + 1])
        order = np.argsort(pairs.data[span])
        others, weights = pairs.indices[span][order], pairs.data[span][order]
        if len(others) < 2 or is_factor[bit] or not problem.binary[others].all():
            continue
        with_both = weights[:2].sum() + np.maximum(weights[2:], 0).sum()
        with_one = weights[0] + np.minimum(weights[2:], 0).sum()
        if with_both < -problem.linear[bit] < with_one and (factors[others[:2]] < 0).all():
            factors[bit], is_factor[others[:2]] = others[:2], True
    return factors


def defined_variables(problem: ArrayProblem, factors: Indices) -> Flags:
    """The variables whose best value follows from the others, one at a time.

    Such is a slack in one equality, a maximum or an indicator that the objective presses against
    its rows, or a bit that short rows tie to two others. No two of them share a row.
    """
    columns, pattern = problem.columns, abs(problem.columns.sign())
    in_equality = (pattern @ (problem.lower == problem.upper) == 1) & ~problem.binary
    rises_help, rises_harm = problem.row_effects(problem.rows)
    pressed = np.where(problem.linear > 0, rises_help & ~rises_harm, rises_harm & ~rises_help)
    short = (np.diff(problem.rows.indptr) <= 3) & (~problem.binary @ pattern == 0)
    neighbours = np.diff((pattern[:, short] @ pattern[:, short].T).indptr) - 1
    tied = problem.binary & (neighbours == 2) & (pattern @ ~short == 0)
    coupled = np.diff(problem.pairs.indptr) > (problem.pairs.diagonal() != 0)
    wanted = (in_equality | tied | pressed & (problem.linear != 0)) & (problem.low < problem.high)
    wanted &= ~np.isin(np.arange(problem.size), factors) & (factors[:, 0] < 0) & ~coupled
    crowded = (wanted | problem.continuous) @ pattern > 1
    defined: Flags = wanted & (abs(columns) @ crowded == 0)
    return defined


def spelled_slacks(problem: ArrayProblem, taken: Flags) -> list[Indices]:
    """The bits, largest first, of each slack in an equality that was written in bits.

    They are in no other row, cost in proportion to their weights, and reach every multiple of the
    smallest weight up to their sum. Their row holds no variable that is `taken`.
    """
    others = np.diff(problem.pairs.indptr) + np.diff(problem.square_columns.indptr)
    lone = problem.binary & (np.diff(problem.columns.indptr) == 1) & (others == 0)
    lone &= (problem.low < problem.high) & ~np.isin(np.arange(problem.size), problem.products)
    rows, pattern, slacks = problem.rows, abs(problem.rows.sign()), []
    fits = (problem.lower == problem.upper) & (pattern @ lone > 1) & (pattern @ taken == 0)
    for row in np.flatnonzero(fits & (pattern @ ~lone > 0)):
        span = slice(rows.indptr[row], rows.indptr[row + 1])
        bits, weights = (part[span][lone[rows.indices[span]]] for part in (rows.indices, rows.data))
        order = np.argsort(np.abs(weights))
        units, prices = weights[order] / weights[order[0]], problem.linear[bits] / weights
        has_no_hole = (units > 0) & (units % 1 == 0) & (2 * units <= np.cumsum(units) + 1)
        if has_no_hole.all() and np.allclose(prices, prices[0], rtol=1e-9, atol=0):
            slacks.append(bits[order[::-1]].astype(np.intp))
    return slacks


def permutations(problem: ArrayProblem) -> list[Indices]:
    """Each square of bits that has a one-hot row along every line and every column."""
    rows, lengths = problem.rows, np.diff(problem.rows.indptr)
    of_bits = (rows == 1).astype(float) @ problem.binary == lengths
    one_hot = rows[of_bits & (problem.lower == 1) & (problem.upper == 1) & (lengths > 3)]
    # Where two one-hot rows share just one bit, this holds its number, from 1.
    crossings = sparse.csr_array(one_hot * np.arange(1, problem.size + 1)) @ one_hot.T
    labels = connected_components(crossings, directed=False)[1]
    squares = []
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        side = np.diff(one_hot.indptr)[members]
        if len(members) == 2 * side.min() == 2 * side.max():
            crosses_first = crossings[members[:1]][:, members].toarray()[0] > 0
            crosses_first[0] = False
            square = crossings[members[~crosses_first]][:, members[crosses_first]].toarray() - 1
            if np.array_equal(np.sort(square, axis=None), np.unique(one_hot[members].indices)):
                squares.append(square.astype(np.intp))
    return squares
