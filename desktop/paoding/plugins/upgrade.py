"""Carrying out a plan. Each plugin ends upgraded and verified, or restored as it was."""

import threading
from collections.abc import Callable, Iterable

from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.files import read_bytes, read_json
from paoding.base.i18n import _
from paoding.host.home import Home, Profile
from paoding.host.lock import host_lock
from paoding.host.processes import CancelledError
from paoding.plugins import desktop, release_delay, rollback, snapshots, store
from paoding.plugins.findings import Findings
from paoding.plugins.install import install
from paoding.plugins.inventory import WORKSPACE, installed_plugins
from paoding.plugins.outcomes import Outcome
from paoding.plugins.plan import Step, changed_meanwhile
from paoding.plugins.snapshots import Snapshot
from paoding.plugins.verify import YoungReleaseError, verify_files
from paoding.plugins.verify_start import StartVerifier


def upgrade(
    home: Home, steps: Iterable[Step], say: Callable[[str], None], cancel: threading.Event, *, allow_young: bool = False
) -> list[Outcome]:
    with store.exclusive(home, "upgrade", timeout=0):
        return _Run(home, say, cancel, allow_young).carry_out(steps)


class _Run:
    def __init__(self, home: Home, say: Callable[[str], None], cancel: threading.Event, allow_young: bool) -> None:
        self._home, self._say, self._cancel, self._allow_young = home, say, cancel, allow_young
        self._starts = StartVerifier(home, say, cancel)
        self._ways_back: dict[Profile, Snapshot] = {}

    def carry_out(self, steps: Iterable[Step]) -> list[Outcome]:
        waiting, outcomes = list(steps), []
        while waiting:
            outcomes += self._upgrade(waiting.pop(0), waiting)
            ended = {outcome.finding.key for outcome in outcomes}
            waiting = [step for step in waiting if step.finding.key not in ended]
        return outcomes

    def _upgrade(self, step: Step, waiting: list[Step]) -> list[Outcome]:
        try:
            snapshot = self._prepare(step)
        except (PaodingError, OSError, CancelledError) as error:
            return [Outcome(step.finding, "refused", _reason(error), isinstance(error, YoungReleaseError))]
        try:
            install(step, snapshot, self._say, self._cancel)
            done = [step, *verify_files(step, snapshot, waiting, allow_young=self._allow_young)]
            with host_lock(step.profile.manifest):
                release_delay.merge_exceptions(step.profile.directory)
            as_left = {
                "plugins": snapshots.entries(step.profile),
                "workspace": read_bytes(step.profile.directory / WORKSPACE),
                "manifest": read_json(step.profile.manifest),
            }
            doubt = self._starts.verify(step, snapshot)
            changes = tuple(one.change for one in done)
            self._commit(step.profile, snapshot.updated(status="upgraded", changes=changes, **as_left))
        except (PaodingError, OSError, CancelledError) as error:
            return [self._go_back(step, snapshot, error)]
        except BaseException:
            rollback.roll_back(self._home, snapshot, at_once=True)
            raise
        return [Outcome(one.finding, "unverified" if doubt else "upgraded", doubt or "") for one in done]

    def _prepare(self, step: Step) -> Snapshot:
        profile, planned = step.profile, step.plugin
        if self._cancel.is_set():
            raise CancelledError
        if step.finding.is_young and not self._allow_young:
            raise YoungReleaseError(f"{planned.name}@{step.finding.target}")
        if not store.with_choices(self._home, Findings((step.finding,))).upgradable:
            raise PaodingError(_("It has been held or skipped since."))
        desktop.require_quit(profile)
        if any(snapshot.record.profile == profile.name for snapshot in rollback.unfinished(self._home)):
            raise PaodingError(_("An earlier upgrade in this profile is unfinished. Undo it or keep it first."))
        with host_lock(profile.manifest):
            now = installed_plugins(profile).get(planned.name)
            if (
                now != planned
                or (step.finding.installed or "").partition("+")[0] != (now.version or "").partition("+")[0]
            ):
                raise changed_meanwhile()
            self._say(_("Taking a snapshot of {profile}…").format(profile=profile.name))
            return snapshots.take(self._home, profile, step.change)

    def _commit(self, profile: Profile, snapshot: Snapshot) -> None:
        """A profile keeps one way back: to before this run, however many plugins it upgrades there."""
        if first := self._ways_back.get(profile):
            record = snapshot.record
            changes = first.record.changes + record.changes
            snapshot = first.updated(
                changes=changes, plugins=record.plugins, workspace=record.workspace, manifest=record.manifest
            )
        self._ways_back[profile] = snapshot
        for other in snapshots.all_snapshots(self._home):
            if other.record.profile == profile.name and other.folder != snapshot.folder:
                snapshots.discard(other)

    def _go_back(self, step: Step, snapshot: Snapshot, cause: Exception) -> Outcome:
        try:
            rollback.roll_back(self._home, snapshot, at_once=True)
        except PaodingError as error:
            return Outcome(step.finding, "unfinished", f"{_reason(cause)} {error}")
        return Outcome(step.finding, "restored", _reason(cause), isinstance(cause, YoungReleaseError))


def _reason(error: Exception) -> str:
    if isinstance(error, CancelledError):
        return _("You cancelled it.")
    return str(describe_os_error(error) if isinstance(error, OSError) else error)
