"""Keeps a home's presets in step with its config, on one worker thread."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace

import msgspec

from paoding.base import memory
from paoding.base.errors import explained
from paoding.host.home import Home
from paoding.service import announce
from paoding.service.inputs import Inputs
from paoding.service.notices import Notice
from paoding.service.operations import Outcome, perform
from paoding.service.report import Report, Request
from paoding.service.watcher import DEBOUNCE, POLL_INTERVAL, Watcher

_FIRST_RETRY, _LAST_RETRY = 2, 300
_FIGHT_REPAIRS, _FIGHT_SECONDS = 6, 30
_LOOK, _STOP = "look", "stop"


@dataclass(frozen=True)
class TeamState:
    report: Report | None = None  # None until the first run ends
    working: bool = True
    paused: bool = False


class TeamService:
    """Every method returns at once. `on_change` and `notify` are called from any thread."""

    def __init__(self, home: Home, on_change: Callable[[], None], notify: Callable[[Notice], None]) -> None:
        self.home = home
        self.state = TeamState()
        self._on_change, self._notify = on_change, notify
        self._state_lock = threading.Lock()
        self._inbox: queue.SimpleQueue[str | tuple[Request, Future[Report], bool]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="team", daemon=True)
        self._config_seen: int | None = None
        self._repairs: deque[float] = deque(maxlen=_FIGHT_REPAIRS)
        self._retry_in: float | None = None
        self._failing, self._last_run = False, 0.0

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Waits for a write in progress to finish."""
        self._inbox.put(_STOP)
        self._thread.join(10)

    def submit(self, request: Request, *, quietly: bool = False) -> Future[Report]:
        """`quietly` is for a caller that shows the report itself."""
        future: Future[Report] = Future()
        self._inbox.put((request, future, quietly))
        return future

    def set_paused(self, paused: bool) -> None:
        self._publish(paused=paused)
        self._inbox.put(_LOOK)

    def _publish(self, **changes: object) -> None:
        with self._state_lock:
            self.state = replace(self.state, **changes)  # type: ignore[arg-type]
        self._on_change()

    def _work(self) -> None:
        watcher = Watcher(self.home.root, lambda: self._inbox.put(_LOOK))
        self._run(Request(), by_user=False)
        message: object = None
        while message != _STOP:
            all_watched = watcher.watch(self._inputs.paths)
            # A change between the last read and the watch just set up has raised no event.
            missed = not self.state.paused and not self._failing and self._inputs.changed()
            timeout = DEBOUNCE if missed else self._retry_in or (None if all_watched else POLL_INTERVAL)
            message = watcher.next_message(self._inbox, _LOOK, timeout)
            if isinstance(message, tuple):
                request, future, quietly = message
                future.set_result(self._serve(request, quietly))
            elif message != _STOP and not self.state.paused:
                is_retry = self._retry_in is not None and time.monotonic() >= self._last_run + self._retry_in
                if is_retry or self._failing or self._inputs.changed():
                    self._run(Request(ask_dsh_again=is_retry and not self._failing), by_user=False)
        watcher.stop()

    def _serve(self, request: Request, quietly: bool) -> Report:
        if request.dry_run:
            return self._perform(request, may_repair=True).report
        report = self._run(request, by_user=True, quietly=quietly)
        if self._failing and request.action != "apply":  # a refused action says nothing about the presets
            self._run(Request(), by_user=False, quietly=True)
        return report

    def _perform(self, request: Request, *, may_repair: bool) -> Outcome:
        try:
            return perform(self.home, request, may_repair=may_repair)
        except Exception as error:  # the watcher must outlive a fault of ours
            return Outcome(Report(str(self.home.root), str(self.home.config), errors=explained(error).problems))

    def _run(self, request: Request, *, by_user: bool, quietly: bool = False) -> Report:
        self._publish(working=True)
        self._inputs = Inputs(self.home)
        if by_user:
            self._repairs.clear()
        fighting = len(self._repairs) == _FIGHT_REPAIRS and self._repairs[-1] - self._repairs[0] < _FIGHT_SECONDS
        outcome = self._perform(request, may_repair=not fighting)
        self._inputs.record(outcome)
        report, before = outcome.report, self.state.report
        # After a failure the files are not as planned, so any event is worth another try.
        self._failing, self._last_run = not outcome.finished, time.monotonic()
        self._retry_in = min((self._retry_in or _FIRST_RETRY / 2) * 2, _LAST_RETRY) if outcome.worth_retrying else None
        if report.files and outcome.was_repair:
            self._repairs.append(time.monotonic())
        elif report.files:
            self._repairs.clear()

        config = hash(outcome.draft.outcome().get(self.home.config))
        saved, self._config_seen = self._config_seen not in (None, config), config
        if by_user or saved or report.files or _is_news(before, report):
            announce.log_report(report)
            if not quietly:
                self._notify(announce.notice_for(request, outcome, before, self.submit))
        self._publish(report=msgspec.structs.replace(report, diff=""), working=False)
        memory.give_back()
        return report


def _is_news(before: Report | None, now: Report) -> bool:
    if before is None:
        return bool(now.faults)
    return now.faults != before.faults or now.hosts != before.hosts or bool(now.warnings_since(before))
