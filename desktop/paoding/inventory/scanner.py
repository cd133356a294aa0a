"""Running the process that asks MCP servers, which takes its memory with it when it exits."""

import contextlib
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from paoding.base.autostart import own_command
from paoding.base.i18n import _
from paoding.inventory.answers import remember
from paoding.inventory.model import ToolGroup
from paoding.inventory.servers import Server

COMMAND = "scan-mcp"
TIMEOUT_SECONDS = 30.0  # the first run of an `npx` server downloads it


class Job(msgspec.Struct, frozen=True):
    servers: tuple[Server, ...]
    timeout: float


class Scan:
    """Iterating asks every server at once, and gives each group as it arrives. Any thread may call `stop`."""

    def __init__(self, servers: Sequence[Server]) -> None:
        self._waiting = {server.name: server for server in servers}
        self._stopped = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        """The process then shuts its servers down in good order, as it does if this one is killed."""
        self._stopped.set()
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.close()

    def __iter__(self) -> Iterator[ToolGroup]:
        cause = _("The scan ended before this server answered.")
        try:
            for group in self._answers() if self._waiting else ():
                yield remember(self._waiting.pop(group.server), group)
        except (OSError, ValueError) as error:
            cause = _("It failed: {cause}").format(cause=error)
        if not self._stopped.is_set():
            yield from (ToolGroup("mcp", name, failure=cause) for name in self._waiting)

    def _answers(self) -> Iterator[ToolGroup]:
        with subprocess.Popen(
            [*own_command(), COMMAND],
            cwd=Path.home(),
            stdin=subprocess.PIPE,  # not arguments, which every user of the machine can read
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            self._process = process
            assert process.stdin and process.stdout
            if not self._stopped.is_set():
                process.stdin.write(msgspec.json.encode(Job(tuple(self._waiting.values()), TIMEOUT_SECONDS)) + b"\n")
                process.stdin.flush()
                yield from (msgspec.json.decode(line, type=ToolGroup) for line in process.stdout)
