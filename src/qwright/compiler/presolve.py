"""Fixing the bits whose value is plain, so that at least one optimum remains."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices, distinct_rows, entries

MAX_ROUNDS = 30
# The most pairs of sets that one round compares.
MAX_COMPARISONS = 1_000_000


@dataclass(frozen=True)
class Presolve:
    """A smaller problem, and the way back from its bits to the original's."""

    problem: ArrayProblem
    # Bit i of the smaller problem is bit free[i]; the others have their value in `fixed`.
    free: Indices
    fixed: Flags

    @classmethod
    def identity(cls, problem: ArrayProblem) -> "Presolve":
        return cls(problem, np.arange(problem.size), np.zeros(problem.size, bool))

    @classmethod
    def apply(cls, problem: ArrayProblem) -> "Presolve":
        """Apply the rules until none fixes another bit."""
        result = cls.identity(problem)
        for _ in range(MAX_ROUNDS):
            problem = _without_implied_clauses(result.problem)
            zeros, ones = _forced(problem)
            if (zeros & ones).any():
                break
            useless, harmless = _one_sided(problem)
            zeros, ones = zeros | useless & ~ones, ones | harmless & ~useless & ~zeros
            if not (zeros | ones).any():
                zeros = _dominated(problem)
            if not (zeros | ones).any():
                return cls(problem, result.free, result.fixed)
            free = np.flatnonzero(~(zeros | ones))
            result = cls(problem.clamp(free, ones), result.free[free], result.invert(ones))
        return result

    def invert(self, bits: Flags) -> Flags:
        full = self.fixed.copy()
        full[self.free] = bits
        return full


def _forced(problem: ArrayProblem) -> tuple[Flags, Flags]:
    """The bits that some row needs at 0, and those that one needs at 1."""
    least, most = problem.row_ranges()
    rows, bits, values = entries(problem.rows, np.arange(len(least)))
    too_high = np.abs(values) > (problem.upper - least + problem.tolerances)[rows]
    too_low = np.abs(values) > (most - problem.lower + problem.tolerances)[rows]
    zeros, ones = np.zeros((2, problem.size), bool)
    zeros[bits[np.where(values > 0, too_high, too_low)]] = True
    ones[bits[np.where(values > 0, too_low, too_high)]] = True
    return zeros, ones


def _one_sided(problem: ArrayProblem) -> tuple[Flags, Flags]:
    """The bits that setting never helps, and those that it never harms."""
    least, most = _cost_range(problem)
    helps, harms = problem.row_effects(problem.rows)
    item_helps, item_harms = problem.row_effects(sparse.csr_array(problem.item_rows))
    helps |= problem.bit_items @ item_helps > 0
    harms |= problem.bit_items @ item_harms > 0
    return (least >= 0) & ~helps, (most <= 0) & ~harms


def _cost_range(problem: ArrayProblem) -> tuple[Floats, Floats]:
    """Bounds on what setting each bit adds to the objective, whatever the others are."""
    least = problem.linear + problem.pairs.minimum(0).sum(axis=1)
    most = problem.linear + problem.pairs.maximum(0).sum(axis=1)
    least += problem.bit_items @ np.minimum(problem.item_costs, 0)
    most += problem.bit_items @ np.maximum(problem.item_costs, 0)
    squares = problem.squares
    rows, bits, values = entries(squares.matrix, np.arange(len(squares.weights)))
    changes = []
    for clip in (np.minimum, np.maximum):
        extreme = squares.offsets + np.bincount(rows, clip(values, 0), len(squares.weights))
        others = extreme[rows] - clip(values, 0)
        changes.append(squares.weights[rows] * values * (2 * others + values))
    least += np.bincount(bits, np.minimum(*changes), problem.size)
    most += np.bincount(bits, np.maximum(*changes), problem.size)
    return least, most


def _without_implied_clauses(problem: ArrayProblem) -> ArrayProblem:
    """A clause holds whenever one over fewer of its bits does."""
    clauses = np.flatnonzero(problem.clauses)
    keep = np.ones(len(problem.lower), bool)
    keep[clauses] = False
    clauses = clauses[distinct_rows(problem.rows[clauses])[0]]
    keep[clauses] = True
    keep[clauses[_subsets(problem.rows[clauses])[1]]] = False
    return problem.with_rows(keep)


def _dominated(problem: ArrayProblem) -> Flags:
    """The bits that only cover things, all of which a bit that is no dearer covers too."""
    dominated = np.zeros(problem.size, bool)
    clauses = problem.clauses
    limits = problem.with_rows(~clauses)
    _, item_harms = problem.row_effects(sparse.csr_array(problem.item_rows))
    if item_harms.any() or (problem.item_costs > 0).any():
        return dominated
    plain = np.diff(problem.pairs.indptr) + np.diff(problem.square_columns.indptr) == 0
    plain &= (problem.linear >= 0) & ~limits.row_effects(limits.rows)[0]
    bits = np.flatnonzero(plain)
    sets = sparse.vstack([problem.items, problem.rows[clauses]]).T.tocsr()[bits]
    uses = sparse.hstack([problem.linear[:, None], abs(limits.columns)], format="csr")[bits]
    small, large = _subsets(sets)
    extra = uses[large] - uses[small]
    sizes = np.diff(sets.indptr)
    # Of two equal bits, the first stays.
    better = (sizes[large] > sizes[small]) | ((extra < 0).sum(axis=1) > 0) | (large < small)
    dominated[bits[small[better & ((extra > 0).sum(axis=1) == 0)]]] = True
    return dominated


def _subsets(sets: sparse.csr_array) -> tuple[Indices, Indices]:
    """Pairs of different rows, the first within the second; not all, where there are very many."""
    holders = sets.T.tocsr()
    rarity = np.diff(holders.indptr)
    filled = np.flatnonzero(np.diff(sets.indptr))
    # A superset must hold a set's rarest member, which leaves few to compare.
    keys = rarity[sets.indices].astype(np.int64) * sets.shape[1] + sets.indices
    rarest = np.minimum.reduceat(keys, sets.indptr[filled]) % max(sets.shape[1], 1)
    order = np.argsort(rarity[rarest], kind="stable")
    order = order[np.cumsum(rarity[rarest[order]]) <= MAX_COMPARISONS]
    places, large, _ = entries(holders, rarest[order])
    small = filled[order][places]
    # Each set folded into 1,024 bits: most pairs fail this test already.
    folded = np.zeros((sets.shape[0], 1024), bool)
    folded[np.repeat(np.arange(sets.shape[0]), np.diff(sets.indptr)), sets.indices % 1024] = True
    small, large = small[small != large], large[small != large]
    for word in np.packbits(folded, axis=1).view(np.uint64).T:
        possible = word[small] & ~word[large] == 0
        small, large = small[possible], large[possible]
    if sets.shape[1] <= 1024:
        return small, large
    affordable = np.cumsum(np.diff(sets.indptr)[large]) <= 10 * MAX_COMPARISONS
    small, large = small[affordable], large[affordable]
    within = (sets[small] * sets[large]).sum(axis=1) == np.diff(sets.indptr)[small]
    return small[within], large[within]
