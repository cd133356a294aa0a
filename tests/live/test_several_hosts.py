"""Several hosts at once. They are stand-ins that speak the bridge's protocol; real ones are in the other files."""

import contextlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paoding.live.discovery import hosts_dir
from support.live_rig import served
from support.waiting import wait_for


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(303)
        self.send_header("set-cookie", f"login={self.server.name}; HttpOnly")
        self.end_headers()

    def do_POST(self):
        body, name = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server.name
        self.send_response(200 if self.headers["cookie"] == f"login={name}" else 401)
        self.end_headers()
        sessions = [{"id": name, "running": True}]
        if self.path.endswith(".link"):
            self._line({"item": {"kind": "hello", "clashes": [], "sessions": sessions}})
            self.server.ended.wait()
        elif self.path.endswith(".op"):
            self._line({"value": {"sessions": sessions, "archived": [], "tools": [{"name": name}]}[body["op"]]})
        else:
            listed = [{"sessionId": one, "running": one == name, "blank": False, "updatedAt": 1} for one in "ab"]
            self._line({"result": {"ok": True, "value": {"items": listed, "groups": []}}})

    def _line(self, value):
        self.wfile.write(json.dumps(value).encode() + b"\n")

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def stand_in(box, name):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.name, server.ended = name, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        login = f"http://127.0.0.1:{server.server_port}/?token=t"
        announced = {"format": 1, "pid": os.getpid(), "profile": "web", "login": login}
        path = box.write(hosts_dir(box.home) / f"{name}.json", json.dumps(announced))
        yield
        path.unlink()
        server.ended.set()
        server.shutdown()


def test_each_conversation_belongs_to_the_host_that_has_it_open(box):
    def tools():
        return service.catalogs and {tool.name for tool in service.catalogs[-1][0]}

    with stand_in(box, "a"), served(box.home) as service:
        with stand_in(box, "b"):
            wait_for(lambda: tools() == {"a", "b"})
            listed = service.live.features.conversations()
            assert sorted((one.id, one.host, one.running) for one in listed) == [("a", "a", True), ("b", "b", True)]
        wait_for(lambda: tools() == {"a"})
        assert [host.key for host in service.live.state.hosts] == ["a"]
