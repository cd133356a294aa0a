"""`watch`, and the commands that steer it or the tray."""

import argparse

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


def watch(_options: argparse.Namespace) -> int:
    from paoding.cli.watch import watch_in_terminal

    return watch_in_terminal(current_home())


def _steer(options: argparse.Namespace) -> int:
    from paoding.service import control

    if control.tell(current_home(), options.message) is None:
        raise PaodingError(_("Paoding Desktop is not running."))
    return 0
