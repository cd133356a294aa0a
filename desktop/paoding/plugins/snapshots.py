"""Copies of what pnpm changes in a profile, and putting them back with no network, store or pnpm.

Nothing else in the profile is copied or restored, so the user's `cordis.patch.yml` is always the current one.
"""

import contextlib
import errno
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import Json, read_bytes, read_json, real_path, section, write_atomic
from paoding.base.i18n import _
from paoding.host.home import Home, Profile, bundles_of
from paoding.host.trees import copy_tree, remove_tree
from paoding.plugins import store
from paoding.plugins.inventory import LOCKFILE, MODULES, WORKSPACE, installed_plugins

_FILES = ("package.json", LOCKFILE, WORKSPACE)
_SPARE_BYTES = 128 * 1024


class Change(msgspec.Struct, frozen=True):
    name: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.name} {self.old} → {self.new}"


class Entry(msgspec.Struct, frozen=True):
    spec: str
    enabled: bool
    revision: str | None


class Record(msgspec.Struct, frozen=True):
    profile: str
    status: Literal["upgrading", "upgraded", "restoring"]
    changes: tuple[Change, ...]
    plugins: dict[str, Entry]  # as we last left the profile, to notice what others changed since
    workspace: bytes | None
    taken_at: float
    manifest: Json = {}  # as the upgrade left it


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    record: Record

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def reserve(self) -> Path:
        """Disk space held for the way back, which must work when the upgrade has filled the disk."""
        return self.folder / "reserve"

    @property
    def mark(self) -> str:
        return self.folder.name

    @property
    def is_unfinished(self) -> bool:
        return self.record.status != "upgraded"

    def updated(self, **changes: object) -> "Snapshot":
        record = msgspec.structs.replace(self.record, **changes)
        store.save(self.folder / "record.json", record)
        return Snapshot(self.folder, record)


def _root(home: Home) -> Path:
    return home.own_dir / "snapshots"  # on the profiles' volume, so that restoring is a rename


def _folders(home: Home) -> list[Path]:
    return sorted(_root(home).glob("[0-9]*"))


def all_snapshots(home: Home) -> list[Snapshot]:
    """Oldest first."""
    records = ((folder, store.load(folder / "record.json", Record)) for folder in _folders(home))
    return [Snapshot(folder, record) for folder, record in records if record]


def latest_per_profile(home: Home) -> list[Snapshot]:
    """The one that each profile would go back to. The most recent is last."""
    latest = {
        one.record.profile: one for one in all_snapshots(home) if home.profile(one.record.profile).directory.is_dir()
    }
    return sorted(latest.values(), key=lambda snapshot: snapshot.folder)


def entries(profile: Profile) -> dict[str, Entry]:
    return {
        name: Entry(
            plugin.spec, plugin.enabled, None if plugin.source.kind == "link" else plugin.commit or plugin.version
        )
        for name, plugin in installed_plugins(profile).items()
    }


def take(home: Home, profile: Profile, *changes: Change) -> Snapshot:
    """The record is written last: a folder without one is an unfinished copy."""
    for leftover in _folders(home):
        if not (leftover / "record.json").exists():
            remove_tree(leftover)
    number = max((int(folder.name) for folder in _folders(home) if folder.name.isdigit()), default=0) + 1
    record = Record(
        profile.name, "upgrading", changes, entries(profile), read_bytes(profile.directory / WORKSPACE), time.time()
    )
    snapshot = Snapshot(_root(home) / f"{max(number, time.time_ns())}", record)
    snapshot.files.mkdir(parents=True)
    try:
        for name in (*_FILES, MODULES):
            copy_tree(real_path(profile.directory / name), snapshot.files / name)
        needed = _SPARE_BYTES + sum(len(read_bytes(snapshot.files / name) or b"") for name in _FILES)
        snapshot.reserve.write_bytes(os.urandom(needed))  # a file system that compresses would hold none for zeros
        return snapshot.updated()
    except BaseException:
        discard(snapshot)
        raise


def restore(snapshot: Snapshot, profile: Profile) -> None:
    """Each step can be repeated, so a restore that is cut short is finished by the next."""
    saved, modules = snapshot.files / MODULES, real_path(profile.directory / MODULES)
    has_modules = saved.exists() or snapshot.record.status == "restoring"  # disk cleaners hunt for node_modules
    if not (has_modules and (snapshot.files / profile.manifest.name).exists()):
        raise PaodingError(
            Problem.at(snapshot.files, _("Part of this snapshot has been deleted, so it cannot be used."))
        )
    snapshot.updated(status="restoring")
    unwanted = modules.with_name(".node_modules.paoding-unwanted")
    if saved.exists():
        remove_tree(unwanted)
        if modules.exists():
            modules.rename(unwanted)
        try:
            saved.rename(modules)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            copy_tree(saved, modules)
    with contextlib.suppress(OSError):  # Windows keeps a loaded native module, which is harmless there
        remove_tree(unwanted)
    for name in _FILES:
        _restore_file(snapshot.files / name, profile.directory / name)
    discard(snapshot)


def _restore_file(saved: Path, path: Path) -> None:
    data = read_bytes(saved)
    if data is None:
        path.unlink(missing_ok=True)
        return
    if data != read_bytes(path):
        write_atomic(path, data)
    path.chmod(saved.stat().st_mode)


def discard(snapshot: Snapshot) -> None:
    (snapshot.folder / "record.json").unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # the next snapshot clears what is left
        remove_tree(snapshot.folder)


def changed_since(snapshot: Snapshot, profile: Profile, *, by_pnpm_too: bool = True) -> list[str]:
    """What a restore would take back although it was not our doing."""
    record = snapshot.record
    try:
        now = entries(profile)
    except PaodingError:
        return [] if snapshot.is_unfinished else [profile.manifest.name]
    ours = {change.name for change in record.changes} if snapshot.is_unfinished else set()

    def differs(before: Entry | None, after: Entry | None) -> bool:
        if before is None or after is None or (before.spec, before.enabled) != (after.spec, after.enabled):
            return True
        return by_pnpm_too and after.revision not in (None, before.revision)

    names = sorted((now.keys() | record.plugins.keys()) - ours)
    changed = [name for name in names if differs(record.plugins.get(name), now.get(name))]
    if not snapshot.is_unfinished and read_bytes(profile.directory / WORKSPACE) != record.workspace:
        changed.append(WORKSPACE)
    if not snapshot.is_unfinished and _besides(changed, read_json(profile.manifest)) != _besides(
        changed, record.manifest
    ):
        changed.append(profile.manifest.name)
    return changed


def _besides(plugins: list[str], manifest: Json) -> Json:
    """What a manifest says apart from its dependencies, and apart from whether these plugins are on."""
    bundles = [name for name in bundles_of(manifest) if name not in plugins]
    dsh = section(manifest, "dsh") | {"profile": section(manifest, "dsh", "profile") | {"bundles": bundles}}
    return manifest | {"dependencies": None, "dsh": dsh}


def discard_finished(home: Home) -> None:
    """For uninstall. An unfinished upgrade keeps its way back."""
    for snapshot in all_snapshots(home):
        if not snapshot.is_unfinished:
            discard(snapshot)
    for folder in (_root(home), home.own_dir):
        with contextlib.suppress(OSError):  # not empty
            folder.rmdir()
