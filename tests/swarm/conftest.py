import os
from unittest import mock

import pytest

from paoding.base import places
from paoding.live.children.store import Store
from support.live_rig import served
from support.live_swarm import Stage, swarm_rig
from support.programs import HOSTS
from support.waiting import wait_for

CONFIG = """\
main_agent_extra: []
roles:
  greedy: {tools: ["s*", read]}
workspaces:
  /plain: {main_agent_remove: [swarm_run, subagent_routed]}
"""


@pytest.fixture(scope="module", params=HOSTS)
def shared_rig(request, tmp_path_factory):
    with swarm_rig(tmp_path_factory.mktemp("swarm") / "user", request.param, CONFIG) as rig:
        yield rig


@pytest.fixture
def stage(shared_rig, box):
    """One host serves a whole file. Each test starts from the same settings and an empty board."""
    shared_rig.model.reset()
    with mock.patch.dict(os.environ, shared_rig.box.env, clear=True):
        settings, stage, store = places.settings_file().read_bytes(), Stage(shared_rig), Store(shared_rig.home)
        for one in store.load():
            store.delete(one)
        yield stage
        stage.gate.set()
        places.settings_file().write_bytes(settings)
        wait_for(lambda: not stage.live_children(), "every child to be gone")


@pytest.fixture
def service(stage):
    with served(stage.rig.home) as running:
        yield running
