"""A task routed from DSH to each real engine, beside the same task given to the engine's own command.

The first run installs the engines, about 1 GB.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from measuring import IN_DSH, elapsed_ms, medians, rows

from engines.rig import ANSWER
from engines.rig import Rig as EngineRig
from paoding.base.settings import update_settings
from paoding.engines.model import TITLES
from support import programs
from support.live_rig import Rig, booted, watching
from support.live_swarm import Stage, swarm_user
from support.model import Call
from support.sandbox import Sandbox
from support.waiting import wait_for

SIZES = "a turn that writes 3 files, at `workspace-write`"
RUNS = 3
PRINT = ["--print", "--permission-mode=acceptEdits"]
OWN_OPTIONS = {
    "codex": ["exec", "--skip-git-repo-check", "--sandbox=workspace-write"],
    "claude": PRINT,
    "codebuddy": PRINT,
}


def sample(stage, engine, files):
    session, folder = stage.open(), engine.workspace / "written"

    def routed():
        args = {"prompt": "task", "description": "d", "engine": engine.engine, "run_in_background": False}
        call = stage.make(session, Call("subagent_routed", args))
        stage.rig.settle(session)
        return call.result

    def direct():
        command = [engine.engine, *OWN_OPTIONS[engine.engine]]
        return subprocess.run(command, input="task", cwd=engine.workspace, capture_output=True, text=True).stdout

    def timed(run):
        folder.mkdir()
        engine.script[:], said = [engine.write(folder / f"file{number}") for number in range(files)], []
        figure = elapsed_ms(lambda: said.append(run()))
        assert ANSWER in said[0] and len(list(folder.iterdir())) == files, said
        shutil.rmtree(folder)
        return figure

    return {engine.engine: timed(routed), f"own_{engine.engine}": timed(direct)}


def at_both_sizes(name):
    with tempfile.TemporaryDirectory(dir=programs.CACHE) as folder:  # Codex refuses a home under /tmp
        box = swarm_user(Sandbox(Path(folder).resolve() / "user"), programs.NEW_HOST)
        with (
            mock.patch.dict(os.environ, box.env, clear=True),
            EngineRig(name, box) as engine,
            booted(programs.NEW_HOST, box.home.root, workspace=engine.workspace) as host,
        ):
            box.env |= os.environ  # with what keeps the engine from calling its maker
            update_settings(**{f"engine_{name}": True})
            stage = Stage(Rig(box, host))
            with watching(box):
                wait_for(lambda: not stage.call(stage.open(), "swarm_status").failed, "the link")
                sample(stage, engine, 1)  # an engine's first run sets up its home
                figures = [medians(sample(stage, engine, files) for _run in range(RUNS)) for files in (3, 30)]
            engine.shutdown()
    return figures


def measure():
    for name, title in TITLES.items():
        line = (f"A turn that routes it to {title}", IN_DSH, name, f"`{name}` run directly", f"own_{name}")
        yield from rows(*at_both_sizes(name), line)
