"""Making fixes, with a backup, and taking them back."""

import contextlib
import hashlib
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes
from paoding.base.i18n import _
from paoding.doctor.diagnose import Progress, diagnose
from paoding.doctor.model import Diagnosis, Fix, Repair
from paoding.generate import landing
from paoding.generate.draft import Change, Draft
from paoding.host.home import Home
from paoding.host.lock import host_lock

_RECORD = "fixes.json"


class _File(msgspec.Struct, frozen=True):
    name: str  # below the home, and below the backup's folder
    existed: bool
    digest_after: str


class _Record(msgspec.Struct, frozen=True):
    fixes: tuple[str, ...]
    files: tuple[_File, ...]
    format: Literal[1] = 1


def repair(
    home: Home,
    before: Diagnosis,
    fixes: Sequence[Fix],
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Repair:
    """The outcome is what a whole new examination says, trial start included."""
    labels = tuple(fix.label for fix in fixes)
    with landing.write_lock(home):
        draft = Draft()
        for path, data in before.seen.items():
            if draft.original(path) != data:
                raise PaodingError(Problem.at(path, _("The file has changed since it was checked. Check again.")))
        for fix in fixes:
            fix.edit(draft)
        folder = _back_up(home, draft, labels)
        _land(draft.changes(), home)
    after = diagnose(home, progress, cancel)
    if not after.count("error"):
        return Repair("verified" if after.was_booted else "unverified", labels, folder, after)
    if before.count("error"):
        return Repair("incomplete", labels, folder, after)
    undo(home)
    return Repair("taken-back", (), folder, before)


def last_backup(home: Home) -> Path | None:
    """Of the latest fixes that have not been taken back."""
    return max((record.parent for record in home.backups_dir.glob(f"doctor-*/{_RECORD}")), default=None)


def undo(home: Home) -> tuple[str, ...]:
    """Returns the fixes that it took back. If any file has been edited since, it changes nothing."""
    with landing.write_lock(home):
        folder = last_backup(home)
        if folder is None:
            raise PaodingError(_("There are no fixes to take back."))
        draft, record = Draft(), _read_record(folder / _RECORD)
        for file in reversed(record.files):
            path = home.root / file.name
            earlier = read_bytes(folder / file.name)
            if file.existed and earlier is None:
                raise PaodingError(Problem.at(folder / file.name, _("This backup is missing, so nothing was changed.")))
            if _digest(draft.original(path)) not in (file.digest_after, _digest(earlier)):
                message = _("The file has changed since the fix, so nothing was taken back. The backup is in {folder}.")
                raise PaodingError(Problem.at(path, message.format(folder=folder)))
            draft.write(path, earlier)
        draft.write(folder / _RECORD, None)
        _land(draft.changes(), home)
    return record.fixes


def _back_up(home: Home, draft: Draft, labels: tuple[str, ...]) -> Path:
    folder = home.new_backup_folder(time.strftime("doctor-%Y%m%d-%H%M%S", time.gmtime()))  # local time can step back
    files = []
    for change in draft.changes():
        if change.path.is_relative_to(home.root) and not change.path.is_relative_to(home.backups_dir):
            name = change.path.relative_to(home.root).as_posix()
            files.append(_File(name, change.before is not None, _digest(change.after)))
            if change.before is not None:
                draft.write_first(folder / name, change.before)
    draft.write_first(folder / _RECORD, msgspec.json.format(msgspec.json.encode(_Record(labels, tuple(files)))))
    return folder


def _land(changes: list[Change], home: Home) -> None:
    paths = {change.path for change in changes}
    with contextlib.ExitStack() as stack:
        for profile in home.profiles():
            if profile.manifest in paths and profile.patch not in paths:  # for a patch, `land` takes this same lock
                stack.enter_context(host_lock(profile.manifest))
        landing.land(changes, home)


def _read_record(path: Path) -> _Record:
    try:
        return msgspec.json.decode(read_bytes(path) or b"", type=_Record)
    except msgspec.MsgspecError as error:
        raise PaodingError(Problem.at(path, _("This record cannot be read: {cause}").format(cause=error))) from error


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
