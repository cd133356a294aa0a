"""Every command, in the order that `paoding --help` lists them."""

import argparse

from paoding import __version__
from paoding.base.i18n import _, ngettext
from paoding.cli import (
    config_commands,
    doctor_commands,
    live_commands,
    plugin_commands,
    run_commands,
    settings_commands,
    team_commands,
    usage_commands,
)

_MODULES = (
    run_commands,
    team_commands,
    config_commands,
    plugin_commands,
    doctor_commands,
    settings_commands,
    usage_commands,
    live_commands,
)


def build_parser() -> argparse.ArgumentParser:
    # argparse looks its own words up in the process's default catalogue, which knows nothing of our language setting.
    vars(argparse).update(_=_, ngettext=ngettext)
    parser = argparse.ArgumentParser(
        prog="paoding",
        description=_(
            "Keeps DeepSeek Harness's agent team in step with your config. With no command, starts the tray."
        ),
    )
    parser.add_argument("--version", action="version", version=__version__, help=_("show the version and exit"))
    commands = parser.add_subparsers(title=_("commands"), metavar="COMMAND", required=True)
    for module in _MODULES:
        module.add_commands(commands)
    return parser


def argparse_words() -> list[str]:
    """What argparse can say to a user, named here so that the catalogue has it. The wording varies with Python."""
    return [
        _("usage: "),
        _("options"),
        _("positional arguments"),
        _("show this help message and exit"),
        _("%(heading)s:"),
        _("%(prog)s: error: %(message)s\n"),
        _("argument %(argument_name)s: %(message)s"),
        _("the following arguments are required: %s"),
        _("one of the arguments %s is required"),
        _("unrecognized arguments: %s"),
        _("not allowed with argument %s"),
        _("ignored explicit argument %r"),
        _("expected one argument"),
        _("expected at least one argument"),
        _("ambiguous option: %(option)s could match %(matches)s"),
        _("invalid %(type)s value: %(value)r"),
        _("invalid choice: %(value)r (choose from %(choices)s)"),
    ]
