"""A real headless Chromium, driven over its debugging protocol."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

import httpx
from websockets.sync.client import connect

from support import programs
from support.waiting import wait_for

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server", "--remote-debugging-port=0"),
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,800", "--lang=en-US"),
)


class Tab:
    def __init__(self, socket):
        self._socket, self._calls = socket, 0

    def call(self, method, **params):
        self._calls += 1
        self._socket.send(json.dumps({"id": self._calls, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(120))).get("id") != self._calls:
            pass
        return message.get("result", {})

    def evaluate(self, source):
        return self.call("Runtime.evaluate", expression=source, returnByValue=True).get("result", {}).get("value")

    def text(self):
        return self.evaluate("document.body.innerText") or ""

    def press_enter(self):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key="Enter", code="Enter", windowsVirtualKeyCode=13)


@contextlib.contextmanager
def chromium(folder):
    program = shutil.which("chromium", path=programs.INSTALL_ENV["PATH"])
    assert program, "these tests need Chromium: apt-get install chromium"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    argv = [program, *FLAGS, *as_root, f"--user-data-dir={folder}", "about:blank"]
    with subprocess.Popen(
        argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            published = folder / "DevToolsActivePort"
            port = wait_for(lambda: published.exists() and published.read_text().split(), "Chromium", timeout=120)[0]

            def pages():
                targets = httpx.get(f"http://127.0.0.1:{port}/json", trust_env=False, timeout=60).json()
                return [target["webSocketDebuggerUrl"] for target in targets if target["type"] == "page"]

            with connect(wait_for(pages, "a tab")[0], proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
