"""For tests of how an engine's processes end."""

import contextlib
from pathlib import Path

import psutil

# An app that runs one turn, to be killed. Arguments: engine, workspace, level.
OWNER = """
import sys, threading
from paoding.engines.run import run_turn
run_turn(sys.argv[1], "scripted task", sys.argv[2], sys.argv[3], None, None, lambda _: None, threading.Event())
"""


def at_work_in(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder):
                found.append(process.cmdline())
    return found
