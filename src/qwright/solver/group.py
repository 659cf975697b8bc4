"""Variables that no others affect, and the kinds of block that suit them."""

from functools import cached_property

from qwright.compiler.arrays import Indices
from qwright.solver.descent import Choices, Descent
from qwright.solver.flips import FlipNeighbourhood
from qwright.solver.moves import MoveNeighbourhood
from qwright.solver.options import MoveKind, SearchOptions
from qwright.solver.relaxation import Relaxation
from qwright.solver.structure import permutations

# Flips alone serve well under this many limits, beside any number of clauses.
FEW_LIMITS = 4


class Group:
    """The descent's variable i is the whole problem's `variables[i]`."""

    def __init__(
        self,
        variables: Indices,
        descent: Descent,
        options: SearchOptions,
        deadline: float,
        relaxation: Relaxation | None = None,
    ) -> None:
        self.variables, self.descent, self.relaxation = variables, descent, relaxation
        self.flips, self._options = FlipNeighbourhood(descent, relaxation), options
        self._deadline = deadline
        self.used_kinds: set[MoveKind] = set()

    @property
    def needs_moves(self) -> bool:
        """Whether flips are no way to begin."""
        problem = self.descent.problem
        if self._kinds == {"flip"}:
            return False
        return "flip" not in self._kinds or int((problem.lower == problem.upper).sum()) > 1

    @cached_property
    def is_entangled(self) -> bool:
        """Whether flips can stall far from an optimum: on couplings, equations or many limits."""
        problem = self.descent.problem
        if not problem.is_binary:
            return True
        weighted = (problem.rows != problem.rows.sign()).sum(axis=1) > 0
        has_equation = (weighted & (problem.lower == problem.upper)).any()
        return bool(problem.pairs.nnz or has_equation or (~problem.clauses).sum() > FEW_LIMITS)

    def block(self, size: int, by_moves: bool) -> Choices:
        """A block of the wanted kind, where there is a choice."""
        wants_moves = self._kinds != {"flip"} and (by_moves or "flip" not in self._kinds)
        if wants_moves and self._moves.movable.size:
            self.used_kinds |= self._kinds - {"flip"}
            return self._moves.block(size, may_kick=self._options.round_blocks == 1)
        self.used_kinds.add("flip")
        return self.flips.block(size, self.flips.candidates(size))

    @cached_property
    def _moves(self) -> MoveNeighbourhood:
        return MoveNeighbourhood(self.descent, self._kinds, self._deadline)

    @cached_property
    def _kinds(self) -> set[MoveKind]:
        """Those that were asked for and apply, or else all that apply."""
        problem, options = self.descent.problem, self._options
        if problem.items.nnz:
            return {"flip"}
        has_rows = problem.rows.nnz > 0
        applies: dict[MoveKind, bool] = {
            "flip": problem.is_binary,
            "chain": has_rows or problem.pairs.nnz > 0 or not problem.is_binary,
            "reverse": bool(permutations(problem)),
            "dive": (has_rows and problem.is_linear) or bool(problem.continuous.any()),
        }
        kinds = {kind for kind in applies if applies[kind]}
        # A dive rounds the relaxation, which a cold start is meant to do without.
        spared = {"dive"} if options.start == "cold" and not problem.continuous.any() else set()
        return kinds.intersection(options.moves) or kinds - spared
