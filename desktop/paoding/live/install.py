"""Installing, renewing and removing the bridge. None of it needs the network or pnpm."""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from paoding.base import yamltree, yamlwrite
from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.generate import landing
from paoding.generate.draft import Draft
from paoding.host import processes
from paoding.host.home import Home, Profile
from paoding.host.installs import find_hosts
from paoding.host.patchfile import PatchFile
from paoding.host.trial_home import build_trial_home
from paoding.live import bridge, profiles
from paoding.live.discovery import ROW_ID, hosts_dir

_CHECK_TIMEOUT = 60


def install(home: Home, name: str = "") -> list[str]:
    """Into one profile, or all that can have it. DSH is asked first, about a copy. Returns their names."""
    chosen = _chosen(home, name)
    for profile in chosen:
        _ask_dsh(home, profile, _with_row(Draft().patch(profile.patch), home, profile))
    _change(home, lambda draft: _add(draft, home, chosen))
    return [profile.name for profile in chosen]


def remove(home: Home, name: str = "") -> list[str]:
    """From one profile, or from all. Returns the names of those that had it."""
    if name and name not in (profile.name for profile in home.profiles()):
        raise PaodingError(_('There is no profile "{name}".').format(name=name))
    chosen = [profile for profile in profiles.with_bridge(home) if name in ("", profile.name)]

    def take_out(draft: Draft) -> None:
        for profile in chosen:
            patch = draft.patch(profile.patch)
            draft.write_patch(patch.without_rows(profiles.bridge_rows(patch)))

    _change(home, take_out)
    if not profiles.with_bridge(home):
        for path in hosts_dir(home).glob("*.json*"):
            path.unlink(missing_ok=True)
        for folder in (hosts_dir(home), home.own_dir):
            with contextlib.suppress(OSError):  # not empty
                folder.rmdir()
    return [profile.name for profile in chosen]


def keep_current(home: Home) -> None:
    """Where it is installed, bring it up to this version of the app and mend its files. Otherwise write nothing."""

    def renew(draft: Draft) -> None:
        _add(draft, home, [one for one in profiles.with_bridge(home) if not _switched_off(draft.patch(one.patch))])

    renew(trial := Draft())
    if trial.changes():
        _change(home, renew)


def _chosen(home: Home, name: str) -> list[Profile]:
    possible = profiles.eligible(home)
    if not name:
        return [profile for profile in possible if profile.manifest.exists()] or possible
    if chosen := [profile for profile in possible if profile.name == name]:
        return chosen
    message = _('"{name}" is not a profile with DSH\'s web page. The bridge can go into: {profiles}.')
    raise PaodingError(message.format(name=name, profiles=", ".join(profile.name for profile in possible)))


def _add(draft: Draft, home: Home, chosen: Sequence[Profile]) -> None:
    for profile in chosen:
        for path, data in bridge.files(home).items():  # before the row that names them
            draft.write(path, data)
        draft.write(profile.patch, _with_row(draft.patch(profile.patch), home, profile).to_bytes())


def _with_row(patch: PatchFile, home: Home, profile: Profile) -> PatchFile:
    """A row that DSH has only laid out afresh stays as it is."""
    row, present = bridge.row(home, profile), profiles.bridge_rows(patch)
    if _parsed_rows(patch) == [row]:
        return patch
    others = patch.without_rows(present)
    if any(other["id"].text == ROW_ID for entry in others.entries for other in entry["insert"].sequence):
        raise PaodingError(Problem.at(patch.path, _('Remove the row "{id}" from this file first.').format(id=ROW_ID)))
    # In its old place, because the user's own entries about the row count only after it.
    after = present[0].insert_line - 1 if present and _is_alone(patch) else None
    return others.with_entries(yamlwrite.block([{"insert": [row]}]), after=after)


def _is_alone(patch: PatchFile) -> bool:
    ours = profiles.bridge_rows(patch)[0]
    return all(row == ours or row.insert_line != ours.insert_line for row in patch.inserted_rows)


def _parsed_rows(patch: PatchFile) -> list[dict[str, object]]:
    """Ours alone, so that a mistake elsewhere in the file is not blamed on the bridge. A damaged one counts as none."""
    try:
        return [yamltree.parse(row.text, patch.path).sequence[0].plain() for row in profiles.bridge_rows(patch)]
    except PaodingError:
        return []


def _switched_off(patch: PatchFile) -> bool:
    return any(row.get("disabled") is True for row in _parsed_rows(patch))


def _change(home: Home, edit: Callable[[Draft], None]) -> None:
    def attempt() -> None:
        edit(draft := Draft())
        patches = b"".join(draft.read(profile.patch) or b"" for profile in {*home.profiles(), home.profile("web")})
        for folder in home.own_dir.glob(bridge.FOLDER_PATTERN):
            for path in folder.iterdir() if folder.name.encode() not in patches else ():
                draft.write(path, None)
        landing.land(draft.changes(), home)

    with landing.write_lock(home):
        landing.retry_if_changed(attempt)


def _ask_dsh(home: Home, profile: Profile, patch: PatchFile) -> None:
    """Raises unless the profile's own DSH composes a copy of it with the bridge's row in."""
    launcher = find_hosts(load_settings()).of(profile).launcher
    if launcher is None:
        raise PaodingError(_("No DSH was found, so the bridge was not installed. Install DSH, or set its path."))
    with tempfile.TemporaryDirectory(prefix="paoding-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        if profile.manifest.exists():
            copy = build_trial_home(root, home, profile, None, with_home_patch=False)
        else:
            copy = Profile(root / "profiles" / profile.name)
            copy.directory.mkdir(parents=True)
        copy.patch.write_bytes(patch.to_bytes())
        env = processes.child_environment(launcher, DSH_HOME=str(root), DSH_TELEMETRY_DISABLED="1")
        try:
            result = processes.run([launcher, "--profile", copy.name, "--dump-config"], env, _CHECK_TIMEOUT, root)
        except subprocess.TimeoutExpired as error:
            raise PaodingError(_("DSH did not answer, so the bridge was not installed.")) from error
    if result.returncode or bridge.folder(home).name not in result.stdout:
        lines = [line for line in processes.redact(result.stderr).splitlines() if line.strip()]
        cause = next((line for line in lines if "Error" in line), "".join(lines[-1:]))
        message = _('DSH cannot load profile "{name}", so the bridge was not installed. {cause}')
        raise PaodingError(message.format(name=profile.name, cause=cause).strip())
