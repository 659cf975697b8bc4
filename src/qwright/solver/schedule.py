"""Which group gets the next block, and when the search stops."""

from collections.abc import Iterator

from qwright.record.trace import StopReason
from qwright.solver.descent import Descent
from qwright.solver.options import SearchOptions
from qwright.solver.start import Group
from qwright.solver.subproblem import Subproblem

# A group is left after this many blocks without progress for each bit that could still change.
PATIENCE_PER_BIT, MIN_PATIENCE, MAX_PATIENCE = 4, 15, 200

_REASONS: list[StopReason] = ["presolve", "bound", "blocks", "deadline"]


def weakest(*reasons: StopReason) -> StopReason:
    """Of the reasons for which parts of a search stopped, the one that promises least."""
    return max(reasons, key=_REASONS.index)


class Schedule:
    """The subproblems of a search. Each is chosen from the state that is current then."""

    def __init__(self, groups: list[Group], options: SearchOptions, objective: float) -> None:
        """`objective` is the whole problem's, at the start."""
        self.stopped_by: StopReason = "presolve"
        self._groups, self._options = groups, options
        self._constant = objective - self._variable_part()
        self._size = sum(len(group.bits) for group in groups)
        self._count = 0

    def __iter__(self) -> Iterator[tuple[Group, Subproblem]]:
        return self._disjoint() if self._options.decompose == "disjoint" else self._iterative()

    def stop(self, reason: StopReason) -> None:
        self.stopped_by = weakest(self.stopped_by, reason)

    def _disjoint(self) -> Iterator[tuple[Group, Subproblem]]:
        options, (share, shares) = self._options, self._options.part
        # The largest first, in case the blocks run out.
        for group in reversed(self._groups):
            self.stop("blocks")
            left = group.descent.candidates(options.qubits)
            while left.any() and self._count < options.most_blocks:
                subproblem = group.descent.subproblem(options.qubits, left)
                left[subproblem.bits] = False
                if self._count % shares == share:
                    yield group, subproblem
                self._count += 1

    def _iterative(self) -> Iterator[tuple[Group, Subproblem]]:
        share, shares = self._options.part
        groups = self._groups[share::shares]
        bits_left = sum(len(group.bits) for group in groups)
        for group in groups:
            # Groups come smallest first, and pass on the blocks that they do not use.
            spare = self._options.most_blocks - self._count
            limit = self._count + min(spare, max(spare * len(group.bits) // bits_left, 1))
            bits_left -= len(group.bits)
            for subproblem in self._improve(group.descent, limit):
                yield group, subproblem
                self._count += 1

    def _improve(self, descent: Descent, limit: int) -> Iterator[Subproblem]:
        qubits, milestone, reached_at = self._options.qubits, descent.best.rank, 0
        while True:
            allowed_gap, candidates = self._allowed_gap(descent), descent.candidates(qubits)
            violation, objective = descent.best.rank
            if (violation, objective + allowed_gap / 2) < milestone:
                milestone, reached_at = (violation, objective), descent.blocks
            idle = descent.blocks - reached_at
            patience = min(max(PATIENCE_PER_BIT * candidates.sum(), MIN_PATIENCE), MAX_PATIENCE)
            # Within the tolerance, a few more blocks are still spent on the last of the gap.
            if self._count and descent.gap <= allowed_gap * (0.1 if idle < MIN_PATIENCE else 0.9):
                return self.stop("bound")
            if idle >= (MAX_PATIENCE if violation else patience) or self._count >= limit:
                return self.stop("bound" if descent.gap <= 0.9 * allowed_gap else "blocks")
            subproblem = descent.subproblem(qubits, candidates)
            descent.outstanding[subproblem.bits] = True
            yield subproblem

    def _allowed_gap(self, descent: Descent) -> float:
        """This group's share of the gap that the tolerance allows."""
        whole = self._options.tolerance * abs(self._constant + self._variable_part())
        return whole * descent.problem.size / self._size + 1000 * descent.noise

    def _variable_part(self) -> float:
        return sum(group.descent.best.objective for group in self._groups)
