"""The official MCP client, driven through files by a model that sees only its tools and replies.

    python benchmarks/mcp_by_hand.py SERVER_FOLDER EXCHANGE_FOLDER

It writes tools.json in the exchange folder. Each NAME.calls.json that appears there, a list of
{"tool", "arguments"}, is answered in NAME.replies.json. Ctrl-C ends it.
"""

import json
import sys
from pathlib import Path

import anyio
import mcp


async def answer(client, calls):
    replies = []
    for call in calls:
        called = await client.call_tool(call["tool"], call["arguments"])
        said = called.structured_content or [part.text for part in called.content]
        replies.append({"tool": call["tool"], "error" if called.is_error else "reply": said})
    return replies


async def relay(root, exchange):
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "qwright", "mcp", root])
    async with mcp.Client(server) as client:
        tools = (await client.list_tools()).model_dump(mode="json", exclude_none=True)["tools"]
        offer = {"instructions": client.instructions, "tools": tools}
        (exchange / "tools.json").write_text(json.dumps(offer, indent=1))
        while True:
            for file in sorted(exchange.glob("*.calls.json")):
                target = file.with_name(file.name.replace(".calls.", ".replies."))
                if not target.exists():
                    try:
                        replies = await answer(client, json.loads(file.read_bytes()))
                    except (ValueError, KeyError, TypeError) as error:
                        replies = f"That is no list of calls: {error!r}"
                    target.write_text(json.dumps(replies, indent=1, ensure_ascii=False))
            await anyio.sleep(1)


if __name__ == "__main__":
    anyio.run(relay, sys.argv[1], Path(sys.argv[2]))
