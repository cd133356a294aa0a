"""Running an engine under its guard."""

import collections
import contextlib
import json
import queue
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from paoding.base.autostart import own_command
from paoding.host.processes import MARK, CancelledError, child_environment, end_orphans, end_tree, redact
from paoding.host.trees import remove_tree

GUARD_OPTION = "--engine-guard"


class Guarded:
    """One run of a program. Leaving the `with` block ends its whole tree and deletes `scratch`."""

    def __init__(self, program: Path, cwd: Path, cancel: threading.Event) -> None:
        self._program, self._cwd, self._cancel = program, cwd, cancel
        self._mark = uuid.uuid4().hex
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._complaints: collections.deque[str] = collections.deque(maxlen=12)
        self._guard: subprocess.Popen[str] | None = None
        self.scratch = Path(tempfile.mkdtemp(prefix="paoding-engine-"))

    def __enter__(self) -> "Guarded":
        return self

    def __exit__(self, *_details: object) -> None:
        if guard := self._guard:
            assert guard.stdin
            with contextlib.suppress(OSError):
                guard.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                guard.wait(5)
            if self.scratch.exists():  # the guard deletes it last, so it has not done its work
                end_tree(guard)
                end_orphans([Path(self._cwd.anchor)], self._mark)
        remove_tree(self.scratch)

    @property
    def exit_code(self) -> int | None:
        return self._guard.returncode if self._guard else None

    @property
    def complaint(self) -> str:
        """The end of its stderr."""
        return redact("".join(self._complaints).strip())[-2000:]

    def start(self, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        if self._cancel.is_set():
            raise CancelledError
        order = {
            "argv": [str(self._program), *arguments],
            "cwd": str(self._cwd),
            "env": child_environment(self._program) | {**env, MARK: self._mark},
            "scratch": str(self.scratch),
        }
        self._guard = guard = _start_guard()
        assert guard.stdout and guard.stderr
        readers = [_pump(guard.stdout, self._lines.put), _pump(guard.stderr, self._complaints.append)]
        threading.Thread(target=self._await_end, args=(guard, readers), name="engine", daemon=True).start()
        self._tell_guard(order)

    def send(self, *texts: str | None) -> None:
        """To its stdin, which None closes."""
        for text in texts:
            self._tell_guard(text)

    def lines(self) -> Iterator[str]:
        """Its stdout, until it ends. Raises CancelledError."""
        while not self._cancel.is_set():
            try:
                line = self._lines.get(timeout=0.02)
            except queue.Empty:
                continue
            if line is None:
                return
            yield line
        raise CancelledError

    def _tell_guard(self, message: object) -> None:
        assert self._guard
        with contextlib.suppress(OSError):  # it has ended, and its output says why
            print(json.dumps(message), file=self._guard.stdin, flush=True)

    def _await_end(self, guard: subprocess.Popen[str], readers: list[threading.Thread]) -> None:
        guard.wait()
        for reader in readers:
            reader.join(2)  # the pipes stay open if the guard itself was killed
        self._lines.put(None)


def _start_guard() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [*own_command(), GUARD_OPTION],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # or a signal to our group would take the guard before it could act
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _pump(stream: IO[str], keep: Callable[[str], None]) -> threading.Thread:
    def read() -> None:
        with stream:
            for line in stream:
                keep(line)

    thread = threading.Thread(target=read, name="engine output", daemon=True)
    thread.start()
    return thread
