"""A short draw from each of the long runs in soak.py."""

import os
import random

import pytest

from faults import fuzz, kills, limits
from paoding.host.lock import host_lock


@pytest.mark.parametrize("saving", [False, True], ids=["apply", "save"])
def test_a_kill_at_a_random_point_loses_nothing(box, saving):
    assert kills.kill_writes(box, random.Random(1), 4, saving=saving).total() == 4


@pytest.mark.parametrize("target", fuzz.TARGETS, ids=lambda target: target.__name__)
def test_mutated_input_is_refused_or_understood(box, target):
    for seed in range(30 if target in (fuzz.config, fuzz.manifest) else 150):
        target(box, random.Random(seed))


@pytest.mark.parametrize("case", limits.QUICK)
def test_input_past_a_limit_is_refused_within_the_caps(box, case):
    limits.try_limit(box, *limits.QUICK[case])


def test_the_empty_lock_that_dsh_leaves_on_a_full_disk_is_taken_over(box):
    lock = box.write("profiles/web/package.json.lock", "")
    os.utime(lock, (0, 0))
    with host_lock(box.home.profile("web").manifest):
        assert lock.read_text() == f"{os.getpid()}\n"
