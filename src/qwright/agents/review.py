"""Review: the last look at the program against the requirement, before it runs in full."""

import ast
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from qwright.agents.analysis import KernelSpec
from qwright.agents.blueprint import Blueprint
from qwright.agents.codegen import Design, GeneratedCode
from qwright.agents.encoding import unused_numbers
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data


class Review(BaseModel):
    """Review's artifact."""

    verdict: Literal["accept", "revise"]
    findings: list[str] = Field(default=[], description="with revise: each fault and its mend")
    mend: Literal["program", "builder"] = Field(
        default="program", description="builder, if a fault is in the agreed builder"
    )
    # What falls short of a finding, and is still told to Verification and the user.
    remarks: SkipJsonSchema[list[str]] = []


def _by_rules(
    design: Design, code: GeneratedCode, earlier: list[str], optimum: Callable[[], object]
) -> Review:
    findings = _findings(code.source, design.spec, design.blueprint)
    return Review(verdict="revise" if findings else "accept", findings=findings)


def _by_model(
    agents: Agents,
    design: Design,
    code: GeneratedCode,
    earlier: list[str],
    optimum: Callable[[], object],
) -> Review:
    """What can be seen in the syntax is sent back whatever a model says."""
    brief, builder = design.brief, design.encoding.builder
    program = {
        "kernel": design.spec,
        "blueprint": design.blueprint,
        "program": code.source,
        "faults in its trial run": code.faults,
    }
    shown = {
        "requirement": brief.text,
        "reading": design.understood,
        "agreed builder": builder,
        # Findings reach whoever writes the program, who must not learn the answer.
        **({"an exact solver's answer to that model": optimum()} if code.stock else program),
        "numbers that the builder lacks": [n.words for n in unused_numbers(brief, builder)],
        "earlier findings: repeat each that still holds": earlier,
    }
    request = "\n".join(data(name, content) for name, content in shown.items() if content)
    opinion = agents.ask("review", f"{request}\n{brief.data_text}", Review, check=_unexplained)
    review = _by_rules(design, code, earlier, optimum)
    if opinion.verdict == "revise":
        findings = review.findings + opinion.findings
        return Review(
            verdict="revise", findings=findings, mend="builder" if code.stock else opinion.mend
        )
    review.remarks = [f"Review accepted, and remarked: {finding}" for finding in opinion.findings]
    if not review.findings:
        review.remarks += [f"Review no longer finds this: {finding}" for finding in earlier]
    return review


REVIEW = Role("review", Review, _by_rules, _by_model)


def _unexplained(opinion: Review) -> list[str]:
    return ["Say what to revise."] if opinion.verdict == "revise" and not opinion.findings else []


def _findings(source: str, spec: KernelSpec, blueprint: Blueprint) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError) as error:
        return [f"The program does not parse: {error}"]
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    wanted = [node.name for node in blueprint.nodes]
    findings = [f"The blueprint's `{name}` is missing." for name in wanted if name not in functions]
    findings += [f"`{name}` is a stub." for name, node in functions.items() if _is_stub(node)]
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    if not any(name and ("Circuit" in name or "ansatz" in name) for name in used):
        findings.append(f"The program builds no {spec.kernel} circuit of its own.")
    return findings


def _is_stub(function: ast.FunctionDef) -> bool:
    return all(
        isinstance(statement, ast.Pass | ast.Raise)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in function.body
    )
