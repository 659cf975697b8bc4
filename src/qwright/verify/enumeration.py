"""The ground states of a small QUBO, from the energy of every state."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qwright.errors import InputError

MOST_BITS = 26
MOST_LISTED = 4096
# Energies are made in tables of 2**12 columns and 2**4 rows, which fit the processor's cache.
_COLUMN_BITS = 12
_TABLE_ROWS = 16


@dataclass(frozen=True)
class GroundStates:
    """The lowest energy, how many states have it, and the first MOST_LISTED of them as rows."""

    energy: float
    count: int
    states: NDArray[np.int64]


def rounding_error(matrix: Any, offset: float) -> float:
    """Return how far apart floating point can put two energies that should be equal."""
    entries = np.append(sparse.csr_array(matrix).data, offset)
    size = float(np.abs(entries).sum())
    is_exact = size < 2**53 and not (entries % 1).any()
    return 0.0 if is_exact else 4 * size * float(np.finfo(float).eps)


def ground_states(matrix: Any, offset: float) -> GroundStates:
    """Minimize `x @ matrix @ x + offset` over all states; ties are judged up to rounding."""
    size = matrix.shape[0] if sparse.issparse(matrix) else len(matrix)
    if size > MOST_BITS:
        raise InputError(f"{size} bits are too many to enumerate; the limit is {MOST_BITS}.")
    dense = matrix.toarray() if sparse.issparse(matrix) else np.reshape(matrix, (size, size))
    split = min(size, _COLUMN_BITS)
    rows, columns = _factors(dense.astype(float), offset, split)
    starts = range(0, len(rows), _TABLE_ROWS)
    lowest = np.array([(rows[start : start + _TABLE_ROWS] @ columns).min() for start in starts])
    ceiling = lowest.min() + rounding_error(dense, offset)
    count, listed = 0, list[int]()
    for start in np.array(starts)[lowest <= ceiling]:
        found = np.flatnonzero(rows[start : start + _TABLE_ROWS] @ columns <= ceiling)
        count += len(found)
        listed += ((start << split) + found[: MOST_LISTED - len(listed)]).tolist()
    return GroundStates(float(lowest.min()), count, _bits(np.array(listed), size))


def exactly_lowest(
    matrix: Any, offset: float, states: NDArray[np.int64]
) -> tuple[float, list[list[int]]]:
    """Return the least energy among these states, and those that have it, with no rounding."""
    entries = sparse.coo_array(matrix)
    values = np.array([Fraction(value) for value in entries.data.tolist()], object)
    energies = [sum(values[(bits[entries.row] & bits[entries.col]) > 0]) for bits in states]
    least = min(energies)
    lowest = [bits.tolist() for bits, e in zip(states, energies, strict=True) if e == least]
    return float(least + Fraction(offset)), lowest


def _factors(dense: Any, offset: float, split: int) -> tuple[Any, Any]:
    """Return two matrices whose product lists the energies: high bits by row, low by column."""
    low = _bits(np.arange(2**split), split)
    high = _bits(np.arange(2 ** (len(dense) - split)), len(dense) - split)
    low_energy = ((low @ dense[:split, :split]) * low).sum(axis=1)
    high_energy = ((high @ dense[split:, split:]) * high).sum(axis=1) + offset
    fields = high @ (dense[split:, :split] + dense[:split, split:].T)
    rows = np.column_stack([fields, high_energy, np.ones(len(high))])
    return rows, np.vstack([low.T, np.ones(len(low)), low_energy])


def _bits(numbers: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    return (numbers[:, None] >> np.arange(size)) & 1
