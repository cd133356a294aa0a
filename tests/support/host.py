"""A real DSH against the scripted model, driven through the calls that its web page makes."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from pathlib import Path

import httpx

from support import programs
from support.model import ScriptedModel
from support.waiting import wait_for

QUIET_SECONDS, PATIENT_SECONDS = 0.25, 10
# Title requests would pass for the main agent's, and the 0.1.5 build cannot import that plugin.
OVERLAY = "- {id: session-title-llm, disabled: true}\n"
# The 0.1.5 build cannot scan the presets packed inside itself, so it gets a copy of them on disk.
OLD_HOST_OVERLAY = """\
- id: agent-presets
  config:
    default: standard
    includeShippedRoot: false
    roots: !!js |
      (() => {
        const fs = process.getBuiltinModule('node:fs'), { join } = process.getBuiltinModule('node:path')
        const packed = join(process.argv[1], '../node_modules/@deepseek-ai/dsh-agent-presets/presets')
        const copy = join(process.env.TMPDIR, 'shipped-presets')
        for (const id of fs.readdirSync(packed)) {
          fs.mkdirSync(join(copy, id), { recursive: true })
          for (const file of ['agent.cordis.yml', 'preset.yml'])
            fs.writeFileSync(join(copy, id, file), fs.readFileSync(join(packed, id, file)))
        }
        return [{ path: copy, trust: 'system' }]
      })()
"""


class RpcError(Exception):
    pass


def host_environment(home, scratch, model):
    """Only these variables, so that a real API key cannot reach the host by accident."""
    return {
        "PATH": programs.INSTALL_ENV["PATH"],
        **dict.fromkeys(("HOME", "TMPDIR"), str(scratch)),
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "DEEPSEEK_BASE_URL"), model.url),
        "NO_PROXY": "127.0.0.1,localhost",
        "DSH_HOME": str(home),
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_API_KEY": "scripted-key",
        "DEEPSEEK_SEARCH_BASE_URL": f"{model.url}/search",
    }


class RunningHost:
    def __init__(self, version, process, model, workspace):
        self.version, self.process, self.model, self.workspace = version, process, model, workspace
        self.log = []
        self._launch_link = None
        self._http = httpx.Client(trust_env=False, timeout=60)
        threading.Thread(target=self._read_output, daemon=True).start()

    def _read_output(self):
        for line in self.process.stdout:
            if link := re.search(r"http://127\.0\.0\.1:\d+/\?token=[\w-]+", line):
                self._launch_link = link[0]
            elif not line.lstrip().startswith("at "):
                self.log.append(line.rstrip())

    def sign_in(self):
        wait_for(lambda: self._launch_link or self.process.poll() is not None, "the host to boot", timeout=120)
        assert self._launch_link, "the host did not boot:\n" + "\n".join(self.log)
        self._http.base_url = self._launch_link.partition("/?")[0]
        self._http.get(self._launch_link)

    def rpc(self, method, **args):
        envelope = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": {"args": args}}
        result = self._http.post(f"/api/{method}", json=envelope).raise_for_status().json()["result"]
        if not result["ok"]:
            raise RpcError(f"{result['error']['code']}: {result['error']['message']}")
        return result.get("value")

    def presets(self):
        return {preset["id"]: preset for preset in self.rpc("agentPresets/list")["presets"]}

    def sessions(self):
        return {item["sessionId"]: item for item in self.rpc("session/list", _request={})["items"]}

    def open(self, preset=None, *, switch=False):
        """Start a conversation and return its preset. With `switch`, start blank and switch, as the picker does."""
        request = {"cwd": str(self.workspace)} | ({"agentPreset": preset} if preset and not switch else {})
        session = self.rpc("session/create", request=request)
        self.model.main_session = session["sessionId"]
        if switch:
            return self.rpc("agentPresets/select", agentId=session["sessionId"], agentPreset=preset)
        return session["agentPreset"]

    def turn(self, *calls):
        """Send one message, let the model make `calls`, and return the requests made until all agents are idle."""
        model = self.model
        model.requests, model.calls = [], list(calls)
        content = [{"type": "text", "text": "scripted-user-message"}]
        prompt = {"requestId": str(uuid.uuid4()), "sessionId": model.main_session, "mode": "queue", "content": content}
        self.rpc("session/prompt", request=prompt)
        seen, quiet_since = 0, time.monotonic()

        def settled():
            nonlocal seen, quiet_since
            if seen != len(model.requests) or any(session["running"] for session in self.sessions().values()):
                seen, quiet_since = len(model.requests), time.monotonic()
            # A background child works unseen, so silence proves little until its parent has heard from it.
            woken = any(call.tool == "send_message" or "started subagent" in (call.result or "") for call in calls)
            order = [request.by for request in model.requests]
            pending = not seen or (woken and ("child" not in order or order[-1] == "child"))
            return time.monotonic() - quiet_since > (PATIENT_SECONDS if pending else QUIET_SECONDS)

        wait_for(settled, "the turn to end", timeout=90)
        reasons = [event["data"]["reason"] for event in self.events() if event.get("type") == "turn/end"]
        assert reasons and reasons[-1]["kind"] == "completed", (reasons, self.log)
        return list(model.requests)

    def events(self):
        session = self.model.main_session
        last = self.sessions()[session]["projections"]["asOfSeq"]
        page = self.rpc(
            "session/page", request={"address": {"kind": "session", "sessionId": session}, "throughSeq": last}
        )
        return [record.get("event", {}) for record in page["records"]]


@contextlib.contextmanager
def running_host(version, home, *, profile="web", workspace=None):
    with tempfile.TemporaryDirectory(prefix="dsh-") as scratch, contextlib.closing(ScriptedModel()) as model:
        workspace = workspace or Path(scratch, "workspace")
        workspace.mkdir(exist_ok=True)
        overlay = Path(scratch, "overlay.yml")
        overlay.write_text(OVERLAY + (OLD_HOST_OVERLAY if version == programs.OLD_HOST else ""))
        serve = ["--no-open", "--host", "127.0.0.1", "--port", "0"]
        process = subprocess.Popen(
            [programs.dsh(version), "--profile", profile, "--patch", overlay, *serve],
            env=host_environment(home, scratch, model),
            cwd=workspace,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        try:
            host = RunningHost(version, process, model, workspace)
            host.sign_in()
            yield host
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(8)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
