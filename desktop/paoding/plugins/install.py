"""Running an upgrade's commands, and putting right what the host and pnpm change on the side."""

import contextlib
import json
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_json, section, write_atomic
from paoding.base.i18n import _
from paoding.host.home import bundles_of
from paoding.host.lock import host_lock
from paoding.host.processes import MARK, Followed
from paoding.host.trees import remove_tree
from paoding.plugins.environment import command_line
from paoding.plugins.inventory import MODULES
from paoding.plugins.plan import Batch, Step
from paoding.plugins.pnpm import recorded_store
from paoding.plugins.snapshots import Snapshot

DEADLINE_SECONDS = 600.0
FETCH_TIMEOUT_SECONDS = 60
# `dsh plugin` runs whichever pnpm is first on PATH. This stands there, and runs the one that fits.
_SHIM = (
    ("pnpm.cmd", b"@%PAODING_PNPM% %*\r\n")
    if os.name == "nt"
    else ("pnpm", b'#!/bin/sh\neval "exec $PAODING_PNPM \\"\\$@\\""\n')
)


def install(batch: Batch, snapshot: Snapshot, say: Callable[[str], None], cancel: threading.Event) -> None:
    """Raises PaodingError if a command fails. That it returns proves nothing."""
    step, profile = batch.first, batch.first.profile
    env = _environment(step) | {MARK: snapshot.mark}
    try:
        # `dsh plugin` takes the lock itself.
        with host_lock(profile.manifest) if profile.is_desktop else contextlib.nullcontext():
            if step.plugin.source.kind == "file":  # pnpm 11 keeps its copy of a folder for as long as it is there
                remove_tree(profile.directory / MODULES / step.plugin.name)
            for argv, shown in zip(batch.commands, batch.shown_commands, strict=True):
                say(f"$ {shown}")
                _run(argv, env, profile.directory, say, cancel)
    finally:
        with contextlib.suppress(PaodingError):  # what could not be put right fails the verification
            _keep_bundles(step, snapshot)


def _environment(step: Step) -> dict[str, str]:
    env = step.pnpm.launch.environment()
    shim = places.cache_dir() / "bin" / _SHIM[0]
    write_atomic(shim, _SHIM[1])
    shim.chmod(0o700)
    env |= {"PAODING_PNPM": command_line(step.pnpm.launch.argv), "DSH_HOME": str(step.profile.directory.parents[1])}
    env["PATH"] = os.pathsep.join((str(shim.parent), env["PATH"]))
    settings = {
        "fetch_retries": "0",  # a dead registry would cost over a minute
        "fetch_timeout": str(FETCH_TIMEOUT_SECONDS * 1000),
        "update_notifier": "false",
        "registry": step.pnpm.config["registry"],  # pnpm 11.7 reports the workspace's own, and then `add` ignores it
    }
    if (store := recorded_store(step.profile)) and Path(store).is_dir():
        settings["store_dir"] = str(Path(store).parent)  # a desktop session may lack the PNPM_HOME that chose it
    prefix = "pnpm_config_" if step.pnpm.major >= 11 else "npm_config_"
    return env | {prefix + name: value for name, value in settings.items()}


def _run(
    argv: tuple[str, ...], env: dict[str, str], folder: Path, say: Callable[[str], None], cancel: threading.Event
) -> None:
    output = []
    with Followed(argv, env, folder, cancel) as command:
        for line in command.lines(DEADLINE_SECONDS):
            output.append(line)
            say(line)
        if command.exit_code is None:
            raise PaodingError(_("It did not finish within {n:.0f} seconds.").format(n=DEADLINE_SECONDS))
        if command.exit_code:
            raise PaodingError(_explain("\n".join(output), command.exit_code))


def unapproved_builds(names: str) -> str:
    message = _(
        "{names} wants to run a build script, which you have not approved. "
        'If you trust it, set it to true under "allowBuilds" in the profile\'s pnpm-workspace.yaml and try again.'
    )
    return message.format(names=names)


def _explain(output: str, code: int) -> str:
    """pnpm's error codes can mislead, so only those that mean one thing are put into words."""
    if "IGNORED_BUILDS" in output and (names := re.search(r"Ignored build scripts: (.+?)\.?$", output, re.MULTILINE)):
        return unapproved_builds(names[1])
    advice = {
        "GIT_DEP_PREPARE_NOT_ALLOWED": _("It needs a build script that you have not approved."),
        "NO_MATURE_MATCHING_VERSION": _("Your minimumReleaseAge setting holds this release back. Try again later."),
        "UNEXPECTED_STORE": _("This pnpm cannot use the store that the profile was installed from."),
        "EPERM": _("A file is in use or protected. Close DSH and try again."),
        "EBUSY": _("A file is in use or protected. Close DSH and try again."),
        "ENOSPC": _("The disk is full. Free some space and try again."),
    }
    known = next((text for sign, text in advice.items() if sign in output), None)
    said = re.search(r"(?m)^.*(?:ERR_PNPM|installation rejected).*(?:\n+\s+×.*)?", output)
    said = said or re.search(r"(?im)^.*\berror\b.*", output)
    summary = known or _("The command exited with status {code}.").format(code=code)
    return f"{summary} {' '.join(said[0].split())[:300]}" if said else summary


def _keep_bundles(step: Step, snapshot: Snapshot) -> None:
    """An earlier host switches every plugin back on, and removing and adding a plugin moves it to the end."""
    if len(step.commands) == 1 and step.host.generation.keeps_plugins_off:
        return
    path = step.profile.manifest
    before = read_json(snapshot.files / path.name)
    if bundles_of(read_json(path)) == bundles_of(before):
        return
    with host_lock(path):
        now = read_json(path)
        if section(now, "dependencies").keys() == section(before, "dependencies").keys():  # or someone else was here
            section(now, "dsh", "profile")["bundles"] = bundles_of(before)
            write_atomic(path, json.dumps(now, indent=2, ensure_ascii=False).encode() + b"\n")
