"""The write-up of a formulation that has passed."""

from pathlib import Path

from qwright.agents.debugger import Case
from qwright.agents.formulizer import Formulation
from qwright.agents.writer import Prose
from qwright.compiler.qubo import compile_model
from qwright.report import writeup
from qwright.settings import Settings
from qwright.workflows.formulation.result import MEANINGS, CaseResult, FormulateResult
from qwright.workflows.formulation.runner import build_models

_READABLE_BITS = 12


def write_documents(
    folder: Path,
    problem: str,
    formulation: Formulation,
    prose: Prose,
    source: str,
    cases: list[Case],
    result: FormulateResult,
    settings: Settings,
) -> list[Path]:
    """Write the LaTeX, PDF and HTML, with the best-attested case as the worked example."""
    pairs = list(zip(cases, result.cases, strict=True))
    case, outcome = max(pairs, key=lambda pair: _worth_as_example(pair[1]))
    [model] = build_models(source, [case], settings)
    assert outcome.certificate is not None
    meanings = {family.name.partition("[")[0]: family.meaning for family in formulation.variables}
    return writeup.write_up(
        folder,
        writeup.WriteUp(
            title=formulation.title,
            problem=problem,
            summary=prose.summary,
            mathematics=_mathematics(formulation),
            explanations=meanings | prose.explanations,
            instance=case.instance,
            model=model,
            qubo=compile_model(model),
            certificate=outcome.certificate,
            answer=next(iter(outcome.solutions), None),
            cases=[_row(*pair) for pair in pairs if pair[0].has_answer],
            verdict=f"{result.verdict.capitalize()}: {MEANINGS[result.verdict]}.",
        ),
    )


def _worth_as_example(outcome: CaseResult) -> tuple[bool, bool, int]:
    """Prefer a solved and confirmed case, neither trivial nor too large to print."""
    bits = outcome.certificate.bits if outcome.certificate else 0
    return bool(outcome.feasible), outcome.status == "passed", -abs(bits - _READABLE_BITS)


def _mathematics(formulation: Formulation) -> list[tuple[str, str]]:
    return [
        *(("given", constant) for constant in formulation.constants),
        *(("variables", f"{family.name}: {family.domain}") for family in formulation.variables),
        (formulation.sense, formulation.objective),
        *((rule.name, rule.formula) for rule in formulation.constraints),
        *(("assumed", assumption) for assumption in formulation.assumptions),
    ]


def _row(case: Case, outcome: CaseResult) -> writeup.CaseRow:
    unvalued = "no valid solution" if case.infeasible else "solutions only"
    return writeup.CaseRow(
        title=case.title,
        stated=unvalued if case.value is None else f"{case.value:.12g}",
        found=outcome.found,
        status=outcome.status,
        remark=f"{outcome.witness} {outcome.remark}".strip(),
    )
