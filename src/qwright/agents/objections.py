"""What the roles have against an answer: it lowers the verdict, or else is a note."""

import ast

from qwright.agents.blueprint import BUILDER
from qwright.agents.codegen import Design, GeneratedCode
from qwright.agents.encoding import dropped_limits, unused_numbers
from qwright.agents.review import Review
from qwright.record.answers import Answer
from qwright.record.evidence import Check, Evidence
from qwright.wording import listed

OBJECTIONS = "no open objection"


def weigh_objections(
    evidence: Evidence, design: Design, code: GeneratedCode, review: Review, answer: Answer | str
) -> Evidence:
    """The checks show that a model was solved. An objection says that it was the wrong one."""
    brief, declared = design.brief, design.spec.qubits
    work = None if isinstance(answer, str) else answer.quantum_work()
    objections = [f"Parse: {objection}" for objection in brief.objections]
    # One circuit for the whole problem is the user's own wish, and as wide as the problem.
    if work and work.max_qubits > declared and brief.settings.decompose != "none":
        objections.append(f"Analysis declared {declared} qubits, and {work.max_qubits} ran.")
    objections += [f"Encoding: {fault}" for fault in dropped_limits(brief, design.encoding.builder)]
    # A full run whose circuits are audited says more of the program than its trial did.
    if not (brief.settings.runs_application and work and work.blocks):
        objections += [f"The application failed its trial run: {fault}" for fault in code.faults]
    objections += [f"Review: {finding}" for finding in review.findings]
    if not objections:
        return evidence
    failed = [Check(name=OBJECTIONS, passed=False, detail=objection) for objection in objections]
    changes: dict[str, object] = {"checks": [*evidence.checks, *failed], "sound": False}
    if evidence.sound and evidence.verdict not in ("off_spec", "failed"):
        changes |= {"verdict": "off_spec", "reason": f"An objection is open. {objections[0]}"}
    return evidence.model_copy(update=changes)


def remarks(evidence: Evidence, design: Design, code: GeneratedCode, review: Review) -> list[str]:
    """Each open objection and each lesser doubt, for Verification and the user."""
    brief, plan = design.brief, design.encoding
    notes = [f"Open objection. {c.detail}" for c in evidence.checks if c.name == OBJECTIONS]
    notes += [
        f"The application failed its trial run, but not its full one: {fault}"
        for fault in code.faults
        if evidence.sound
    ]
    if unused := unused_numbers(brief, plan.builder):
        shown = listed(f"'{number.words}'" for number in unused)
        notes.append(f"The model's code does not hold the requirement's {shown}: is that right?")
    if code.compiles and _builder_body(code.source) != _builder_body(plan.builder):
        notes.append(
            f"The application's {BUILDER} differs from the one that the answer was judged on."
        )
    if plan.preference and plan.combination != "agent":
        notes.append(f"This preference was not applied: {plan.preference}")
    return [*brief.notes, *notes, *review.remarks]


def _builder_body(source: str) -> list[str]:
    """Its statements, whatever their layout, comments and docstring."""
    return [
        ast.dump(statement)
        for function in ast.parse(source).body
        if isinstance(function, ast.FunctionDef) and function.name == BUILDER
        for statement in function.body[bool(ast.get_docstring(function)) :]
    ]
