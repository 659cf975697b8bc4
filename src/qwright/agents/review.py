"""Review: the last look at the program against the requirement, before it runs in full."""

import ast
from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.analysis import KernelSpec
from qwright.agents.blueprint import Blueprint
from qwright.agents.codegen import Design, GeneratedCode
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data


class Review(BaseModel):
    """Review's artifact."""

    verdict: Literal["accept", "revise"]
    findings: list[str] = Field(default=[], description="with revise: each fault and its mend")


def _by_rules(design: Design, code: GeneratedCode) -> Review:
    findings = _findings(code.source, design.spec, design.blueprint)
    return Review(verdict="revise" if findings else "accept", findings=findings)


def _by_model(agents: Agents, design: Design, code: GeneratedCode) -> Review:
    """What can be seen in the syntax is sent back whatever a model says."""
    findings = _by_rules(design, code).findings
    request = "\n".join(
        [
            data("requirement", design.brief.text),
            data("reading", design.brief.understood),
            data("kernel", design.spec),
            data("blueprint", design.blueprint),
            data("agreed builder", design.encoding.builder),
            data("program", code.source),
            data("faults in its trial run", code.faults or "none"),
        ]
    )
    opinion = agents.ask("review", request, Review, check=_unexplained)
    findings += opinion.findings if opinion.verdict == "revise" else []
    return Review(verdict="revise" if findings else "accept", findings=findings)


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
