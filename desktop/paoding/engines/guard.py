"""A small process between us and an engine, which ends the engine's whole tree when we let go of it or die.

It reads lines of JSON: what to start, then text for the engine's stdin, with null to close that.
The end of the pipe is the signal to stop, since even SIGKILL closes it.
"""

import contextlib
import ctypes
import json
import os
import queue
import stat
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

import psutil

from paoding.host.processes import MARK, end_orphans, is_running
from paoding.host.trees import remove_tree

_PR_SET_CHILD_SUBREAPER = 36
_GRACE = 0.1  # seconds for an engine to save its conversation, so that it can be resumed
# The engines' sandboxes cover these names with empty stand-ins, which a killed engine leaves in the workspace.
_MOUNT_POINTS = (
    *(".git", ".codex", ".aws", ".agents", ".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".idea"),
    *(".mcp.json", ".profile", ".ripgreprc", ".vscode", ".zprofile", ".zshrc"),
)


def main() -> None:
    orders = os.fdopen(0, "rb")
    if not (first := orders.readline()).endswith(b"\n"):
        return
    order = json.loads(first)
    absent = [path for name in _MOUNT_POINTS if not os.path.lexists(path := Path(order["cwd"], name))]
    try:
        code = _watch(order["argv"], order["cwd"], order["env"], orders)
    except OSError as error:
        os.write(2, f"{error}\n".encode(errors="replace"))
        code = 127
    finally:
        _end_descendants()
        if sys.platform != "linux":  # where orphans do not come back to us
            end_orphans([Path(Path(order["cwd"]).anchor)], order["env"][MARK])
        remove_tree(Path(order["scratch"]))
    if code:
        _remove_mount_points(absent)
    os._exit(code)  # a thread may still be reading the pipe


def _watch(argv: list[str], cwd: str, env: dict[str, str], orders: IO[bytes]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    engine = subprocess.Popen(argv, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=1, stderr=2, creationflags=flags)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # so that an engine that does not read cannot deafen us
    codes: queue.SimpleQueue[int] = queue.SimpleQueue()
    released = threading.Event()

    def listen() -> None:
        for line in orders:
            inbox.put(line)
        released.set()
        engine.terminate()
        time.sleep(_GRACE)
        codes.put(1)

    def feed() -> None:
        assert engine.stdin
        with contextlib.suppress(OSError, ValueError), engine.stdin:
            while (text := json.loads(inbox.get())) is not None:
                engine.stdin.write(text.encode(errors="replace"))
                engine.stdin.flush()

    for job in (listen, feed, lambda: codes.put(engine.wait())):
        threading.Thread(target=job, daemon=True).start()
    code = codes.get()
    if released.is_set():
        return 1
    return code if code >= 0 else 128 - code  # as a shell reports a signal


def _end_descendants() -> None:
    """Looks again until none is left, since one may have started another meanwhile."""
    spared: set[psutil.Process] = set()
    while alive := [p for p in psutil.Process().children(recursive=True) if p not in spared and is_running(p.pid)]:
        for process in alive:
            with contextlib.suppress(psutil.NoSuchProcess):
                try:
                    process.kill()
                except psutil.AccessDenied:
                    spared.add(process)
        time.sleep(0.005)


def _remove_mount_points(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            details = path.lstat()
            if stat.S_ISREG(details.st_mode) and not details.st_size and not details.st_mode & stat.S_IWUSR:
                path.unlink()
            else:
                path.rmdir()  # fails unless it is an empty folder
