"""A loopback server that speaks the protocols of OpenAI (two), Anthropic, Google and Bedrock."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 120, 7
GOOGLE_SIGNATURE = "c2lnbmVk"
KEY = "sk-test-0123456789abcdef"


@dataclass
class Says:
    """A successful response; `calls` are (name, arguments) pairs."""

    text: str = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""
    truncated: bool = False
    refusal: str = ""


@dataclass
class Fails:
    status: int
    message: str = "no"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Status 200 with this body."""

    body: str
    content_type: str = "application/json"


HANGS, HANGS_UP = "hangs", "hangs up"


class ModelServer:
    """Plays `steps` in order, and keeps each request's headers and body."""

    def __init__(self):
        self.steps, self.bodies, self.headers = [], [], []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        owner.bodies.append(body)
        owner.headers.append(dict(self.headers))
        step = owner.steps.pop(0) if owner.steps else Fails(400, "the test expected no request")
        if step == HANGS:
            owner.closing.wait()
        elif isinstance(step, Fails):
            error = {"type": "error", "error": {"type": "api_error", "message": step.message}}
            error["message"] = step.message  # Where Bedrock has it.
            self._send(step.status, json.dumps(error), "application/json", step.headers)
        elif isinstance(step, Raw):
            self._send(200, step.body, step.content_type)
        elif isinstance(step, Says):
            protocol = self.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2]
            content = _PROTOCOLS[protocol](step)
            if body.get("stream"):
                self._send(200, _anthropic_events(content), "text/event-stream")
            else:
                self._send(200, json.dumps(content), "application/json")

    def _send(self, status, text, content_type, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _encoded(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat(says):
    calls = [
        {"id": f"call_{i}", "type": "function", "function": {"name": n, "arguments": _encoded(a)}}
        for i, (n, a) in enumerate(says.calls)
    ]
    message = {"role": "assistant", "content": says.text, "tool_calls": calls or None}
    message["refusal"] = says.refusal or None
    if says.reasoning:
        message["reasoning_content"] = says.reasoning
    finish = "length" if says.truncated else "tool_calls" if calls else "stop"
    return {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _responses(says):
    output = []
    if says.reasoning:
        summary = [{"type": "summary_text", "text": says.reasoning}]
        output.append(
            {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "signed"}
        )
    if says.text or says.refusal:
        text = [{"type": "output_text", "text": says.text, "annotations": []}]
        text = [{"type": "refusal", "refusal": says.refusal}] if says.refusal else text
        output.append(
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
            | {"content": text}
        )
    output += [
        {"type": "function_call", "id": f"fc_{i}", "call_id": f"call_{i}", "name": name}
        | {"arguments": _encoded(arguments)}
        for i, (name, arguments) in enumerate(says.calls)
    ]
    return {
        "id": "r1",
        "object": "response",
        "created_at": 1,
        "model": "m",
        "status": "incomplete" if says.truncated else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if says.truncated else None,
        "output": output,
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _stop_reason(says, refused):
    ended = "max_tokens" if says.truncated else "tool_use" if says.calls else "end_turn"
    return refused if says.refusal else ended


def _google(says):
    parts = [{"text": says.reasoning, "thought": True}] if says.reasoning else []
    parts += [{"text": says.text}] if says.text else []
    parts += [
        {"functionCall": {"id": f"call_{i}", "name": name, "args": arguments}}
        | ({"thoughtSignature": GOOGLE_SIGNATURE} if i == 0 else {})
        for i, (name, arguments) in enumerate(says.calls)
    ]
    finish = "SAFETY" if says.refusal else "MAX_TOKENS" if says.truncated else "STOP"
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        "modelVersion": "m",
    }


def _bedrock(says):
    thought = {"reasoningText": {"text": says.reasoning, "signature": "signed"}}
    content = [{"reasoningContent": thought}] if says.reasoning else []
    content += [{"text": says.text}] if says.text else []
    content += [
        {"toolUse": {"toolUseId": f"call_{i}", "name": name, "input": arguments}}
        for i, (name, arguments) in enumerate(says.calls)
    ]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": _stop_reason(says, refused="content_filtered"),
        "usage": {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": 127},
    }


def _anthropic(says):
    content = []
    if says.reasoning:
        content.append({"type": "thinking", "thinking": says.reasoning, "signature": "signed"})
    if says.text:
        content.append({"type": "text", "text": says.text})
    content += [
        {"type": "tool_use", "id": f"call_{i}", "name": name, "input": arguments}
        for i, (name, arguments) in enumerate(says.calls)
    ]
    return {
        "id": "m1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "stop_reason": _stop_reason(says, refused="refusal"),
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _anthropic_events(message):
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": message["stop_reason"]}
    events.append({"type": "message_delta", "delta": delta, "usage": message["usage"]})
    events.append({"type": "message_stop"})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


_PROTOCOLS = {"completions": _chat, "responses": _responses, "messages": _anthropic}
_PROTOCOLS |= {"generateContent": _google, "converse": _bedrock}
