"""The direct baseline's test: a matrix comes with no model, so only its lowest energy is known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qwright.agents.coder import MatrixBuilder
from qwright.agents.debugger import Case
from qwright.settings import Settings
from qwright.verify.enumeration import MOST_BITS, ground_states
from qwright.verify.ground_search import lowest_state
from qwright.workflows.formulation.result import BuilderTrial, CaseResult
from qwright.workflows.formulation.runner import CodingError, agrees, call_on


def try_matrix_builder(
    builder: MatrixBuilder, cases: Sequence[Case], settings: Settings
) -> BuilderTrial:
    """Compare each case's stated value with the lowest energy of its matrix."""
    sign = 1 if builder.sense == "minimize" else -1
    try:
        built = call_on(builder.source, "build_qubo", [(case, ()) for case in cases], settings)
        energies = [_lowest_energy(*pair, settings) for pair in zip(built, cases, strict=True)]
    except CodingError as error:
        return BuilderTrial(coding_error=str(error))
    results = [CaseResult(title=c.title, status="untested", stated=c.value) for c in cases]
    for result, energy in zip(results, energies, strict=True):
        result.optimum = None if energy is None else sign * energy
        if result.stated is not None and result.optimum is not None:
            result.status = "passed" if agrees(result.stated, result.optimum) else "failed"
    return BuilderTrial(cases=results)


def _lowest_energy(built: Any, case: Case, settings: Settings) -> float | None:
    try:
        rows, constant = built
        matrix, offset = np.array(rows, dtype=float).reshape(len(rows), len(rows)), float(constant)
        np.asarray_chkfinite(matrix + offset)
    except (TypeError, ValueError) as error:
        raise CodingError("build_qubo must return a square matrix and a number.", case) from error
    if len(matrix) <= MOST_BITS:
        return ground_states(matrix, offset).energy
    lowest = lowest_state(matrix, offset, settings.reference_seconds)
    return None if lowest is None else lowest[0]
