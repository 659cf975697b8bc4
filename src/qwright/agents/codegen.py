"""Codegen: write the application, and mend it from what the tools report."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from qwright.agents import manuals
from qwright.agents.analysis import KernelSpec
from qwright.agents.blueprint import Blueprint
from qwright.agents.brief import Brief
from qwright.agents.encoding import Encoding
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.agents.replies import Code
from qwright.agents.stock_application import stock_application
from qwright.agents.tools import results_of
from qwright.errors import QwrightError
from qwright.record.evidence import Evidence
from qwright.sandbox import checks


@dataclass(frozen=True)
class Design:
    """All that was settled before any of the application is written."""

    brief: Brief
    spec: KernelSpec
    blueprint: Blueprint
    encoding: Encoding

    @property
    def understood(self) -> list[str]:
        return [*self.brief.understood, *(f"Assumed: {a}" for a in self.encoding.assumptions)]


class ToolUse(BaseModel):
    tool: str
    faults: list[str]


class GeneratedCode(BaseModel):
    """Codegen's artifact."""

    source: str
    # What the checks said along the way, and what is still wrong at the end.
    feedback: list[ToolUse]
    faults: list[str]
    compiles: bool
    # Whether it is the built-in application, whose only new part is the builder.
    stock: bool = False


class Done(BaseModel):
    summary: str = Field(description="one sentence on the stored program")


# Runs a program briefly, and checks its answer.
TryProgram = Callable[[str], Evidence]


def _by_rules(
    design: Design, trial: TryProgram, earlier: GeneratedCode | None, findings: list[str]
) -> GeneratedCode:
    source = stock_application(design.understood, design.encoding.builder, bool(design.brief.suite))
    faults = [str(finding) for finding in checks.static_check(source)]
    feedback = [ToolUse(tool="static_check", faults=faults)]
    return GeneratedCode(
        source=source, feedback=feedback, faults=faults, compiles=not faults, stock=True
    )


def _by_model(
    agents: Agents,
    design: Design,
    trial: TryProgram,
    earlier: GeneratedCode | None,
    findings: list[str],
) -> GeneratedCode:
    bench = _Workbench(design, trial, earlier.source if earlier else "")
    parts = [
        data("reading", design.understood),
        data("kernel", design.spec),
        data("blueprint", design.blueprint.model_dump(exclude={"feasibility"})),
        data("builder", design.encoding.builder),
        _CONTRACTS[bool(design.brief.suite), design.spec.kernel == "vqe"],
    ]
    parts.append(results_of(bench.tools()[:3]))
    if earlier:
        parts += [data("stored program", earlier.source), data("review: mend these", findings)]
    agents.ask(
        "codegen",
        "\n".join(parts),
        Done,
        tools=bench.tools(),
        check=lambda _: bench.faults(),
        guidance=["applications"],
        keep_last=True,
    )
    if not bench.source:
        raise QwrightError("The codegen role never stored a program.")
    faults = bench.faults()
    return GeneratedCode(
        source=bench.source, feedback=bench.feedback, faults=faults, compiles=bench.compiles()
    )


CODEGEN = Role("codegen", GeneratedCode, _by_rules, _by_model)

_CONTRACTS = {
    (True, False): "The builder takes `job.suite()`. `main(job)` returns "
    '{"selected": [test ids], "objective": number, "evidence": ...}.',
    (False, False): "The builder takes `job.data()`. `main(job)` returns "
    '{"solution": {each variable\'s name: its value}, "objective": number, "evidence": ...}.',
    (False, True): "The builder takes `job.data()`. `main(job)` returns "
    '{"solution": {parameter name: angle}, "objective": energy, "evidence": ...}.',
}


class _Workbench:
    """The one candidate program, and the seven tools around it."""

    def __init__(self, design: Design, trial: TryProgram, source: str) -> None:
        self.kernel, self.settings, self.source = design.spec.kernel, design.brief.settings, source
        self.feedback: list[ToolUse] = []
        self._trial = functools.cache(trial)
        self._import_faults = functools.cache(self._check_imports)

    def tools(self) -> list[Callable[..., str]]:
        return [
            self.read_environment_facts,
            self.read_qiskit_cookbook,
            self.read_blocks_api,
            self.write_kernel_code,
            self.static_check,
            self.compile_check,
            self.run_in_sandbox,
        ]

    def read_environment_facts(self) -> str:
        """Installed versions and the sandbox's limits."""
        return manuals.environment_facts(self.settings)

    def read_qiskit_cookbook(self) -> str:
        """Qiskit patterns for this kernel."""
        return manuals.cookbook(self.kernel)

    def read_blocks_api(self) -> str:
        """What `qwright.blocks` offers for this kernel."""
        return manuals.blocks_manifest(self.kernel)

    def write_kernel_code(self, source: Code) -> str:
        """Store the whole program, in place of the last one."""
        self.source = source
        return f"Stored {len(source.splitlines())} lines."

    def static_check(self) -> str:
        """Look for forbidden imports, files and processes in the stored program."""
        return self._report("static_check", self._static_faults())

    def compile_check(self) -> str:
        """Check its syntax and imports."""
        return self._report("compile_check", self._import_faults(self.source))

    def run_in_sandbox(self) -> str:
        """Run it briefly on the real data, and audit its circuits and its answer."""
        report = self._report("run_in_sandbox", self.faults())
        if self._static_faults() or (found := self._trial(self.source)).objective is None:
            return report
        state = f"not feasible ({found.reason})" if found.verdict == "failed" else "feasible"
        excuse = " A few blocks from a cold start need not reach a good or feasible one."
        answer = f"Its answer is worth {found.objective:.10g}, and is {state}."
        return f"{report}\n{answer}{excuse if self.kernel == 'qaoa' else ''}"

    def faults(self) -> list[str]:
        return self._static_faults() or self._trial_faults()

    def _trial_faults(self) -> list[str]:
        """The reference's value is never told."""
        found, cut_short = self._trial(self.source), self.kernel == "qaoa"
        faults = [
            f"{check.name}: {check.detail}"
            for check in found.checks
            if not check.passed and not (cut_short and check.name == "feasible")
        ]
        if not faults and not cut_short and found.verdict == "mismatch":
            return [
                "The answer is short of the exact one: try a richer circuit or a longer search."
            ]
        return faults

    def compiles(self) -> bool:
        return not self.faults() or not self._import_faults(self.source)

    def _static_faults(self) -> list[str]:
        if not self.source:
            return ["No program is stored: call write_kernel_code."]
        return [str(finding) for finding in checks.static_check(self.source)]

    def _check_imports(self, source: str) -> list[str]:
        allowed = self.settings.allow_unsandboxed_code
        return [str(finding) for finding in checks.compile_check(source, allow_unisolated=allowed)]

    def _report(self, tool: str, faults: list[str]) -> str:
        self.feedback.append(ToolUse(tool=tool, faults=faults))
        return "\n".join(faults) or "Passed."
