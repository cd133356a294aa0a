"""`paoding watch`: the tray's work, with lines in a terminal for notifications."""

import signal
import sys
import textwrap
import threading
import time

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.service import background
from paoding.service.instance import sole_instance
from paoding.service.notices import Notice


class _Terminal:
    def __init__(self) -> None:
        self.done = threading.Event()

    def state_changed(self) -> None:
        pass

    def notify(self, notice: Notice) -> None:
        lines = [f"{time.strftime('%H:%M:%S')} {notice.title}", textwrap.indent(notice.details or notice.body, "  ")]
        print("\n".join(filter(None, lines)))

    def show(self) -> bool:
        return False

    def quit(self) -> None:
        self.done.set()


def watch_in_terminal(home: Home) -> int:
    terminal = _Terminal()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_args: terminal.quit())
    with sole_instance(home) as is_sole:
        if not is_sole:
            raise PaodingError(_("Paoding Desktop is already watching {home}.").format(home=home.root))
        print(_("Watching {config}. Press Ctrl+C to stop.").format(config=home.config))
        with background.running(home, terminal):
            # On Windows, Ctrl+C cannot interrupt an endless wait.
            while not terminal.done.wait(1 if sys.platform == "win32" else None):
                pass
    return 0
