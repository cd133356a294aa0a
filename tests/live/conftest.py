import os
from unittest import mock

import pytest

from support.live_rig import live_rig, served
from support.programs import HOSTS


@pytest.fixture(scope="module", params=HOSTS)
def shared_rig(request, tmp_path_factory):
    with live_rig(tmp_path_factory.mktemp("live") / "user", request.param) as rig:
        yield rig


@pytest.fixture
def rig(shared_rig, box):
    """One host serves a whole file; each test runs as its user, with the model's script reset."""
    shared_rig.model.reset()
    with mock.patch.dict(os.environ, shared_rig.box.env, clear=True):
        yield shared_rig


@pytest.fixture
def service(rig):
    with served(rig.home) as running:
        yield running
