"""Every command, in the order that `paoding --help` lists them."""

import argparse

from paoding import __version__
from paoding.base.i18n import _
from paoding.cli import (
    config_commands,
    doctor_commands,
    live_commands,
    plugin_commands,
    run_commands,
    team_commands,
    usage_commands,
)

_MODULES = (
    run_commands,
    team_commands,
    config_commands,
    plugin_commands,
    doctor_commands,
    usage_commands,
    live_commands,
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="paoding",
        description=_(
            "Keeps DeepSeek Harness's agent team in step with your config. With no command, starts the tray."
        ),
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title=_("commands"), metavar="COMMAND", required=True)
    for module in _MODULES:
        module.add_commands(commands)
    return parser
