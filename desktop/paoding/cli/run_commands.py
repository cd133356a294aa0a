"""The two long-running commands, the tray and `watch`, and those that steer them."""

import argparse
import os
import sys

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command, current_home


def add_commands(commands: Commands) -> None:
    add_command(commands, "watch", watch, _("do all of the tray's background work in this terminal"))
    for name, summary in (
        ("pause", _("stop the running tray or watch from reacting to saves")),
        ("resume", _("let it react again, and apply what was saved meanwhile")),
        ("quit", _("end the running tray or watch")),
    ):
        add_command(commands, name, _steer, summary).set_defaults(message=name)


def tray(options: argparse.Namespace) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("darwin", "win32") and not any(map(os.environ.get, displays)):
        _explain_no_tray(_("there is no display (DISPLAY and WAYLAND_DISPLAY are not set)"))
        return watch(options)
    try:
        from paoding.gui import launch
    except ImportError as error:
        _explain_no_tray(_("Qt cannot load: {cause}").format(cause=error))
        return watch(options)
    return launch.run(current_home(), on_fatal=_become_watch)


def watch(_options: argparse.Namespace) -> int:
    from paoding.cli.watch import watch_in_terminal

    return watch_in_terminal(current_home())


def _steer(options: argparse.Namespace) -> int:
    from paoding.service import control

    if control.tell(current_home(), options.message) is None:
        raise PaodingError(_("Paoding Desktop is not running."))
    return 0


def _explain_no_tray(cause: str) -> None:
    print(_("No tray icon, because {cause}. Running `paoding watch` instead.").format(cause=cause), file=sys.stderr)


def _become_watch(cause: str) -> None:
    """Qt is about to abort the process, and nothing can catch that; replacing the process is the only way on."""
    _explain_no_tray(cause)
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "paoding"]
    os.execv(sys.executable, [*program, "watch"])
