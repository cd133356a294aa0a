"""Starting DSH on trial, and finding what stops it. A fix is offered only once a trial has shown that it helps."""

import bisect
import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.doctor.exam import Exam
from paoding.doctor.model import Finding, Status
from paoding.doctor.rehearsal import rehearse
from paoding.doctor.suspects import HOST_SCOPE, Suspect, own_row, suspects
from paoding.host.home import Profile
from paoding.host.trial import DEADLINE_SECONDS, DISPENSABLE_ROW, Complaint, Trial

FIRST_DEADLINE = DEADLINE_SECONDS
_SHORTEST_DEADLINE = 15
_MOST_ROUNDS = 12
_CAUSE_LIMIT = 300
# A trial has no keys and no network, so a plugin that complains like this may be fine in real use.
_BY_THE_TRIAL = re.compile(r"api.?key|_key\b|credential|_token\b|access.token|ECONNREFUSED|fetch failed", re.I)


def boot(exam: Exam) -> Iterator[Finding]:
    for profile in exam.profiles_or_web:
        host = exam.hosts.of(profile)
        if host.launcher is None:
            yield Finding.say("skipped", _("There is no DSH to start."))
            return
        if profile.is_desktop and not host.is_desktop:
            yield Finding.say(
                "warning", _("DSH Desktop's own dsh was not found, so its profile is tried with another.")
            )
        yield from _Search(exam, profile).findings()


@dataclass(frozen=True)
class _Culprit:
    suspect: Suspect
    cause: str
    is_fatal: bool
    status: Status = "error"


@dataclass
class _Search:
    exam: Exam
    profile: Profile
    culprits: list[_Culprit] = field(default_factory=list)
    cleared: set[Suspect] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.suspects = suspects(self.exam, self.profile)
        self.deadline = FIRST_DEADLINE
        self.trials: dict[frozenset[Suspect], Trial] = {}

    def findings(self) -> Iterator[Finding]:
        after_fixes = bool(self.exam.draft.changes())
        first = self._trial()
        self.exam.host_output += (f"[{self.profile.name}] {line}" for line in first.output)
        for _round in range(_MOST_ROUNDS):
            if (culprit := self._named() or self._in_dsh_itself() or self._by_halving()) is None:
                break
            self.culprits.append(culprit)
        last, name = self._trial(), self.profile.name
        if not last.started:
            message = _('Profile "{name}" does not start, and no fix was found. {cause}')
            yield Finding.say("error", message.format(name=name, cause=_cause(last)))
        for culprit in self.culprits:
            yield self._finding(culprit, may_fix=last.started)
        if last.started:
            if self.culprits or after_fixes:
                yield Finding.say("ok", _('Profile "{name}" starts once the above is dealt with.').format(name=name))
            else:
                yield Finding.say("ok", _('Profile "{name}" starts.').format(name=name))

    def _finding(self, culprit: _Culprit, *, may_fix: bool) -> Finding:
        suspect, details = culprit.suspect, {"what": culprit.suspect.title, "cause": culprit.cause}
        if _BY_THE_TRIAL.search(culprit.cause) and not re.search("SyntaxError|Cannot find", culprit.cause):
            message = _("DSH cannot load {what} on trial, where it has no keys and no network: {cause}")
            return Finding("warning", suspect.problem(message.format(**details)))
        if not culprit.is_fatal:
            message = _("DSH cannot load {what}: {cause}")
        else:
            message = _("DSH does not start with {what}: {cause}")
        problem = suspect.problem(message.format(**details))
        if may_fix and suspect.fix:
            return self.exam.offer(culprit.status, problem, suspect.fix)
        return Finding(culprit.status, problem)

    def _trial(self, also_off: Iterable[Suspect] = ()) -> Trial:
        off = [*(culprit.suspect for culprit in self.culprits), *also_off]
        if (key := frozenset(off)) not in self.trials:
            draft, began = self.exam.fork(), time.monotonic()
            for suspect in off:
                with contextlib.suppress(PaodingError):  # then the trial shows that this was no help
                    suspect.switch_off(draft)
            trial = self.trials[key] = rehearse(self.exam, self.profile, draft, self.deadline, self._out_of_reach())
            if trial.started:  # a plugin that hangs need not cost the whole wait again
                self.deadline = min(FIRST_DEADLINE, max(_SHORTEST_DEADLINE, 6 * (time.monotonic() - began)))
        return self.trials[key]

    def _out_of_reach(self) -> Iterator[str]:
        """Rows whose package is installed above the profile, where the copy on trial cannot find it."""
        for row in (suspect.row for suspect in self.suspects):
            name = str(row.get("name", HOST_SCOPE))
            above = (folder / "node_modules" / name for folder in self.profile.directory.parents)
            if (
                "id" in row
                and re.match(r"[\w@]", name)
                and not name.startswith(HOST_SCOPE)
                and any(map(os.path.isdir, above))
            ):
                yield str(row["id"])

    def _open_suspects(self) -> list[Suspect]:
        return [one for one in self.suspects if all(one is not culprit.suspect for culprit in self.culprits)]

    def _named(self) -> _Culprit | None:
        """One that DSH complains of, and without which that complaint goes. A row that only waits comes last."""
        before = self._trial()
        for complaint in sorted(before.complaints, key=lambda one: one.text.startswith("pending")):
            named = [one for one in reversed(self._open_suspects()) if one.is_named_in(complaint)]
            for suspect in (one for one in named if one not in self.cleared):
                after = self._trial([suspect])
                if complaint not in after.complaints and (after.started or not before.started):
                    return _Culprit(suspect, _cause(before, complaint), after.started and not before.started)
                self.cleared.add(suspect)
        return None

    def _in_dsh_itself(self) -> _Culprit | None:
        """Only a warning: whoever uses such a build already starts it with an overlay that we cannot see."""
        if self._trial().started or any(culprit.status == "warning" for culprit in self.culprits):
            return None
        # With several faults DSH may name none, so ask it with nothing added.
        for also_off in ((), self._open_suspects()):
            trial = self._trial(also_off)
            for complaint in trial.complaints:
                if complaint.subject == DISPENSABLE_ROW:
                    return _Culprit(own_row(self.profile, DISPENSABLE_ROW), _cause(trial, complaint), True, "warning")
        return None

    def _by_halving(self) -> _Culprit | None:
        """When DSH names nobody: the first suspect that it cannot start with."""
        candidates = self._open_suspects()
        if self._trial().started or not self._trial(candidates).started:
            return None
        fails_with = bisect.bisect_left(
            range(len(candidates)), True, key=lambda last: not self._trial(candidates[last + 1 :]).started
        )
        return _Culprit(candidates[fails_with], _cause(self._trial(candidates[fails_with + 1 :])), True)


def _cause(trial: Trial, complaint: Complaint | None = None) -> str:
    text = (complaint or trial.complaints[-1]).text
    return re.sub(r"\S*paoding-trial-[^/\\\s]+[/\\]dsh", "…", text)[:_CAUSE_LIMIT]
