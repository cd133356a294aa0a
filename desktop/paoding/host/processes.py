"""Running other programs: no console window, no stdin, a deadline, and nothing left behind."""

import contextlib
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.programs import search_folders

if TYPE_CHECKING:
    import psutil

MARK = "PAODING_MARK"  # a variable by which to find our children again after a crash


def child_environment(program: Path, **extra: str) -> dict[str, str]:
    """Our environment, with more on PATH: an npm shim needs `node`, which a desktop session's PATH may lack."""
    folders = (*os.get_exec_path(), program.parent, *search_folders())
    search_path = os.pathsep.join(dict.fromkeys(map(str, folders)))
    return {**os.environ, "PATH": search_path, **extra}


def start(
    argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None, *, stderr: int = subprocess.PIPE
) -> subprocess.Popen[str]:
    return subprocess.Popen(
        argv,
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def is_running(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def end_tree(process: subprocess.Popen[str]) -> None:
    """Returns once they are gone, so that none of them writes a file afterwards."""
    import psutil

    descendants = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    _end_all(descendants)
    process.wait()


def end_orphans(folders: Sequence[Path], mark: str) -> None:
    """End what an earlier run of ours left at work in these folders, known by the mark that it was given."""
    import psutil

    orphans = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if any(map(Path(process.cwd()).is_relative_to, folders)) and process.environ().get(MARK) == mark:
                orphans += [process, *process.children(recursive=True)]
    _end_all(orphans)


def _end_all(doomed: "list[psutil.Process]") -> None:
    import psutil

    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + 5
    while any(is_running(process.pid) for process in doomed) and time.monotonic() < deadline:
        time.sleep(0.01)


def run(
    argv: Sequence[str | Path], env: Mapping[str, str], timeout: float, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Raises OSError if the program cannot start, and subprocess.TimeoutExpired past the deadline."""
    with start(argv, env, cwd) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            end_tree(process)
            raise
    return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)


def output_of(argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None, timeout: int = 20) -> str:
    """What a program prints. Any failure is a PaodingError that gives only the cause."""
    try:
        result = run(argv, env, timeout, cwd)
    except OSError as error:
        raise PaodingError(error.strerror or str(error)) from error
    except subprocess.TimeoutExpired as error:
        raise PaodingError(_("no answer within {n} seconds").format(n=timeout)) from error
    if result.returncode:
        said = re.search(r"(?im)^.*(?:error|fatal|err_).*$", f"{result.stderr}\n{result.stdout}")
        cause = said[0].strip() if said else _("it exited with status {code}").format(code=result.returncode)
        raise PaodingError(redact(cause)[:300])
    return result.stdout


def redact(text: str) -> str:
    """Text from a program or a server, without colour codes, passwords, tokens or login links."""
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f]", "", text)
    text = re.sub(r"(?<=://)(?!git@)[^/\s]+@", "***@", text)
    text = re.sub(r"(://(?:(?!://)[^\s?])+\?)[^\s\"')]+", r"\1***", text)
    text = re.sub(r"\b(Bearer|Basic) (?=\S*[\d_=\[-])\S+", r"\1 ***", text)
    return re.sub(r"(?i)((?:token|_auth|password|secret|api_?key)\"?\s*[=:]\s*)\S+", r"\1***", text)


class CancelledError(Exception):
    """The user stopped the work."""


class Followed:
    """A program whose output is read as it comes. Leaving the `with` block ends its whole tree."""

    def __init__(self, argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path, cancel: threading.Event) -> None:
        self._process = start(argv, env, cwd, stderr=subprocess.STDOUT)
        self._cancel = cancel
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, name="output", daemon=True).start()

    def __enter__(self) -> "Followed":
        return self

    def __exit__(self, *_details: object) -> None:
        end_tree(self._process)

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def lines(self, seconds: float) -> Iterator[str]:
        """Redacted lines, until the program ends or the time is up."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancel.is_set():
                raise CancelledError
            try:
                line = self._lines.get(timeout=0.05)
            except queue.Empty:
                line = None
            if line is not None:
                yield redact(line.rstrip())
            elif self.exit_code is not None:  # not the end of the pipe, which a grandchild may hold open
                return

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                self._lines.put(line)
        self._process.wait()
        self._lines.put(None)
