"""Whether DSH starts as well after an upgrade as it did before."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import trial
from paoding.host.home import Home, Profile
from paoding.host.processes import MARK
from paoding.plugins.plan import Step
from paoding.plugins.snapshots import Snapshot

START_SECONDS = trial.DEADLINE_SECONDS
_QUOTED_CHARACTERS = 400


class StartVerifier:
    """For one run of upgrades, in which each verified start is the next one's "before"."""

    def __init__(self, home: Home, say: Callable[[str], None], cancel: threading.Event) -> None:
        self._home, self._say, self._cancel = home, say, cancel
        self._last: dict[Profile, trial.Trial] = {}

    def verify(self, steps: Sequence[Step], snapshot: Snapshot) -> dict[str, str]:
        """By plugin, why its start could not be verified. A new complaint is a PaodingError."""
        step, plugins = steps[0], [one.plugin.name for one in steps]
        if step.host.launcher is None or (step.profile.is_desktop and not step.host.is_desktop):
            return dict.fromkeys(plugins, _("DSH Desktop's own dsh was not found."))
        boot = partial(
            trial.trial_boot,
            step.host.launcher,
            self._home,
            step.profile,
            disabled_rows=(trial.DISPENSABLE_ROW,),
            environment=step.pnpm.launch.environment() | {MARK: snapshot.mark},
            cancel=self._cancel,
        )
        self._say(_("Starting DSH in a throw-away home…"))
        after = boot(deadline=START_SECONDS)
        before = self._last.get(step.profile)
        if before is None and after.complaints:
            self._say(_("Starting it as it was before, to compare…"))
            before = boot(replacements=snapshot.files, linger=0 if after.started else trial.LINGER_SECONDS)
        doubts = self._compare(plugins, before or after, after)
        self._last[step.profile] = after
        return doubts

    def _compare(self, plugins: list[str], before: trial.Trial, after: trial.Trial) -> dict[str, str]:
        new = [one for one in after.complaints if one not in before.complaints]
        if after.started and not before.started:  # the earlier start never got as far as the other complaints
            new = [one for one in new if any(map(one.concerns, plugins))]
        if new:
            for line in after.output:
                self._say(line)
            raise PaodingError(_quoting(_("DSH had a new complaint when it started: {cause}"), new[0]))
        if not after.started:
            doubt = _quoting(_("DSH did not start on trial before the upgrade either: {cause}"), after.complaints[0])
            return dict.fromkeys(plugins, doubt)
        message = _("It did not load on trial before the upgrade either: {cause}")
        return {
            name: _quoting(message, one) for one in reversed(after.complaints) for name in plugins if one.concerns(name)
        }


def _quoting(message: str, complaint: trial.Complaint) -> str:
    return message.format(cause=str(complaint)[:_QUOTED_CHARACTERS])
