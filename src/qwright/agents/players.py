"""Who plays each role of `run`: the built-in rules, or a language model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Concatenate, Generic, ParamSpec

from qwright.agents.loop import Agents
from qwright.record.folder import Artifact, RunFolder
from qwright.record.schema import RULES

Given = ParamSpec("Given")


@dataclass(frozen=True)
class Role(Generic[Given, Artifact]):
    """One step of the algorithm, and the two ways to make its artifact from the same inputs."""

    name: str
    artifact: type[Artifact]
    by_rules: Callable[Given, Artifact]
    by_model: Callable[Concatenate[Agents, Given], Artifact]


class Players:
    """Gives each role to its player, as a stage of the record."""

    def __init__(self, run: RunFolder) -> None:
        self._run, self.agents = run, Agents(run)
        # All that a model plays under `lean`; until the task has been read, that is Parse.
        self.beyond_rules = {"parse"}

    def play(
        self, role: Role[Given, Artifact], *given: Given.args, **named: Given.kwargs
    ) -> Artifact:
        if self._by_rules(role.name):
            compute, player = partial(role.by_rules, *given, **named), RULES
        else:
            compute = partial(role.by_model, self.agents, *given, **named)
            player = self.agents.player(role.name)
        return self._run.stage(role.name, role.artifact, compute, player)

    def wrote_no_code(self) -> bool:
        """Whether the rules wrote all of the application, in this sitting and in earlier ones."""
        stages = self._run.record.stages
        return all(s.player == RULES for s in stages if s.name in ("encoding", "codegen"))

    def _by_rules(self, role: str) -> bool:
        settings = self._run.settings
        if settings.model is None or settings.models.get(role) == RULES:
            return True
        if settings.lean and role not in self.beyond_rules:
            return True
        # The rules write one application, so they must also plan it.
        return role == "blueprint" and self._by_rules("codegen")
