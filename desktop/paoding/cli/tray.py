"""`paoding` with no command: the tray, or `watch` where there can be none."""

import os
import sys

from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.host.home import Home


def start_tray() -> int:
    home = Home.locate(load_settings())
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform in ("darwin", "win32") or any(map(os.environ.get, displays)):
        try:
            from paoding.gui import launch
        except ImportError as error:
            _explain(_("Qt cannot load: {cause}").format(cause=error))
        else:
            return launch.run(home, on_fatal=_become_watch)
    else:
        _explain(_("there is no display (DISPLAY and WAYLAND_DISPLAY are not set)"))
    from paoding.cli.watch import watch_in_terminal

    return watch_in_terminal(home)


def _explain(cause: str) -> None:
    print(_("No tray icon, because {cause}. Running `paoding watch` instead.").format(cause=cause), file=sys.stderr)


def _become_watch(cause: str) -> None:
    """Qt is about to abort the process, and nothing can catch that; replacing the process is the only way on."""
    from paoding.base.autostart import own_command

    _explain(cause)
    command = [*own_command(), "watch"]
    os.execv(command[0], command)
