"""Which group gets the next block, and when the search stops."""

from collections.abc import Iterator

from qwright.record.trace import StopReason
from qwright.solver.descent import Descent
from qwright.solver.options import SearchOptions
from qwright.solver.start import Group
from qwright.solver.window import Window

# A group is left after this many blocks without progress for each bit that could still change.
PATIENCE_PER_BIT, MIN_PATIENCE, MAX_PATIENCE = 4, 15, 200

_REASONS: list[StopReason] = ["presolve", "bound", "blocks", "deadline"]


def weakest(*reasons: StopReason) -> StopReason:
    """Of the reasons for which parts of a search stopped, the one that promises least."""
    return max(reasons, key=_REASONS.index)


class Schedule:
    """The windows of a search. Each is chosen only after the one before has been sampled."""

    def __init__(self, groups: list[Group], options: SearchOptions, objective: float) -> None:
        """`objective` is the whole program's, at the start."""
        self.stopped_by: StopReason = "presolve"
        self._groups, self._options = groups, options
        self._constant = objective - self._variable_part()
        self._num_bits = sum(len(group.bits) for group in groups)
        self._count = 0

    def __iter__(self) -> Iterator[tuple[Group, Window]]:
        return self._disjoint() if self._options.decompose == "disjoint" else self._iterative()

    def stop(self, reason: StopReason) -> None:
        self.stopped_by = weakest(self.stopped_by, reason)

    def _disjoint(self) -> Iterator[tuple[Group, Window]]:
        options, (share, shares) = self._options, self._options.part
        # The largest first, in case the blocks run out.
        for group in reversed(self._groups):
            self.stop("blocks")
            left = group.descent.candidates(options.qubits)
            while left.any() and self._count < options.max_blocks:
                window = group.descent.window(options.qubits, left)
                left[window.bits] = False
                if self._count % shares == share:
                    yield group, window
                self._count += 1

    def _iterative(self) -> Iterator[tuple[Group, Window]]:
        share, shares = self._options.part
        groups = self._groups[share::shares]
        bits_left = sum(len(group.bits) for group in groups)
        for group in groups:
            # Groups come smallest first, and pass on the blocks that they do not use.
            spare = self._options.max_blocks - self._count
            limit = self._count + min(spare, max(spare * len(group.bits) // bits_left, 1))
            bits_left -= len(group.bits)
            for window in self._improve(group.descent, limit):
                yield group, window
                self._count += 1

    def _improve(self, descent: Descent, limit: int) -> Iterator[Window]:
        qubits, milestone, idle = self._options.qubits, descent.best.rank, 0
        while True:
            allowance, candidates = self._allowance(descent), descent.candidates(qubits)
            violation, objective = descent.best.rank
            if (violation, objective + allowance / 2) < milestone:
                milestone, idle = (violation, objective), 0
            patience = min(max(PATIENCE_PER_BIT * candidates.sum(), MIN_PATIENCE), MAX_PATIENCE)
            # Within the tolerance, a few more blocks are still spent on the last of the gap.
            if self._count and descent.room <= allowance * (0.1 if idle < MIN_PATIENCE else 0.9):
                return self.stop("bound")
            if idle >= (MAX_PATIENCE if violation else patience) or self._count >= limit:
                return self.stop("bound" if descent.room <= 0.9 * allowance else "blocks")
            yield descent.window(qubits, candidates)
            idle += 1

    def _allowance(self, descent: Descent) -> float:
        """This group's share of the gap that the tolerance allows."""
        whole = self._options.tolerance * abs(self._constant + self._variable_part())
        return whole * descent.program.num_bits / self._num_bits + 1000 * descent.noise

    def _variable_part(self) -> float:
        return sum(group.descent.best.objective for group in self._groups)
