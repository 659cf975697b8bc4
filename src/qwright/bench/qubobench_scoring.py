"""QUBOBench's recomputed answers, and whether a run of `formulate` finds them."""

import math
from pathlib import Path

from pydantic import BaseModel

from qwright.errors import validating
from qwright.files import read_text
from qwright.workflows.formulation.result import CaseResult, FormulateResult

KEY = "key.json"


class KeyCase(BaseModel):
    """A case's true answer, and whether the stated one agrees with it."""

    recomputed: float | None
    feasible: bool
    agrees: bool


class Key(BaseModel):
    """A problem's key.json."""

    cases: list[KeyCase]
    published_agent_passed: bool


def read_key(file: Path) -> Key:
    with validating(file):
        return Key.model_validate_json(read_text(file))


def is_right(result: FormulateResult, key: Key) -> bool:
    """Whether the builder finds every true answer, whatever was stated."""
    if len(result.cases) != len(key.cases) or result.verdict == "failed":
        return False
    return all(map(_is_right, result.cases, key.cases))


def is_certified(case: CaseResult) -> bool:
    return case.certificate is not None and case.certificate.status in ("certified", "infeasible")


def _is_right(case: CaseResult, truth: KeyCase) -> bool:
    if not truth.feasible:
        return case.feasible is False
    if truth.recomputed is None:
        # The key has no value to compare, so the listed solutions must have been met.
        return case.status == "passed"
    return case.optimum is not None and math.isclose(case.optimum, truth.recomputed, abs_tol=1e-6)
