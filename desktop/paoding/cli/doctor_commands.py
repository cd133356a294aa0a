"""The commands that look at DSH: the doctor and the inventory."""

import argparse
from collections.abc import Callable
from pathlib import Path

from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command


def add_commands(commands: Commands) -> None:
    summary = _("find out what is wrong, and mend a DSH that will not start")
    doctor = add_command(commands, "doctor", _late("doctor"), summary, json=True, yes=True)
    action = doctor.add_mutually_exclusive_group()
    action.add_argument("--fix", action="store_true", help=_("make the fixes on offer, with a backup"))
    action.add_argument("--undo", action="store_true", help=_("take back the last fixes"))
    action.add_argument("--export", type=Path, metavar="FILE", help=_("write diagnostics with secrets masked"))

    summary = _("list the tools, skills and models that a team can use")
    inventory = add_command(commands, "inventory", _late("inventory"), summary, json=True)
    inventory.add_argument("--rescan", action="store_true", help=_("ask every MCP server again"))
    inventory.add_argument("--workspace", action="append", default=[], metavar="DIR", help=_("add its skills"))

    # For the app's own use. With no help text, it is not listed.
    commands.add_parser("scan-mcp").set_defaults(run=_scan_mcp)


def _late(name: str) -> Callable[[argparse.Namespace], int]:
    def run(options: argparse.Namespace) -> int:
        from paoding.cli import doctor_actions

        return int(getattr(doctor_actions, name)(options))

    return run


def _scan_mcp(_options: argparse.Namespace) -> int:
    from paoding.inventory import mcp_client

    return mcp_client.main()
