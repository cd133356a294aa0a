"""A real engine, a scratch user and a scripted model that speaks the engine's wire format."""

import json
import os
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from engines import installs
from paoding.engines.model import Permission
from paoding.engines.run import run_turn
from support import node_tools
from support.model import Call, chat_stream, messages_stream

ANSWER = "scripted answer 完成"
REJECT = object()


@dataclass
class Unfinished:
    """Words, and then a stream that stays open."""

    text: str


def responses_stream(_model, reply):
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    elif reply.tool == "apply_patch":
        item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.tool, "input": reply.args}
    else:
        item = {"type": "function_call", "call_id": reply.id, "name": reply.tool, "arguments": json.dumps(reply.args)}
    events = [
        {"type": "response.created", "response": {"id": "scripted"}},
        {"type": "response.output_item.done", "item": {"id": f"item_{uuid.uuid4().hex}", **item}},
        {"type": "response.completed", "response": {"id": "scripted"}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


# By the end of the path: the stream, and how many of its last events close a message.
FORMATS = {"messages": (messages_stream, 3), "completions": (chat_stream, 2), "responses": (responses_stream, 1)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not (known := FORMATS.get(self.path.partition("?")[0].rpartition("/")[2])):
            self.send_error(404)
            return
        request, reply = json.loads(body), "side request"
        if request.get("tools"):
            self.server.requests.append(request)
            reply = self.server.script.pop(0) if self.server.script else ANSWER
        if reply is REJECT:
            self._send(400, "application/json", json.dumps({"error": {"type": "scripted", "message": "scripted-no"}}))
            self.server.script.append(REJECT)
        elif isinstance(reply, Unfinished):
            events = known[0](request["model"], reply.text).split("\n\n")[: -known[1] - 1]
            self._send(200, "text/event-stream", "\n\n".join([*events, ""]))
            self.rfile.read(1)
        else:
            self._send(200, "text/event-stream", known[0](request["model"], reply))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Rig(ThreadingHTTPServer):
    """The engine learns of the model only from the user's own settings file, as it would of a gateway."""

    def __init__(self, engine, box):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.engine, self.script, self.requests, self.seen = engine, [], [], []
        self.home, self.workspace, self.outside = box.root / f".{engine}", box.root / "工作 space", box.root / "outside"
        for folder in (self.home, self.workspace, self.outside):
            folder.mkdir()
        (box.bin / engine).symlink_to(installs.command(engine))
        (box.bin / "node").symlink_to(node_tools.node())
        quiet = ("TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER")
        os.environ.update({f"DISABLE_{name}": "1" for name in quiet}, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1")
        os.environ.update({name.lower(): os.environ[name] for name in ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")})
        os.environ.update(AWS_EC2_METADATA_DISABLED="true", SCRIPTED_KEY="dummy")
        self.configure()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def configure(self, toml="", **settings):
        url = f"http://127.0.0.1:{self.server_port}"
        if self.engine == "codex":
            (self.home / "config.toml").write_text(
                'model = "gpt-5.5"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n'
                f"analytics.enabled = false\nfeedback.enabled = false\n{toml}\n"
                f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nenv_key = "SCRIPTED_KEY"\n'
            )
        else:
            maker = "ANTHROPIC" if self.engine == "claude" else "CODEBUDDY"
            env = {f"{maker}_BASE_URL": url, f"{maker}_API_KEY": "dummy"}
            (self.home / "settings.json").write_text(json.dumps({"env": env, **settings}))

    def turn(self, *script, level="read-only", prompt="scripted task", model=None, resume=None, cancel_when=None):
        self.script[:], self.seen[:] = script, []
        self.cancel = threading.Event()
        deadline = threading.Timer(90, self.cancel.set)

        def follow(progress):
            self.seen.append(progress)
            if cancel_when and cancel_when(progress):
                self.cancel.set()

        deadline.start()
        try:
            return run_turn(self.engine, prompt, self.workspace, Permission(level), model, resume, follow, self.cancel)
        finally:
            deadline.cancel()

    def write(self, path):
        if self.engine == "codex":
            return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+written\n*** End Patch\n")
        return Call("Write", {"file_path": str(path), "content": "written\n"})

    def shell(self, command, *, unsandboxed=False):
        if self.engine == "codex":
            wish = {"sandbox_permissions": "require_escalated", "justification": "needed"} if unsandboxed else {}
            return Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000, **wish})
        return Call("Bash", {"command": command, **({"dangerouslyDisableSandbox": True} if unsandboxed else {})})

    def files(self):
        found = [path for folder in (self.workspace, self.outside) for path in folder.rglob("*")]
        return {path.name for path in found if path.is_file()}
