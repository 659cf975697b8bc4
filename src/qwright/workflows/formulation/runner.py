"""The Test Runner: build each case's model in the sandbox, certify its QUBO, compare answers."""

import math
import time
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pydantic import JsonValue

from qwright.agents.debugger import Case, show_instance
from qwright.agents.prompting import as_text
from qwright.compiler.qubo import compile_model
from qwright.errors import InputError, QwrightError
from qwright.model import Model, total
from qwright.sandbox.functions import call_each
from qwright.settings import Settings
from qwright.verify.certificate import Certificate, certify
from qwright.verify.reference import solve_exactly
from qwright.workflows.formulation.result import BuilderTrial, CaseResult, Mismatch

# How many optimal assignments are listed: where they only add a remark, and where they decide.
_FEW_OPTIMA, _MANY_OPTIMA = 16, 256
_SOLUTIONS_KEPT = 8


class CodingError(QwrightError):
    """The code fails on an instance. The message is for the Coder, and holds no answer."""

    def __init__(self, fault: str, case: Case) -> None:
        super().__init__(f"{fault}\n{show_instance('instance', case.instance)}")


def try_builder(source: str, cases: Sequence[Case], settings: Settings) -> BuilderTrial:
    """Put a builder to every case."""
    try:
        models = build_models(source, cases, settings)
        results = [_try_model(source, *pair, settings) for pair in zip(models, cases, strict=True)]
    except CodingError as error:
        return BuilderTrial(coding_error=str(error))
    return BuilderTrial(cases=results)


def build_models(source: str, cases: Sequence[Case], settings: Settings) -> list[Model]:
    """Run `build_model` in the sandbox, from which only JSON comes out."""
    stored = call_on(source, "build_model", [(case, ()) for case in cases], settings)
    models = []
    for case, text in zip(cases, stored, strict=True):
        try:
            models.append(Model.from_json(text if isinstance(text, str) else ""))
        except InputError as error:
            raise CodingError("build_model must return a Model.", case) from error
    return models


def call_on(
    source: str, function: str, calls: Sequence[tuple[Case, Sequence[Any]]], settings: Settings
) -> list[Any]:
    """Call a function in the sandbox on each case's instance, and any further arguments."""
    outcomes = call_each(source, function, [(c.instance, *more) for c, more in calls], settings)
    for (case, _), outcome in zip(calls, outcomes, strict=True):
        if outcome.failure:
            raise CodingError(f"{function} failed:\n{outcome.failure}", case)
    return [outcome.value for outcome in outcomes]


def agrees(stated: float, found: float) -> bool:
    """A value stated to two or more decimals may have been rounded."""
    decimals = -int(Decimal(repr(stated)).as_tuple().exponent)
    rounding = 0.5 * 10.0**-decimals if decimals >= 2 else 1e-9
    return math.isclose(stated, found, rel_tol=1e-12, abs_tol=rounding)


def _try_model(source: str, model: Model, case: Case, settings: Settings) -> CaseResult:
    try:
        qubo = compile_model(model)
    except InputError as error:
        raise CodingError(f"The model cannot be compiled: {error}", case) from error
    certificate = certify(model, qubo, settings.reference_seconds)
    result = CaseResult(
        title=case.title, status="untested", stated=case.value, certificate=certificate
    )
    if certificate.status == "infeasible":
        result.feasible = False
        return _settle(result, case, None if case.infeasible or case.count == 0 else "worse")
    if certificate.optimum is None or certificate.solution is None:
        return result
    optima, all_listed = _optima(model, certificate, case, settings.reference_seconds)
    answers = call_on(source, "read_solution", [(case, [values]) for values in optima], settings)
    solutions = list({_canonical(answer): answer for answer in answers}.values())
    result.feasible, result.optimum = True, certificate.optimum
    result.solutions = solutions[:_SOLUTIONS_KEPT]
    if case.infeasible:
        return _settle(result, case, "better")
    if case.value is not None and not agrees(case.value, certificate.optimum):
        beats = model.sign * certificate.optimum < model.sign * case.value
        return _settle(result, case, "better" if beats else "worse")
    return _compare_solutions(result, case, solutions, all_listed)


def _compare_solutions(
    result: CaseResult, case: Case, solutions: list[JsonValue], all_listed: bool
) -> CaseResult:
    """Listed solutions decide a case that states no value; beside a right value they only remark.

    People often miscount optima, and count relabellings of one solution in different ways.
    """
    found = {_canonical(solution) for solution in solutions}
    missing = [stated for stated in case.solutions if _canonical(stated) not in found]
    if all_listed and missing:
        result.remark = (
            f"The listed solution {as_text(missing[0])} is not among the model's optima."
        )
    elif all_listed and case.count not in (None, len(found)):
        result.remark = f"The case counts {case.count} optimal; the model has {len(found)}."
    if case.value is not None:
        return _settle(result, case, None)
    if not all_listed and (missing or not case.solutions) and case.has_answer:
        result.remark = "The model has too many optima to compare with those listed."
        return result
    return _settle(result, case, "other_solutions" if result.remark else None)


def _settle(result: CaseResult, case: Case, mismatch: Mismatch | None) -> CaseResult:
    if case.has_answer:
        result.status, result.mismatch = "failed" if mismatch else "passed", mismatch
    return result


def _optima(
    model: Model, certificate: Certificate, case: Case, seconds: float
) -> tuple[list[dict[str, Any]], bool]:
    """List optimal assignments by forbidding each in turn, and say whether that is all of them."""
    assert certificate.solution is not None
    assert certificate.optimum is not None
    optima = [certificate.solution]
    if certificate.ground_states == 1 or (not case.solutions and case.count is None):
        return optima, certificate.ground_states == 1
    most, seconds = (_MANY_OPTIMA, seconds) if case.value is None else (_FEW_OPTIMA, seconds / 10)
    rest, deadline = model.copy(), time.monotonic() + seconds
    while len(optima) < most and (left := deadline - time.monotonic()) > 0:
        last = model.ordered(optima[-1])
        whole = [i for i, variable in enumerate(model.variables) if not variable.is_continuous]
        rest.require(total(_distance(rest, i, last[i]) for i in whole) >= 1)
        other = solve_exactly(rest, left)
        if not other.proven:
            break
        if other.objective is None or not math.isclose(
            other.objective, certificate.optimum, rel_tol=1e-12, abs_tol=1e-9
        ):
            return optima, True
        optima.append(model.solution(other.values or ()))
    return optima, False


def _distance(model: Model, number: int, value: int) -> Any:
    variable, (_, lower, upper) = model.variable(number), model.variables[number]
    if value in (lower, upper):
        return variable - lower if value == lower else upper - variable
    return abs(variable - value)


def _canonical(solution: JsonValue) -> object:
    """Make solutions comparable, whether an id or a flag was written as text or as a number."""
    if isinstance(solution, dict):
        return frozenset((key, _canonical(value)) for key, value in solution.items())
    if isinstance(solution, list):
        return tuple(map(_canonical, solution))
    return f"{solution:.12g}" if isinstance(solution, int | float) else solution
