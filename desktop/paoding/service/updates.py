"""Version checks and upgrades in the background. No method here blocks, and one worker thread does the rest."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from paoding.base import memory
from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.i18n import _, capped, listed
from paoding.base.settings import Settings, load_settings
from paoding.host.home import Home
from paoding.host.processes import redact
from paoding.plugins import desktop, rollback, snapshots, store, wording
from paoding.plugins.findings import Key
from paoding.plugins.snapshots import Snapshot
from paoding.service.notices import Action, Notice
from paoding.service.updates_child import ChildCheck
from paoding.service.updates_schedule import Schedule
from paoding.service.updates_state import Message, Question, UpdatesState
from paoding.service.updates_wording import TOPIC, news_notice, tally, undo_question, upgrade_question

if TYPE_CHECKING:
    from paoding.plugins.plan import Step

FIRST_CHECK_SECONDS = 2.0  # the icon and the presets come first
DESKTOP_POLL_SECONDS = 3.0  # only while something waits for DSH Desktop to quit
_OUTPUT_LINES = 1000
_log = logging.getLogger(__name__)
_Job = Callable[[], object]


class Updates:
    def __init__(
        self,
        home: Home,
        on_change: Callable[[], object],
        notify: Callable[[Notice], object],
        regenerate: Callable[[], object],
    ) -> None:
        self.state = UpdatesState()
        # A front end sets this to bring `state.question` before the user when a notice's action is chosen.
        self.present: Callable[[], object] = lambda: None
        self._home, self._on_change, self._notify, self._regenerate = home, on_change, notify, regenerate
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._worker = threading.Thread(target=self._work, name="updates", daemon=True)
        self._changing_state = threading.Lock()
        self._cancel, self._stopping = threading.Event(), threading.Event()
        self._schedule = Schedule(time.time() + FIRST_CHECK_SECONDS)
        self._child = ChildCheck(home)
        self._on_yes: Callable[[bool], object] | None = None
        self._when_desktop_quits: list[_Job] = []
        self._pulls_in_young: set[Key] = set()

    def start(self) -> None:
        self._jobs.put(self._recover)
        self._worker.start()

    def stop(self) -> None:
        """The one call that can wait: an upgrade under way is cancelled and rolled back first."""
        self._stopping.set()
        self.cancel()
        self._child.stop()
        if self.state.is_upgrading:
            self._worker.join(timeout=60)

    def reload(self) -> None:
        """Read what another process has stored."""
        self._jobs.put(self._load)

    def check_now(self) -> None:
        if not self.state.is_checking:
            self._set(is_checking=True)
            self._jobs.put(self._check)

    def hold(self, key: Key) -> None:
        self._jobs.put(partial(store.hold, self._home, key))

    def skip(self, key: Key, version: str) -> None:
        self._jobs.put(partial(store.skip, self._home, key, version))

    def release(self, key: Key) -> None:
        self._jobs.put(partial(store.release, self._home, key))

    def upgrade(self, keys: Collection[Key] | None = None) -> None:
        """Ask about upgrading these plugins, or all. Nothing changes before `answer`."""
        self._jobs.put(partial(self._propose_upgrade, keys))

    def undo(self, snapshot: Snapshot) -> None:
        """Ask about going back to one of `state.snapshots`."""
        self._jobs.put(partial(self._propose_undo, snapshot))

    def keep(self, snapshot: Snapshot) -> None:
        self._jobs.put(partial(rollback.keep, self._home, snapshot))

    def answer(self, yes: bool, *, extra: bool = False) -> None:
        with self._changing_state:
            on_yes, self._on_yes = self._on_yes, None
        if yes and on_yes:
            self._cancel.clear()
            self._set(question=None, is_upgrading=True, output=())
            self._jobs.put(partial(self._while_upgrading, partial(on_yes, extra)))
        else:
            self._set(question=None)

    def dismiss(self) -> None:
        self._set(messages=(), output=())

    def cancel(self) -> None:
        self._cancel.set()
        self._jobs.put(self._when_desktop_quits.clear)

    def _set(self, **changes: Any) -> None:
        with self._changing_state:
            before, self.state = self.state, replace(self.state, **changes)
        if self.state != before and not self._stopping.is_set():
            self._on_change()

    def _work(self) -> None:
        while not self._stopping.is_set():
            nap = DESKTOP_POLL_SECONDS if self._when_desktop_quits else self._schedule.nap(time.time())
            planned_at = time.time() + nap
            try:
                job = self._jobs.get(timeout=nap)
                self._schedule.woke(min(planned_at, time.time()), time.time())
            except queue.Empty:
                self._schedule.woke(planned_at, time.time())
                if self._when_desktop_quits and not desktop.is_running():
                    job = partial(self._while_upgrading, self._when_desktop_quits.pop(0))
                elif time.time() >= self._schedule.due_at:
                    job = partial(self._check, unattended=True)
                else:
                    continue
            self._attempt(job)
            self._attempt(self._load)
            memory.give_back()

    def _attempt(self, job: _Job) -> None:
        try:
            job()
        except Exception as error:  # the worker must outlive any one job
            self._tell(Message(_described(error), is_error=True))

    def _tell(self, *messages: Message) -> None:
        self._set(messages=tuple(dict.fromkeys((*self.state.messages, *messages))))

    def _load(self) -> None:
        self._set(is_waiting_for_desktop=bool(self._when_desktop_quits))
        findings = store.with_choices(self._home, store.last_findings(self._home))
        self._set(findings=findings, snapshots=tuple(snapshots.latest_per_profile(self._home)))

    def _check(self, *, unattended: bool = False) -> None:
        self._set(is_checking=True)
        settings, findings, problem = Settings(), self.state.findings, ""
        try:
            settings = load_settings()
            if unattended:  # the idle tray stays small; someone who is waiting gets the quicker way
                findings = self._child.run()
            else:
                from paoding.plugins.check import check

                findings = check(self._home, settings)
        except Exception as error:
            problem = _described(error)
        interval = settings.check_interval_hours * 3600
        self._schedule.checked(time.time(), interval, failed=bool(problem or findings.failed))
        self._set(findings=findings, check_error=problem, is_checking=False, next_check_at=self._schedule.due_at)
        if news := store.first_seen(self._home, findings):
            keys = [found.key for found in news if found.can_upgrade]
            action = Action(_("Upgrade…"), partial(self._upgrade_from_notice, keys)) if keys else self._show_action()
            self._notify(news_notice(news, action))

    def _show_action(self) -> Action:
        return Action(_("Show"), self.present)

    def _upgrade_from_notice(self, keys: list[Key]) -> None:
        self.upgrade(keys)
        self.present()

    def _ask(self, question: Question, on_yes: Callable[[bool], object]) -> None:
        with self._changing_state:
            self._on_yes = on_yes
        self._set(question=question)

    def _propose_upgrade(self, keys: Collection[Key] | None) -> None:
        from paoding.plugins.plan import make_plan

        self.dismiss()
        self._check()  # the release may have been withdrawn or replaced since it was shown
        if self.state.check_error:
            return
        chosen = [found for found in self.state.findings.upgradable if keys is None or found.key in keys]
        plan = make_plan(self._home, load_settings(), chosen)
        self._tell(*(Message(str(refusal), is_error=True) for refusal in plan.refusals))
        if plan.steps:
            question = upgrade_question(plan, pulls_in_young=any(one.key in self._pulls_in_young for one in chosen))
            self._ask(question, partial(self._upgrade_or_wait, plan.steps, plan.waits_for_desktop))
        elif not chosen:
            self._tell(Message(_("There is nothing to upgrade just now.")))

    def _while_upgrading(self, job: _Job) -> None:
        self._set(is_upgrading=True)
        try:
            job()
        except Exception as error:
            self._report(_("The change did not go through"), [Message(_described(error), is_error=True)])
        self._attempt(self._load)
        self._set(is_upgrading=False, activity="")

    def _upgrade_or_wait(self, steps: Sequence["Step"], waits: bool, allow_young: bool) -> None:
        steps = [step for step in steps if allow_young or not step.finding.is_young]  # as the question said
        if later := [step for step in steps if waits and step.profile.is_desktop]:
            self._when_desktop_quits.append(partial(self._upgrade, later, allow_young))
        if now := [step for step in steps if step not in later]:
            self._upgrade(now, allow_young)

    def _upgrade(self, steps: Sequence["Step"], allow_young: bool) -> None:
        from paoding.plugins.upgrade import upgrade

        names = listed(capped([step.finding.name for step in steps], 3))
        self._set(activity=_("Upgrading {names}…").format(names=names))
        outcomes = upgrade(self._home, steps, self._say, self._cancel, allow_young=allow_young)
        self._pulls_in_young |= {outcome.finding.key for outcome in outcomes if outcome.wants_young}
        for outcome in outcomes:
            self._say(str(outcome))
        messages = [Message(str(outcome), is_error=not outcome.is_installed) for outcome in outcomes]
        afterwards = self._after_change() if any(outcome.is_installed for outcome in outcomes) else []
        if any(outcome.status == "unfinished" for outcome in outcomes) and desktop.is_running():
            self._when_desktop_quits.append(self._recover)
        self._tell(*messages, *afterwards)
        was_cancelled = self._cancel.is_set() and all(outcome.status != "unfinished" for outcome in outcomes)
        failed = not was_cancelled and any(message.is_error for message in (*messages, *afterwards))
        title = _("The upgrade needs your attention") if failed else _("Upgrade finished")
        body = "\n".join((tally(outcomes), *(message.text for message in afterwards)))
        self._announce(_("Upgrade cancelled") if was_cancelled else title, body, failed)

    def _say(self, line: str) -> None:
        self._set(output=(*self.state.output[1 - _OUTPUT_LINES :], line))

    def _after_change(self) -> list[Message]:
        messages = [Message(wording.restart_advice())]
        try:
            problems = [str(problem) for problem in getattr(self._regenerate(), "errors", ())]
        except (PaodingError, OSError) as error:
            problems = [_described(error)]
        messages += [Message(wording.presets_not_made(problem), is_error=True) for problem in problems]
        if not self._stopping.is_set():
            self._check()
        return messages

    def _report(self, title: str, messages: Sequence[Message]) -> None:
        self._tell(*messages)
        self._announce(title, "\n".join(one.text for one in messages), any(one.is_error for one in messages))

    def _announce(self, title: str, body: str, failed: bool) -> None:
        self._notify(Notice(title, body, failed, self._show_action(), f"{TOPIC}-result"))

    def _propose_undo(self, snapshot: Snapshot) -> None:
        self.dismiss()
        profile = self._home.profile(snapshot.record.profile)
        desktop.require_quit(profile)
        changed = snapshots.changed_since(snapshot, profile)
        self._ask(undo_question(snapshot, changed), lambda _extra: self._undo(snapshot, changed))

    def _undo(self, snapshot: Snapshot, accepted: list[str]) -> None:
        rollback.undo(self._home, snapshot, accepted)
        self._report(_("Upgrade undone"), [Message(wording.undone(snapshot)), *self._after_change()])

    def _recover(self) -> None:
        self._load()
        recoveries = rollback.recover(self._home)
        if any(isinstance(recovery.error, desktop.DesktopRunningError) for recovery in recoveries):
            self._when_desktop_quits.append(self._recover)
        if recoveries:
            messages = [Message(str(recovery), is_error=recovery.error is not None) for recovery in recoveries]
            self._report(_("An upgrade was cut short"), messages)


def _described(error: Exception) -> str:
    if isinstance(error, OSError):
        return str(describe_os_error(error))
    if not isinstance(error, PaodingError):
        _log.error("unexpected failure while checking or upgrading", exc_info=error)
    return redact(str(error) or type(error).__name__)
