"""What a search did, block by block: the evidence that its answer came from circuits."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat

START = -1

MoveKind = Literal["flip", "chain", "reverse", "dive"]
Number = int | FiniteFloat

# "bound": no gain beyond the tolerance was left. Only "deadline" depends on the clock.
StopReason = Literal["presolve", "bound", "blocks", "deadline"]


class Witness(BaseModel):
    """Enough of a block to simulate its circuit again and judge its samples."""

    # The cost is Σ fields[i]·Z_i + Σ weight·Z_i·Z_j, with bit = (1 − Z) / 2.
    fields: list[float]
    couplings: list[tuple[int, int, float]]
    gammas: list[float]
    betas: list[float]
    # Keys as Qiskit writes them: qubit 0 is the last character.
    counts: dict[str, int]
    # The circuit that the application really ran, kept for a few blocks.
    qasm: str | None = None


class BlockRecord(BaseModel):
    """One sampled circuit."""

    # The block whose outcome this one starts from: the search may go back to an earlier state.
    parent: int
    # Qubit q is the new value of bit bits[q], or else switches on a move that changes it.
    bits: list[int]
    shots: int
    # The sample that was taken, or None where the state was kept.
    accepted: str | None
    # Where the qubits are moves and a sample was taken: what each move adds to which variables.
    moves: list[list[tuple[int, int]]] | None = None
    # The new values of the continuous variables and the trace's `followers`, after those moves.
    followed: list[tuple[int, Number]] = []
    # The state after this block, in the user's sense and units.
    objective: float
    feasible: bool
    # Of one shot drawing the block's best state; None where the current state was already best.
    optimum_chance: float | None = None
    uniform_chance: float | None = None
    # Present for every block with an accepted sample, and for the first block.
    witness: Witness | None = None


class Trace(BaseModel):
    """Following `parent` from block `final` back to START gives the moves that made the answer."""

    num_bits: int
    # For each bit, the model variable that it adds its weight to (None: auxiliary), above that
    # variable's lower bound. None where bit i is variable i.
    encoding: list[tuple[int | None, int]] | None = None
    start_kind: Literal["relaxation", "cold"]
    decompose: Literal["iterative", "disjoint"] = "iterative"
    fixed_by_presolve: int
    components: int
    # The bits that are 1 at the start.
    start: list[int]
    # Where integers or continuous variables were searched as such, the start is this instead, and
    # `num_bits` counts the model's variables and then auxiliary ones.
    start_values: list[Number] | None = None
    # Whether rounding failed, so that an integer solver's first feasible point is the start.
    start_by_solver: bool = False
    # The variables that others define. No move changes them.
    followers: list[int] = []
    move_kinds: list[MoveKind] = []
    start_objective: float
    start_feasible: bool
    blocks: list[BlockRecord]
    final: int
    stopped_by: StopReason


class Outcome(BaseModel):
    """A search's answer: a value for each variable, and the objective in the user's sense."""

    values: list[Number]
    objective: float
    feasible: bool
    trace: Trace
