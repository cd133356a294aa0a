"""Whether an upgrade worked, judged by what is installed and by whether DSH starts. Each fault is a PaodingError."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import trial
from paoding.host.home import Home
from paoding.host.processes import MARK
from paoding.plugins import release_delay, snapshots, versions
from paoding.plugins.compatibility import unmet_requirement
from paoding.plugins.install import unapproved_builds
from paoding.plugins.inventory import LOCKFILE, Plugin, install_record, installed_plugins, read_text, section
from paoding.plugins.plan import Step
from paoding.plugins.snapshots import Snapshot

START_SECONDS = trial.DEADLINE_SECONDS
# It only names conversations, and the 0.1.5 build on PyPI cannot start with it.
_NOT_ON_TRIAL = ("session-title-llm",)


class YoungReleaseError(PaodingError):
    def __init__(self, releases: str) -> None:
        message = _("{releases} came out less than 24 hours ago, so installing it needs its own confirmation.")
        super().__init__(message.format(releases=releases))


def verify_files(step: Step, snapshot: Snapshot, *, allow_young: bool) -> None:
    profile, before = step.profile, step.plugin
    plugins = installed_plugins(profile)
    after = plugins.get(before.name)
    if after is None or not _is_target(step, after):
        message = _("The command reported success, but {found} is installed instead of {target}. The cause is unknown.")
        found = after and (after.commit[:7] or after.version)
        raise PaodingError(message.format(found=found or _("nothing"), target=step.finding.target))
    if versions.is_newer(before.version, after.version):
        raise PaodingError(_("It would be a downgrade, to {version}.").format(version=after.version))
    if not after.source.is_same_place(before.source):
        raise PaodingError(_("pnpm changed where the plugin comes from."))
    if needed := unmet_requirement(after.manifest, step.host.version, profile):
        raise PaodingError(_("It needs DSH {range}, and you have {host}.").format(range=needed, host=step.host.version))
    if section(before.manifest, "dsh", "bundle") and not section(after.manifest, "dsh", "bundle"):
        raise PaodingError(_("The new version is no longer a DSH plugin."))
    others = snapshots.changed_since(snapshot, profile)
    others += [
        name for name, entry in snapshot.record.plugins.items() if entry.revision and _is_gone(plugins.get(name))
    ]
    if others or after.enabled != before.enabled:
        raise PaodingError(
            _("More changed than was asked for: {names}.").format(names=", ".join(others or [after.name]))
        )
    if unbuilt := _unbuilt(profile.directory) - _unbuilt(snapshot.files):
        raise PaodingError(unapproved_builds(", ".join(sorted(unbuilt))))
    young = release_delay.waived(profile.directory) - release_delay.waived(snapshot.files)
    if young and not allow_young:
        raise YoungReleaseError(", ".join(sorted(young)))


def _is_gone(plugin: Plugin | None) -> bool:
    return plugin is not None and plugin.version is None


def _is_target(step: Step, after: Plugin) -> bool:
    if step.plugin.source.kind == "git":
        return after.version is not None and after.commit == step.finding.digest
    is_locked = not step.finding.digest or step.finding.digest in read_text(step.profile.directory / LOCKFILE)
    return is_locked and after.version == step.finding.target


def _unbuilt(folder: Path) -> set[str]:
    """pnpm 10 skips an unapproved build script and still exits 0."""
    return {name[0] + name[1:].partition("@")[0] for name in install_record(folder).get("ignoredBuilds") or ()}


def verify_start(
    home: Home, step: Step, snapshot: Snapshot, say: Callable[[str], None], cancel: threading.Event
) -> str | None:
    """Returns why the start could not be verified, or None when it was."""
    launcher = step.host.launcher
    if launcher is None or (step.profile.is_desktop and not step.host.is_desktop):
        return _("DSH Desktop's own dsh was not found.")
    environment = step.pnpm.launch.environment() | {MARK: snapshot.mark}
    boot = partial(
        trial.trial_boot,
        launcher,
        home,
        step.profile,
        disabled_rows=_NOT_ON_TRIAL,
        environment=environment,
        cancel=cancel,
    )
    say(_("Starting DSH in a throw-away home…"))
    after = boot(deadline=START_SECONDS)
    if not after.complaints:
        return None
    say(_("Starting it as it was before, to compare…"))
    before = boot(replacements=snapshot.files, linger=0 if after.started else trial.LINGER_SECONDS)
    own = [one for one in after.complaints if f"{one.package}/".startswith(f"{step.plugin.name}/")]
    new = [complaint for complaint in after.complaints if complaint not in before.complaints]
    if after.started and not before.started:  # the earlier start never got as far as the other complaints
        new = [complaint for complaint in new if complaint in own]
    if new:
        for line in after.output:
            say(line)
        raise PaodingError(
            _("DSH had a new complaint when it started: {complaint}").format(complaint=str(new[0])[:400])
        )
    if not after.started:
        return _("DSH did not start on trial before the upgrade either: {cause}").format(
            cause=str(after.complaints[0])[:400]
        )
    if own:
        return _("It did not load on trial before the upgrade either: {cause}").format(cause=own[0].text[:400])
    return None
