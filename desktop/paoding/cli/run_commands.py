"""`watch`, and the commands that steer it or the tray."""

import argparse

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command, confirm, current_home


def add_commands(commands: Commands) -> None:
    add_command(commands, "watch", watch, _("do all of the tray's background work in this terminal"))
    for name, summary in (
        ("pause", _("stop the running tray or watch from reacting to saves")),
        ("resume", _("let it react again, and apply what was saved meanwhile")),
    ):
        add_command(commands, name, _steer, summary).set_defaults(message=name)
    add_command(commands, "quit", _quit, _("end the running tray or watch"), yes=True).set_defaults(message="quit")


def watch(_options: argparse.Namespace) -> int:
    from paoding.cli.watch import watch_in_terminal

    return watch_in_terminal(current_home())


def _quit(options: argparse.Namespace) -> int:
    from paoding.service import control

    reply = control.tell(current_home(), "ping")
    if reply and reply.lost_by_quitting:
        print(*reply.lost_by_quitting, sep="\n")
        if not confirm(_("Quit Paoding Desktop?"), yes=options.yes):
            return 1
    return _steer(options)


def _steer(options: argparse.Namespace) -> int:
    from paoding.service import control

    if control.tell(current_home(), options.message) is None:
        raise PaodingError(_("Paoding Desktop is not running."))
    outcomes = {"pause": _("Paused: saves are not applied"), "resume": _("Watching again"), "quit": _("Quitting")}
    print(outcomes[options.message])
    return 0
