"""A request as one self-contained text, for a model that has no tool protocol."""

import json

from qwright.agents.messages import Prompt, Reply, Request, ToolSpec
from qwright.agents.schemas import code_fields, sketch

_TOOL_PROTOCOL = """\
To use tools, reply with calls in place of your answer, and you will be sent their results. \
A call is {"tool": NAME, "arguments": {...}} in a ```json block. \
Put all the calls that you can in one reply: they run in order."""


def request_text(request: Request) -> str:
    """Write out the instructions, the tools and the conversation so far."""
    sections = [with_tools_as_text(request).instructions]
    for turn in request.history:
        sections.append(f"# Message to you\n{prompt_text(turn.prompt)}")
        sections.append(f"# You replied\n{reply_text(turn.reply)}")
    sections.append(f"# Message to you\n{prompt_text(request.prompt)}")
    return "\n\n".join(sections)


def with_tools_as_text(request: Request) -> Request:
    """Move the tools into the instructions."""
    if not request.tools:
        return request
    lines = [request.instructions, "", "# Tools", _TOOL_PROTOCOL, *map(_tool_text, request.tools)]
    return request.model_copy(update={"instructions": "\n".join(lines), "tools": []})


def prompt_text(prompt: Prompt) -> str:
    """Write out a prompt, with the results that it carries."""
    results = [f"Result of {result.name}:\n{result.text}" for result in prompt.results]
    return "\n\n".join([*results, prompt.text]).strip()


def reply_text(reply: Reply) -> str:
    """Write out a reply, with its calls."""
    calls = [json.dumps({"tool": call.name, "arguments": call.arguments}) for call in reply.calls]
    return "\n".join([reply.text, *calls]).strip()


def _tool_text(tool: ToolSpec) -> str:
    blocks = "".join(
        f" (give {name} as a ```python block after the call)"
        for name in code_fields(tool.parameters)
    )
    return f"- {tool.name} {sketch(tool.parameters)}{blocks}: {tool.description}"
