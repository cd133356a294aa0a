"""Running other programs: no console window, no stdin, a deadline, and nothing left behind."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


def child_environment(program: Path, **extra: str) -> dict[str, str]:
    """Our environment, with the program's own folder on PATH: an npm shim looks for `node` there."""
    search_path = os.pathsep.join(filter(None, (os.environ.get("PATH"), str(program.parent))))
    return {**os.environ, "PATH": search_path, **extra}


def start(argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None) -> subprocess.Popen[str]:
    return subprocess.Popen(
        argv,
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def end_tree(process: subprocess.Popen[str]) -> None:
    if sys.platform == "win32":
        import psutil

        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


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
