"""Plain typed functions as a role's tools."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from qwright.agents.messages import ToolCall, ToolResult, ToolSpec
from qwright.agents.prompting import as_text, data
from qwright.agents.replies import explain
from qwright.agents.schemas import schema_of
from qwright.errors import QwrightError, WaitingForReply

Tool = Callable[..., object]


class Toolbox:
    """The tools of one request: their descriptions, and calls checked against their signatures."""

    def __init__(self, functions: Sequence[Tool]) -> None:
        self._tools = {tool.__name__: (tool, _parameters(tool)) for tool in functions}
        self.specs = [
            ToolSpec(
                name=name,
                description=" ".join((tool.__doc__ or "").split()),
                parameters=schema_of(parameters),
            )
            for name, (tool, parameters) in self._tools.items()
        ]

    def run(self, calls: Sequence[ToolCall]) -> tuple[list[ToolResult], list[object]]:
        """Run calls in order, and return their results as text and as the tools gave them."""
        outcomes = [self._outcome(call) for call in calls]
        results = [
            ToolResult(name=call.name, id=call.id, text=as_text(outcome))
            for call, outcome in zip(calls, outcomes, strict=True)
        ]
        return results, outcomes

    def _outcome(self, call: ToolCall) -> object:
        """A mistake in a call is its result, so that the model can mend it."""
        if call.name not in self._tools:
            return f"Error: no such tool. The tools are: {', '.join(self._tools) or 'none'}."
        tool, parameters = self._tools[call.name]
        try:
            arguments = parameters.model_validate(call.arguments or {})
        except ValidationError as error:
            return f"Error in the arguments: {explain(error)}"
        try:
            return tool(**dict(arguments))
        except WaitingForReply:
            raise
        except QwrightError as error:
            return f"Error: {error}"


def results_of(readers: Sequence[Tool]) -> str:
    """Call tools that a role would call first in any case, which saves it a request."""
    return "\n".join(data(f"result of {tool.__name__}", tool()) for tool in readers)


def _parameters(tool: Tool) -> type[BaseModel]:
    hints = get_type_hints(tool, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(tool).parameters.items()
    }
    return create_model(tool.__name__, __config__=ConfigDict(extra="forbid"), **fields)
