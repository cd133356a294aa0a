"""Carrying out a plan. Each plugin ends upgraded and verified, or restored as it was."""

import contextlib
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
from paoding.plugins.outcomes import Outcome, Status
from paoding.plugins.plan import Batch, Step, batches, changed_meanwhile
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
        steps = list(steps)
        too_young = [step for step in steps if step.finding.is_young and not self._allow_young]
        outcomes = [
            _failed(one, "refused", YoungReleaseError(f"{one.plugin.name}@{one.finding.target}")) for one in too_young
        ]
        waiting = batches(step for step in steps if step not in too_young)
        while waiting:
            batch = waiting.pop(0)
            results = self._upgrade(batch, [step for later in waiting for step in later.steps])
            if batch.steps[1:] and results[0].status in ("refused", "restored") and not self._cancel.is_set():
                self._say(_("They did not go through together, so each is now tried alone."))
                waiting[:0] = (Batch((step,)) for step in batch.steps)
                continue
            outcomes += results
            ended = {outcome.finding.key for outcome in results}
            left = (tuple(step for step in later.steps if step.finding.key not in ended) for later in waiting)
            waiting = list(map(Batch, filter(None, left)))
        return outcomes

    def _upgrade(self, batch: Batch, waiting: list[Step]) -> list[Outcome]:
        profile = batch.first.profile
        try:
            snapshot = self._prepare(batch)
        except (PaodingError, OSError, CancelledError) as error:
            return [_failed(step, "refused", error) for step in batch.steps]
        try:
            install(batch, snapshot, self._say, self._cancel)
            done = [*batch.steps, *verify_files(batch, snapshot, waiting, allow_young=self._allow_young)]
            with host_lock(profile.manifest):
                release_delay.merge_exceptions(profile.directory)
            as_left = {
                "plugins": snapshots.entries(profile),
                "workspace": read_bytes(profile.directory / WORKSPACE),
                "manifest": read_json(profile.manifest),
            }
            doubts = self._starts.verify(done, snapshot)
            changes = tuple(one.change for one in done)
            self._commit(profile, snapshot.updated(status="upgraded", changes=changes, **as_left))
        except (PaodingError, OSError, CancelledError) as error:
            return self._go_back(batch, snapshot, error)
        except BaseException:
            rollback.roll_back(self._home, snapshot, at_once=True)
            raise
        reasons = (doubts.get(one.plugin.name, "") for one in done)
        return [
            Outcome(one.finding, "unverified" if why else "upgraded", why)
            for one, why in zip(done, reasons, strict=True)
        ]

    def _prepare(self, batch: Batch) -> Snapshot:
        profile, findings = batch.first.profile, Findings(tuple(step.finding for step in batch.steps))
        if self._cancel.is_set():
            raise CancelledError
        if len(store.with_choices(self._home, findings).upgradable) < len(batch.steps):
            raise PaodingError(_("It has been held or skipped since."))
        desktop.require_quit(profile)
        if any(snapshot.record.profile == profile.name for snapshot in rollback.unfinished(self._home)):
            raise PaodingError(_("An earlier upgrade in this profile is unfinished. Undo it or keep it first."))
        with host_lock(profile.manifest):
            installed = installed_plugins(profile)
            for step in batch.steps:
                checked, planned = (
                    (one or "").partition("+")[0] for one in (step.finding.installed, step.plugin.version)
                )
                if installed.get(step.plugin.name) != step.plugin or checked != planned:
                    raise changed_meanwhile()
            self._say(_("Taking a snapshot of {profile}…").format(profile=profile.name))
            return snapshots.take(self._home, profile, *(step.change for step in batch.steps))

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

    def _go_back(self, batch: Batch, snapshot: Snapshot, cause: Exception) -> list[Outcome]:
        try:
            rollback.roll_back(self._home, snapshot, at_once=True)
        except PaodingError as error:
            return [Outcome(step.finding, "unfinished", f"{_reason(cause)} {error}") for step in batch.steps]
        if not batch.steps[1:] and not isinstance(cause, CancelledError | YoungReleaseError):
            with contextlib.suppress(PaodingError, OSError):  # it is only a reminder
                store.note_rollback(self._home, batch.first.finding, _reason(cause))
        return [_failed(step, "restored", cause) for step in batch.steps]


def _failed(step: Step, status: Status, error: Exception) -> Outcome:
    return Outcome(step.finding, status, _reason(error), isinstance(error, YoungReleaseError))


def _reason(error: Exception) -> str:
    if isinstance(error, CancelledError):
        return _("You cancelled it.")
    return str(describe_os_error(error) if isinstance(error, OSError) else error)
