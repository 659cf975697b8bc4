"""What verification found."""

from typing import Literal

from pydantic import BaseModel

Verdict = Literal["cross_checked", "unverified", "mismatch", "off_spec", "failed"]


class Check(BaseModel):
    """One claim that was tested."""

    name: str
    passed: bool
    detail: str


class Reference(BaseModel):
    """What an exact classical solver knows of the whole instance, in the user's sense and units."""

    solver: str
    status: Literal["optimal", "feasible", "infeasible", "unbounded", "unknown"]
    # The best solution found, and the value that no solution can beat.
    objective: float | None = None
    bound: float | None = None
    proven: bool = False
    # By variable, in the model's order.
    values: list[int | float] | None = None
    unproven_because: str | None = None
    # The user's word for the best value that anyone has reached. It proves nothing.
    best_known: float | None = None


class Evidence(BaseModel):
    """What was recomputed outside the sandbox, and the verdict that follows from it alone."""

    verdict: Verdict
    reason: str
    checks: list[Check]
    reference: Reference
    tolerance: float
    reported: float | None = None
    objective: float | None = None
    # How much worse than the optimum, or than its bound where none is proven, as a share of it.
    gap: float | None = None
    # Whether the answer is feasible and its reported value true.
    sound: bool = False
    # Whether the reference has a solution that beats the answer, or that the answer lacks.
    reference_is_better: bool = False
