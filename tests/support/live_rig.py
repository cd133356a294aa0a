"""A scratch user whose real DSH runs the bridge."""

import contextlib
import os
import subprocess
import uuid
from pathlib import Path
from unittest import mock

import zstandard

from paoding.live import conversations, install
from paoding.live.discovery import running_hosts
from paoding.service import control
from paoding.service.live import LiveService
from support import host as hosts
from support.live_model import LiveModel
from support.model import Call
from support.sandbox import PAODING, Sandbox
from support.waiting import wait_for


@contextlib.contextmanager
def booted(version, home, **options):
    with mock.patch.object(hosts, "ScriptedModel", LiveModel), hosts.running_host(version, home, **options) as host:
        yield host


def announcement(home, host):
    """The key under which this host's bridge has made itself known."""
    return next((key for key, found in running_hosts(home).items() if found.port == host._http.base_url.port), None)


def prompt(session, text):
    content = [{"type": "text", "text": text}]
    return {"requestId": str(uuid.uuid4()), "sessionId": session, "mode": "queue", "content": content}


class Rig:
    def __init__(self, box, host):
        self.box, self.home, self.host, self.model = box, box.home, host, host.model
        self.key = wait_for(lambda: announcement(self.home, host), f"the bridge to start: {host.log}")
        self.client = conversations.connect(self.home)[self.key]

    def create(self, preset="standard", **place):
        request = (place or {"cwd": str(self.host.workspace)}) | {"agentPreset": preset}
        return self.host.rpc("session/create", request=request)["sessionId"]

    def send(self, session, text):
        self.host.rpc("session/prompt", request=prompt(session, text))

    def settle(self, session):
        self.client.op("settle", sessionId=session)

    def talk(self, text="scripted-user-message", session=None, **options):
        """One whole turn, in a new conversation unless one is named."""
        session = session or self.create(**options)
        self.send(session, text)
        self.settle(session)
        return session

    def type(self, session, line):
        """A slash command, as the input box sends it. Returns (kind, text)."""
        result = self.host.rpc("commands/execute", agentId=session, line=line, submittedAttachments=[])["result"]
        return result["kind"], result["text"]

    def context(self, session):
        return conversations.read_context(self.client, session)

    def listed(self):
        return {one.id for one in conversations.list_conversations([self.client])}

    def archived(self):
        return set(self.client.op("archived"))

    @contextlib.contextmanager
    def tool_running(self, text="scripted-user-message"):
        """A conversation in its first turn, inside a real shell command that ends when the block does."""
        session, gate = self.create(), self.host.workspace / uuid.uuid4().hex
        self.type(session, "/permission danger-full-access")
        command = f"touch {gate}.started; until [ -e {gate} ]; do sleep 0.05; done"
        self.model.call_once(Call("bash", {"command": command, "description": "wait at the gate"}))
        self.send(session, text)
        wait_for(gate.with_suffix(".started").exists, "the tool to start")
        try:
            yield session
        finally:
            gate.touch()
        self.settle(session)

    def files_holding(self, phrase):
        """Among everything that the user's account, the host and its workspace have on disk."""
        roots = (self.box.root, self.host.workspace.parent)
        paths = (Path(folder, name) for root in roots for folder, _, names in os.walk(root) for name in names)
        return [path for path in paths if path.is_file() and not path.is_symlink() and phrase.encode() in _read(path)]


def _read(path):
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        zstd = path.suffix == ".zstd"
        return (zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) if zstd else file).read()
    return b""


def bridged_user(root, version):
    box = Sandbox(root)
    box.install_dsh(version)
    with mock.patch.dict(os.environ, box.env, clear=True):
        install.install(box.home)
    return box


@contextlib.contextmanager
def live_rig(root, version):
    box = bridged_user(root, version)
    with booted(version, box.home.root) as host:
        yield Rig(box, host)


class Served:
    """The live service in this process, with what it told its front end."""

    def __init__(self, home):
        self.notices, self.catalogs = [], []
        self.live = LiveService(home, lambda: None, self.notices.append, lambda *found: self.catalogs.append(found))

    def titles(self):
        return [notice.title for notice in self.notices]


@contextlib.contextmanager
def served(home, *, linked=True):
    service = Served(home)
    with control.serving(home, lambda _message: control.Reply(os.getpid()), service.live.answer_in_parts):
        service.live.start()
        try:
            wait_for(lambda: service.live.state.hosts if linked else service.live.state.eligible, "the service")
            yield service
        finally:
            service.live.stop()


@contextlib.contextmanager
def watching(box):
    """`paoding watch`, as a process of its own."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([PAODING, "watch"], env=box.env, **quiet) as process:
        try:
            yield process
        finally:
            process.terminate()
