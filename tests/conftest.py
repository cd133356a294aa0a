import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from support.sandbox import Sandbox

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def box(tmp_path):
    """Every test runs as a scratch user, in this process and in its children."""
    sandbox = Sandbox(tmp_path / "user")
    with mock.patch.dict(os.environ, sandbox.env, clear=True):
        yield sandbox
