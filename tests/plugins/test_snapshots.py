import errno
import shutil
from pathlib import Path

import pytest

from paoding.base.errors import PaodingError
from paoding.plugins import rollback, snapshots


@pytest.fixture
def upgraded(rig):
    """A snapshot, and the contents that it stands for."""
    rig.lay_out({"a": "1.0.0"})
    profile = rig.home.profile("web")
    (profile.directory / "node_modules/linked").symlink_to("../../../../checkout")
    rig.box.write(rig.box.root / "checkout/work.js", "mine")
    before = rig.contents()
    snapshot = snapshots.take(rig.home, profile, snapshots.Change("a", "1.0.0", "1.1.0"))
    rig.lay_out({"a": "1.1.0"})
    return snapshot, before


def test_a_restore_that_fails_halfway_is_finished_later(rig, upgraded, monkeypatch):
    def disk_full(*_arguments):
        raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as full:
        full.setattr(snapshots, "write_atomic", disk_full)
        assert "disk is full" in str(rollback.recover(rig.home)[0])
    assert rollback.recover(rig.home)[0].error is None
    assert rig.contents() == upgraded[1]
    assert (rig.box.root / "checkout/work.js").read_text() == "mine"


def test_a_profile_on_another_volume_is_restored_by_copying(rig, upgraded, monkeypatch):
    def rename_within_a_folder(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "cross-device link")
        source.replace(target)

    monkeypatch.setattr(Path, "rename", rename_within_a_folder)
    rollback.undo(rig.home, upgraded[0])
    assert rig.contents() == upgraded[1]


def test_a_snapshot_that_was_cleaned_out_changes_nothing(rig, upgraded):
    shutil.rmtree(upgraded[0].files / "node_modules")
    now = rig.contents()
    with pytest.raises(PaodingError, match="has been deleted"):
        rollback.undo(rig.home, upgraded[0])
    assert rig.contents() == now
