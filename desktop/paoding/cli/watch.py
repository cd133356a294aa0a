"""`paoding watch`: the tray's work, with lines in a terminal for notifications."""

import contextlib
import socket
import textwrap
import time

from paoding.base.errors import PaodingError, problem_lines
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.service import background
from paoding.service.instance import sole_instance
from paoding.service.notices import Notice
from paoding.service.signals import stop_bell
from paoding.service.team_service import TeamService


class _Terminal:
    def __init__(self, bell: socket.socket) -> None:
        self._bell, self._has_spoken = bell, False
        self.team: TeamService | None = None

    def state_changed(self) -> None:
        """A start that changes nothing has no notice, and would leave the user guessing."""
        if not self._has_spoken and self.team and (report := self.team.state.report):
            self.notify(Notice(report.headline(), "\n".join(problem_lines(report.errors, report.warnings))))

    def notify(self, notice: Notice) -> None:
        self._has_spoken |= notice.topic == "team"
        lines = [f"{time.strftime('%H:%M:%S')} {notice.title}", textwrap.indent(notice.details or notice.body, "  ")]
        with contextlib.suppress(OSError):  # nobody is reading any more, but the watching must go on
            print("\n".join(filter(None, lines)))

    def show(self) -> bool:
        return False

    def quit(self) -> None:
        with contextlib.suppress(OSError):  # it is already quitting
            self._bell.send(b"q")


def watch_in_terminal(home: Home) -> int:
    with stop_bell() as (ear, bell), sole_instance(home) as is_sole:
        if not is_sole:
            raise PaodingError(_("Paoding Desktop is already watching {home}.").format(home=home.root))
        print(_("Watching {config}. Press Ctrl+C to stop.").format(config=home.config))
        terminal = _Terminal(bell)
        with background.running(home, terminal) as services:
            terminal.team = services.team
            terminal.state_changed()
            ear.recv(1)
    return 0
