"""The real engines, called from DSH: `python3 tests/run.py tests/swarm/real_engines_routed.py` (a 1 GB install)."""

import json
import tempfile
from pathlib import Path

import pytest

from engines.rig import ANSWER, Rig, Unfinished
from paoding.base.settings import update_settings
from paoding.engines.model import ENGINES
from support import programs
from support.live_swarm import swarm_rig
from support.waiting import wait_for


@pytest.fixture(scope="module")
def shared_rig():
    with (
        tempfile.TemporaryDirectory(dir=programs.CACHE) as folder,  # Codex refuses a home under /tmp
        swarm_rig(Path(folder).resolve() / "user", programs.NEW_HOST) as rig,
    ):
        yield rig


@pytest.fixture(params=ENGINES)
def engine(request, stage):
    box = stage.rig.box
    with Rig(request.param, box) as rig:
        yield rig
        rig.shutdown()
    (box.bin / "node").unlink()
    for folder in (rig.workspace, rig.outside):
        folder.rmdir()


def test_an_engine_completes_is_stopped_and_continues_at_the_callers_level(stage, service, engine):
    update_settings(**{f"engine_{engine.engine}": True})
    session, target = stage.open(), stage.rig.host.workspace / f"{engine.engine}.txt"
    stage.rig.type(session, "/permission read-only")
    engine.script[:] = [engine.write(target)]
    args = {"prompt": "first-task", "description": "d", "engine": engine.engine, "continuable": True}
    assert ANSWER in stage.call(session, "subagent_routed", **args, run_in_background=False).result
    assert not target.exists()
    control = {"id": service.live.children.everyone()[0].id}

    engine.script[:] = [Unfinished("half a thought")]
    stage.call(session, "subagent_control", action="continue", prompt="second-task", **control)
    wait_for(lambda: not engine.script)
    assert "Cancelled: 1" in stage.call(session, "subagent_control", action="stop", **control).result

    stage.rig.type(session, "/permission workspace-write")
    engine.script[:] = [engine.write(target), "third-answer"]
    stage.call(session, "subagent_control", action="continue", prompt="third-task", **control)
    wait_for(lambda: "third-answer" in stage.heard(session))
    assert target.exists() and "first-task" in json.dumps(engine.requests[-1])
