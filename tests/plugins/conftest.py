import pytest

from paoding.plugins import verify_start
from support.plugin_rig import Rig
from support.registry import Registry


@pytest.fixture
def rig(box):
    with Registry() as registry:
        yield Rig(box, registry)


@pytest.fixture
def no_trial(monkeypatch):
    """For tests of what pnpm does to the files. A trial boot would only add seconds to them."""
    monkeypatch.setattr(verify_start.StartVerifier, "verify", lambda *_arguments: {})


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(verify_start, "START_SECONDS", 5)
