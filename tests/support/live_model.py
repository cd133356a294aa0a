"""The scripted model, taught to tell side questions, summaries and turns apart, and to stall or refuse them."""

import json
import threading
from http.server import BaseHTTPRequestHandler

from support.model import MAIN_REPLY, Request, ScriptedModel, chat_stream, messages_stream, text_of

SIDE_REPLY, SUMMARY = "scripted-side-answer", "scripted-summary-notes"
TOO_LONG = (400, "This model's maximum context length is 1000 tokens.")


def kind_of(body):
    last = text_of(body["messages"][-1].get("content"))
    if "Side question:" in last:
        return "btw"
    if "hand-over notes" in last:
        return "summary"
    return "compact" if "compaction" in last.lower() else "turn"


class LiveModel(ScriptedModel):
    """`replies[kind]` is a text, a Call, a list of pieces and Events to await, a (status, message), or a function."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.reset()

    def reset(self):
        self.requests = []
        self.replies = {"btw": SIDE_REPLY, "summary": SUMMARY, "compact": "scripted-checkpoint", "turn": MAIN_REPLY}

    def of(self, kind):
        return [request for request in self.requests if request.by == kind]

    def call_once(self, call):
        due = [call]
        self.replies["turn"] = lambda _request: due.pop() if due else MAIN_REPLY

    def handle_error(self, *_):
        pass  # a cancelled request closes its socket


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(kind_of(body), self.headers.get("x-deepseek-harness-session-id", ""), body)
        self.server.requests.append(request)
        reply = self.server.replies[request.by]
        reply = reply(request) if callable(reply) else reply
        failed = isinstance(reply, tuple)
        self.send_response(reply[0] if failed else 200)
        self.send_header("content-type", "application/json" if failed else "text/event-stream")
        self.end_headers()
        if failed:
            self.wfile.write(json.dumps({"error": {"type": "invalid_request_error", "message": reply[1]}}).encode())
            return
        encode = messages_stream if "/messages" in self.path else chat_stream
        if not isinstance(reply, list):
            self.wfile.write(encode(body["model"], reply).encode())
            return
        for event in encode(body["model"], "@piece@").split("\n\n")[:-1]:
            for piece in reply if "@piece@" in event else [""]:
                if isinstance(piece, threading.Event):
                    piece.wait(120)
                else:
                    self.wfile.write(f"{event.replace('@piece@', json.dumps(piece)[1:-1])}\n\n".encode())

    def do_GET(self):
        self.send_error(403)

    do_CONNECT = do_GET

    def log_message(self, *_):
        pass
