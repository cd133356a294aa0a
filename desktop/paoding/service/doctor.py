"""The doctor at work in the background, one job at a time. It does nothing until asked."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from paoding.base.errors import explained
from paoding.base.i18n import _
from paoding.doctor import wording
from paoding.doctor.model import Diagnosis, Fix, Result
from paoding.host.home import Home
from paoding.host.processes import CancelledError


@dataclass(frozen=True)
class DoctorState:
    diagnosis: Diagnosis | None = None  # None until an examination has ended
    results: tuple[Result, ...] = ()  # during one, those so far
    activity: str = ""  # empty when idle
    message: str = ""  # how the last job ended
    failed: bool = False
    can_undo: bool = False


class DoctorService:
    """Every method but `stop` returns at once. `on_change` is called from any thread."""

    def __init__(self, home: Home, on_change: Callable[[], None]) -> None:
        self.home = home
        self.state = DoctorState()
        self._on_change = on_change
        self._cancel = threading.Event()
        self._thread: threading.Thread | None = None

    def check(self) -> None:
        self._start(self._check)

    def fix(self, fixes: Sequence[Fix]) -> None:
        def job(before: Diagnosis) -> None:
            from paoding.doctor.repair import repair

            done = repair(self.home, before, fixes, self._progress, self._cancel)
            failed = done.outcome in ("incomplete", "taken-back")
            self._set(diagnosis=done.after, results=done.after.results, message=wording.verdict(done), failed=failed)

        if self.state.diagnosis:
            self._start(partial(job, self.state.diagnosis))

    def undo(self) -> None:
        def job() -> None:
            from paoding.doctor.repair import undo

            undo(self.home)
            self._set(message=_("The fixes were taken back."))
            self._check()

        self._start(job)

    def export(self, target: Path) -> None:
        def job() -> None:
            from paoding.doctor.export import export

            export(self.home, self.state.diagnosis or self._check(), target)
            self._set(message=_("Wrote {file}. Secrets are masked; read it before you share it.").format(file=target))

        self._start(job)

    def cancel(self) -> None:
        self._cancel.set()

    def stop(self) -> None:
        """Waits for a write to finish, and for the DSH on trial to be gone."""
        self.cancel()
        if self._thread:
            self._thread.join(10)

    def _set(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        self._on_change()

    def _start(self, job: Callable[[], object]) -> None:
        if not self.state.activity:
            self._cancel.clear()
            self._set(activity=_("Working…"), message="", failed=False)
            self._thread = threading.Thread(target=self._run, args=(job,), name="doctor", daemon=True)
            self._thread.start()

    def _run(self, job: Callable[[], object]) -> None:
        from paoding.doctor.repair import last_backup

        try:
            job()
        except CancelledError:
            self._set(message=_("Stopped before every check had run."))
        except Exception as error:
            self._set(message=str(explained(error)), failed=True)
        self._set(activity="", can_undo=last_backup(self.home) is not None)

    def _check(self) -> Diagnosis:
        from paoding.doctor.diagnose import diagnose

        diagnosis = diagnose(self.home, self._progress, self._cancel)
        self._set(diagnosis=diagnosis, results=diagnosis.results)
        return diagnosis

    def _progress(self, results: tuple[Result, ...], running: str) -> None:
        self._set(diagnosis=None, results=results, activity=_("Checking: {check}…").format(check=running))
