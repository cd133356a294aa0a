"""Going back to a snapshot: after a failed upgrade, after a crash, or when the user asks."""

import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.files import real_path
from paoding.base.i18n import _, listed
from paoding.base.locks import BusyError
from paoding.host import processes
from paoding.host.home import Home
from paoding.host.lock import host_lock
from paoding.plugins import desktop, snapshots, store
from paoding.plugins.snapshots import Snapshot


class ChangedSinceError(PaodingError):
    def __init__(self, names: list[str]) -> None:
        message = _("These have changed since the upgrade, and going back takes that back too: {names}.")
        super().__init__(message.format(names=", ".join(names)))
        self.names = names


@dataclass(frozen=True)
class Recovery:
    snapshot: Snapshot
    error: PaodingError | None

    def __str__(self) -> str:
        if self.error is None:
            message = _("The upgrade of {name} in {profile} was cut short, and has been rolled back.")
        else:
            message = _("The upgrade of {name} in {profile} was cut short, and is not rolled back yet. {cause}")
        record = self.snapshot.record
        return message.format(
            name=listed(change.name for change in record.changes), profile=record.profile, cause=self.error
        )


def roll_back(home: Home, snapshot: Snapshot, accepted: Collection[str] = (), *, at_once: bool = False) -> None:
    """`accepted` are the later changes that the user has agreed to lose. The caller holds the upgrade lock."""
    profile = home.profile(snapshot.record.profile)
    if snapshot.is_unfinished and not at_once:
        processes.end_orphans([real_path(profile.directory), real_path(Path(tempfile.gettempdir()))], snapshot.mark)
    desktop.require_quit(profile)
    try:
        snapshot.reserve.unlink(missing_ok=True)
        with host_lock(profile.manifest, timeout=10):
            changed = snapshots.changed_since(snapshot, profile, by_pnpm_too=not at_once)
            if set(changed) - set(accepted):
                raise ChangedSinceError(changed)
            snapshots.restore(snapshot, profile)
    except OSError as error:
        raise PaodingError(describe_os_error(error), _("Close DSH and undo the upgrade again.")) from error


def undo(home: Home, snapshot: Snapshot, accepted: Collection[str] = ()) -> None:
    with store.exclusive(home, "upgrade", timeout=0):
        roll_back(home, _still_there(home, snapshot), accepted)


def keep(home: Home, snapshot: Snapshot) -> None:
    """Leave the profile as it is, and give up the way back."""
    with store.exclusive(home, "upgrade", timeout=0):
        snapshots.discard(_still_there(home, snapshot))


def _still_there(home: Home, snapshot: Snapshot) -> Snapshot:
    for current in snapshots.latest_per_profile(home):
        if current.folder == snapshot.folder:
            return current
    raise PaodingError(_("That upgrade is no longer the last one in its profile."))


def unfinished(home: Home) -> list[Snapshot]:
    return [snapshot for snapshot in snapshots.latest_per_profile(home) if snapshot.is_unfinished]


def recover(home: Home) -> list[Recovery]:
    """Roll back what a crash left unfinished. An upgrade that is still running holds the lock, and is left alone."""
    if not unfinished(home):
        return []
    try:
        with store.exclusive(home, "upgrade", timeout=0):
            return [_recover(home, snapshot) for snapshot in unfinished(home)]
    except BusyError:
        return []


def _recover(home: Home, snapshot: Snapshot) -> Recovery:
    try:
        roll_back(home, snapshot)
    except PaodingError as error:
        return Recovery(snapshot, error)
    return Recovery(snapshot, None)
