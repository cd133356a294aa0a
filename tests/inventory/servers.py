"""A small MCP server for the scanner's tests: `python servers.py MODE` on stdio, or `http_server()` on loopback."""

import contextlib
import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}}


def reply(request, names, *, endless=False):
    if request["method"] == "initialize":
        version, info = request["params"]["protocolVersion"], {"name": "fixture", "version": "1"}
        result = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info}
    else:
        start = int((request.get("params") or {}).get("cursor") or 0)
        result = {
            "tools": [{"name": n, "description": f"做 {n}", "inputSchema": SCHEMA} for n in names[start : start + 2]]
        }
        if endless or names[start + 2 :]:
            result["nextCursor"] = "0" if endless else str(start + 2)
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})


@contextlib.contextmanager
def http_server(token):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            in_session = request["method"] == "initialize" or self.headers["Mcp-Session-Id"] == "one"
            allowed = self.headers["Authorization"] == f"Bearer {token}" and in_session
            body = reply(request, ["a", "b", "c"]).encode() if allowed and "id" in request else b""
            self.send_response(401 if not allowed else 200 if body else 202)
            for name, value in ("Content-Type", "application/json"), ("Mcp-Session-Id", "one"):
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


def row(name, log, mode="ok", **config):
    """A patch row for this server. Each start appends its pid to `log`."""
    launch = {
        "serverName": name,
        "transport": "stdio",
        "command": sys.executable,
        "args": ["-S", __file__, mode, str(log)],
    }
    return {"id": name, "name": "@deepseek-ai/dsh-mcp-client", "config": launch | config}


def main(mode, log):
    with Path(log).open("a") as file:
        file.write(f"{os.getpid()}\n")
    if mode == "dead":
        sys.exit(f"Error: the key {os.environ['API_KEY']} was refused")
    if mode == "silent":
        time.sleep(600)
    names = os.environ.get("TOOLS", "one").split()
    if mode == "surroundings":
        names = [Path.cwd().name, *(name for name in ("MY_TOKEN", "DSH_HOME", "PLAIN") if name in os.environ)]
    print("a banner that is not JSON", flush=True)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(reply(request, names, endless=mode == "endless"), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
