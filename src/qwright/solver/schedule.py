"""Which group gets the next block, of which kind and width, and when the search stops."""

from collections.abc import Iterator

from qwright.record.trace import StopReason
from qwright.solver.descent import RETREAT_AFTER, Choices, Descent
from qwright.solver.group import Group
from qwright.solver.options import SearchOptions

# Flips have stalled after this many blocks without progress for each bit that could still change.
PATIENCE_PER_BIT, MIN_PATIENCE, MAX_PATIENCE = 4, 15, 200
# A hard group of n variables goes on for 2n² blocks without progress, but at most this many.
LONG_PATIENCE = 1600
# A gap to the relaxation of more than this share makes a large group hard.
WIDE_GAP = 0.02

_REASONS: list[StopReason] = ["presolve", "bound", "blocks", "deadline"]


def weakest(*reasons: StopReason) -> StopReason:
    """Of the reasons for which parts of a search stopped, the one that promises least."""
    return max(reasons, key=_REASONS.index)


class Schedule:
    """The blocks of a search. Each is chosen from the state that is current then."""

    def __init__(self, groups: list[Group], options: SearchOptions, objective: float) -> None:
        """`objective` is the whole problem's, at the start."""
        self.stopped_by: StopReason = "presolve"
        self._groups, self._options = groups, options
        self._constant = objective - self._variable_part()
        self._size = sum(len(group.variables) for group in groups)
        self._count = 0

    def __iter__(self) -> Iterator[tuple[Group, Choices]]:
        return self._disjoint() if self._options.decompose == "disjoint" else self._iterative()

    def stop(self, reason: StopReason) -> None:
        self.stopped_by = weakest(self.stopped_by, reason)

    def _disjoint(self) -> Iterator[tuple[Group, Choices]]:
        options, (share, shares) = self._options, self._options.part
        # The largest first, in case the blocks run out.
        for group in reversed(self._groups):
            self.stop("blocks")
            left = group.flips.candidates(options.qubits)
            while left.any() and self._count < options.most_blocks:
                block = group.flips.block(options.qubits, left)
                left[block.bits] = False
                if self._count % shares == share:
                    yield group, block
                self._count += 1

    def _iterative(self) -> Iterator[tuple[Group, Choices]]:
        share, shares = self._options.part
        groups = self._groups[share::shares]
        left = sum(len(group.variables) for group in groups)
        for group in groups:
            # Groups come smallest first, and pass on the blocks that they do not use.
            spare = self._options.most_blocks - self._count
            limit = self._count + min(spare, max(spare * len(group.variables) // left, 1))
            left -= len(group.variables)
            for block in self._improve(group, limit):
                group.descent.outstanding[block.bits] = True
                yield group, block
                self._count += 1

    def _improve(self, group: Group, limit: int) -> Iterator[Choices]:
        descent, milestone, reached_at = group.descent, group.descent.best.rank, 0
        by_moves = favours_moves = is_hard = group.needs_moves
        while True:
            allowed_gap, (violation, objective) = self._allowed_gap(descent), descent.best.rank
            if (violation, objective + allowed_gap / 2) < milestone:
                milestone, reached_at = (violation, objective), descent.blocks
            idle = descent.blocks - reached_at
            # Within the tolerance, a few more blocks are still spent on the last of the gap.
            if self._count and descent.gap <= allowed_gap * (0.1 if idle < MIN_PATIENCE else 0.9):
                return self.stop("bound")
            if not descent.idle:
                favours_moves = by_moves
            stalled = not is_hard and idle >= self._patience(group)
            if stalled and (group.is_entangled or self._has_wide_gap(group)):
                stalled, is_hard, favours_moves = False, True, True
                reached_at, idle = descent.blocks, 0
            width = self._width(group, idle) if is_hard else self._options.qubits
            if stalled or not width or self._count >= limit:
                return self.stop("bound" if descent.gap <= 0.9 * allowed_gap else "blocks")
            # The kind that set the last record has three excursions in four.
            by_moves = is_hard and favours_moves != (descent.idle // RETREAT_AFTER % 4 == 3)
            block = group.block(width, by_moves)
            if by_moves and len(block.bits) <= width // 3:
                # Few moves keep the rows, so the way on is through broken ones.
                favours_moves = False
            yield block

    def _patience(self, group: Group) -> int:
        if group.descent.best.rank[0]:
            return MAX_PATIENCE
        bits = int(group.flips.candidates(self._options.qubits).sum())
        return min(max(PATIENCE_PER_BIT * bits, MIN_PATIENCE), MAX_PATIENCE)

    def _has_wide_gap(self, group: Group) -> bool:
        whole = abs(self._constant + self._variable_part())
        is_large = group.relaxation is not None and self._patience(group) == MAX_PATIENCE
        return is_large and group.descent.gap > WIDE_GAP * whole

    def _width(self, group: Group, idle: int) -> int | None:
        """Once patience is spent, blocks grow until one would cost more than all before it."""
        options, descent, problem = self._options, group.descent, group.descent.problem
        patience = 2 * int((~problem.continuous).sum()) ** 2
        least = MAX_PATIENCE if descent.best.rank[0] else MAX_PATIENCE // 2
        idle -= min(max(patience, least), LONG_PATIENCE if group.is_entangled else MAX_PATIENCE)
        width, widest = options.qubits, min(options.max_qubits or 0, problem.size)
        while idle >= 0:
            narrower, width = width, min(width + 2, widest)
            cost = 2 ** (width - options.qubits)
            if width <= narrower or cost > descent.blocks:
                return None
            idle -= max(64 // cost, 1)
        return width

    def _allowed_gap(self, descent: Descent) -> float:
        """This group's share of the gap that the tolerance allows."""
        whole = self._options.tolerance * abs(self._constant + self._variable_part())
        return whole * descent.problem.size / self._size + 1000 * descent.noise

    def _variable_part(self) -> float:
        return sum(group.descent.best.objective for group in self._groups)
