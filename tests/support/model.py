"""A scripted model on loopback that records what the host sends it, in either wire format."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN_REPLY, CHILD_REPLY = "scripted-main-reply", "scripted-child-reply"


@dataclass
class Call:
    """A tool call that the model makes and, once the host has run it, its outcome."""

    tool: str
    args: dict
    by: str = "main"
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")
    sent: bool = False
    result: str | None = None
    failed: bool = False


def delegate(role):
    return Call(role, {"description": "scripted task", "prompt": "scripted-child-task"})


def json_bytes(value):
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def text_of(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block.get("type") == "text")
    return content or ""


@dataclass(frozen=True)
class Request:
    by: str  # "main" or "child"
    session: str
    body: dict

    @property
    def schemas(self):
        return {tool.get("function", tool)["name"]: tool for tool in self.body.get("tools", [])}

    @property
    def tools(self):
        return set(self.schemas)

    @property
    def system(self):
        parts = [self.body.get("system"), *(m["content"] for m in self.body["messages"] if m["role"] == "system")]
        return "\n\n".join(filter(None, map(text_of, parts)))

    @property
    def conversation(self):
        return "\n".join(text_of(m.get("content")) for m in self.body["messages"] if m["role"] != "system")

    @property
    def model(self):
        return self.body["model"]

    @property
    def effort(self):
        return self.body.get("reasoning_effort") or self.body.get("output_config", {}).get("effort")

    @property
    def schema_bytes(self):
        return sum(map(json_bytes, self.schemas.values()))

    @property
    def overhead(self):
        """What every request repeats: the tool schemas and the system prompt."""
        return self.schema_bytes + len(self.system.encode())

    def tool_results(self):
        for message in self.body["messages"]:
            content = message.get("content")
            if message["role"] == "tool":  # this format has no error flag, only a prefix
                yield message["tool_call_id"], (text_of(content), text_of(content).startswith("Error"))
            elif isinstance(content, list):
                for block in content:
                    if block.get("type") == "tool_result":
                        yield block["tool_use_id"], (text_of(block.get("content")), bool(block.get("is_error")))


def messages_stream(model, reply):
    if isinstance(reply, str):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": reply}
    else:
        block, stop = {"type": "tool_use", "id": reply.id, "name": reply.tool, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.args)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "scripted", "type": "message", "role": "assistant", "model": model, "content": []}
    events = [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def chat_stream(model, reply):
    if isinstance(reply, str):
        delta, stop = {"content": reply}, "stop"
    else:
        function = {"name": reply.tool, "arguments": json.dumps(reply.args)}
        delta = {"tool_calls": [{"index": 0, "id": reply.id, "type": "function", "function": function}]}
        stop = "tool_calls"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]
    lines = [json.dumps({"id": "scripted", "model": model, **chunk}) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


class ScriptedModel(ThreadingHTTPServer):
    """It is also the host's proxy and forwards nothing, so no request can reach another address."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.main_session = ""
        self.requests, self.calls = [], []
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, path, session, body):
        with self._lock:
            request = Request("main" if session == self.main_session else "child", session, body)
            self.requests.append(request)
            results = dict(request.tool_results())
            for call in self.calls:
                call.result, call.failed = results.get(call.id, (call.result, call.failed))
            reply = MAIN_REPLY if request.by == "main" else CHILD_REPLY
            if due := next((call for call in self.calls if call.by == request.by and not call.sent), None):
                due.sent, reply = True, due
        return (messages_stream if path.endswith("/messages") else chat_stream)(body["model"], reply)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        if not (path.startswith("/") and path.endswith(("/messages", "/chat/completions"))):
            self.send_error(403)
            return
        session = self.headers.get("x-deepseek-harness-session-id", "")
        payload = self.server.answer(path, session, json.loads(body)).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def do_GET(self):
        self.send_error(403)

    do_CONNECT = do_GET

    def log_message(self, *_):
        pass
