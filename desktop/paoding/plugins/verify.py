"""Whether an upgrade worked, judged by what is installed. Each fault is a PaodingError."""

from collections.abc import Iterable
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import read_text, section
from paoding.base.i18n import _
from paoding.plugins import release_delay, snapshots, versions
from paoding.plugins.compatibility import unmet_requirement
from paoding.plugins.install import unapproved_builds
from paoding.plugins.inventory import LOCKFILE, Plugin, install_record, installed_plugins
from paoding.plugins.plan import Batch, Step
from paoding.plugins.snapshots import Snapshot


class YoungReleaseError(PaodingError):
    def __init__(self, releases: str) -> None:
        message = _("{releases} came out less than 24 hours ago, so installing it needs its own confirmation.")
        super().__init__(message.format(releases=releases))


def verify_files(batch: Batch, snapshot: Snapshot, planned: Iterable[Step], *, allow_young: bool) -> list[Step]:
    """Returns the other `planned` steps that the batch did too: pnpm can refresh git and file plugins on the side."""
    profile = batch.first.profile
    plugins = installed_plugins(profile)
    for step in batch.steps:
        _verify_plugin(step, plugins.get(step.plugin.name))
    moved = snapshots.changed_since(snapshot, profile)
    along = [one for one in planned if one.profile == profile and one.plugin.name in moved]
    for other in along:
        _verify_plugin(other, plugins.get(other.plugin.name))
        moved.remove(other.plugin.name)
    moved += [name for name, entry in snapshot.record.plugins.items() if entry.revision and _is_gone(plugins.get(name))]
    if moved:
        message = _("It also changed {names}, which you did not ask for. Upgrade them together.")
        raise PaodingError(message.format(names=", ".join(moved)))
    if unbuilt := _unbuilt(profile.directory) - _unbuilt(snapshot.files):
        raise PaodingError(unapproved_builds(", ".join(sorted(unbuilt))))
    young = release_delay.waived(profile.directory) - release_delay.waived(snapshot.files)
    if young and not allow_young:
        raise YoungReleaseError(", ".join(sorted(young)))
    return along


def _verify_plugin(step: Step, after: Plugin | None) -> None:
    before = step.plugin
    if after is None or not _is_target(step, after):
        message = _("The command reported success, but {found} is installed instead of {target}. The cause is unknown.")
        found = after and (after.commit[:7] or after.version)
        raise PaodingError(
            message.format(found=f"{before.name} {found}" if found else _("nothing"), target=step.finding.target)
        )
    if versions.is_newer(before.version, after.version):
        raise PaodingError(_("It would be a downgrade, to {version}.").format(version=after.version))
    if not after.source.is_same_place(before.source):
        raise PaodingError(_("pnpm changed where the plugin comes from."))
    if needed := unmet_requirement(after.manifest, step.host.version, step.profile):
        raise PaodingError(_("It needs DSH {range}, and you have {host}.").format(range=needed, host=step.host.version))
    if section(before.manifest, "dsh", "bundle") and not section(after.manifest, "dsh", "bundle"):
        raise PaodingError(_("The new version is no longer a DSH plugin."))
    if after.enabled != before.enabled:
        raise PaodingError(_("The plugin was switched on or off along the way."))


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
