"""From checks and a reference to one of the five verdicts."""

import math
from dataclasses import dataclass

from qwright.record.evidence import Check, Evidence, Reference, Verdict
from qwright.wording import share_text

# Below this, two values differ by rounding alone.
ROUNDING = 1e-9
AS_GOOD_AS_ZERO = 1e-6


@dataclass(frozen=True)
class Findings:
    """An answer, looked at again. `sign` is 1 where lower is better, else -1."""

    sign: int
    reported: float
    objective: float
    feasible: Check
    # That the declared kernel, and nothing else, produced the answer.
    provenance: list[Check]
    # Why even an optimal answer may not be the answer to what was asked.
    doubt: str | None = None
    # Values this near each other are equal, where continuous variables are set to a tolerance.
    noise: float = 0.0
    # A lower goal is a tiny share of a ranked objective, so no tolerance applies to one.
    ranked: bool = False

    @property
    def value(self) -> Check:
        true = math.isclose(self.reported, self.objective, rel_tol=1e-7, abs_tol=ROUNDING)
        detail = f"reported {self.reported:.10g}, recomputed {self.objective:.10g}"
        return Check(name="value", passed=true, detail=detail)


def no_answer(reason: str, reference: Reference, tolerance: float) -> Evidence:
    """The evidence of a run that produced nothing to check."""
    check = Check(name="answer", passed=False, detail=reason)
    return Evidence(
        verdict="failed",
        reason=reason,
        checks=[check],
        reference=reference,
        tolerance=tolerance,
        reference_is_better=reference.values is not None,
    )


def weigh(findings: Findings, reference: Reference, tolerance: float) -> Evidence:
    tolerance = 0.0 if findings.ranked else tolerance
    target = reference.objective if reference.proven else reference.bound
    behind = _shortfall(findings, reference.objective)
    gap = _shortfall(findings, target) if findings.feasible.passed else None
    verdict, reason = _fault(findings) or _against(findings, reference, gap, tolerance)
    if findings.doubt and verdict == "cross_checked":
        verdict, reason = "unverified", f"{reason} But {findings.doubt}"
    return Evidence(
        verdict=verdict,
        reason=reason,
        checks=[findings.feasible, findings.value, *findings.provenance],
        reference=reference,
        tolerance=tolerance,
        reported=findings.reported,
        objective=findings.objective,
        gap=gap,
        reference_is_better=behind is not None and (behind > 0 or not findings.feasible.passed),
        sound=findings.feasible.passed and findings.value.passed,
    )


def _fault(findings: Findings) -> tuple[Verdict, str] | None:
    if not findings.feasible.passed:
        return "failed", f"The answer is not feasible: {findings.feasible.detail}"
    if not findings.value.passed:
        return "mismatch", f"The reported value is false: {findings.value.detail}"
    for check in findings.provenance:
        if not check.passed:
            return "off_spec", f"The check '{check.name}' failed: {check.detail}"
    return None


def _against(
    findings: Findings, reference: Reference, gap: float | None, tolerance: float
) -> tuple[Verdict, str]:
    target = "the proven optimum" if reference.proven else "a proven bound"
    within = f"within {share_text(tolerance, 3)} of"
    if reference.status == "infeasible" or (_shortfall(findings, reference.bound) or 0) < -1e-5:
        return "unverified", f"The answer is better than {reference.solver} holds possible."
    if gap is not None and gap <= tolerance:
        return "cross_checked", f"Feasible, recomputed, and {within} {target}."
    behind = _shortfall(findings, reference.objective)
    if behind is not None and behind > tolerance:
        return (
            "mismatch",
            f"Feasible, but {reference.solver}'s solution is {100 * behind:.4g}% better.",
        )
    cause = reference.unproven_because or "the reference could not decide"
    doubt = f"not shown to be near the optimum: {cause}"
    if (behind := _shortfall(findings, reference.best_known)) is None or beats_bound(
        reference, findings.sign
    ):
        return "unverified", f"Feasible and recomputed, but {doubt}."
    if behind > tolerance:
        return "mismatch", f"Feasible, but the best known value is {100 * behind:.4g}% better."
    near = within if behind > 0 else "as good as"
    return "unverified", f"Feasible, recomputed and {near} the best known value, but {doubt}."


def beats_bound(reference: Reference, sign: int) -> bool:
    """Whether the user's best known value is better than any solution of this model can be."""
    if reference.best_known is None or reference.bound is None:
        return False
    # Published values are rounded.
    return sign * (reference.bound - reference.best_known) > 1e-5 * max(abs(reference.bound), 1)


def _shortfall(findings: Findings, target: float | None) -> float | None:
    if target is None:
        return None
    difference = findings.sign * (findings.objective - target)
    if abs(difference) <= findings.noise:
        return 0.0
    if abs(target) < 1e-12:
        # Zero has no shares, so a value is either as good as zero or wholly off.
        return 0.0 if abs(difference) <= AS_GOOD_AS_ZERO else math.copysign(1, difference)
    # Whole numbers differ by more than rounding, however large they are.
    exact = not (findings.objective % 1 or target % 1) and abs(target) < 2**53
    rounding = 0.0 if exact else ROUNDING * abs(target)
    return 0.0 if abs(difference) <= rounding else difference / abs(target)
