"""The commands for versions and upgrades. What they do is in `plugin_actions`, imported only when one runs."""

import argparse
from functools import partial

from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command


def add_commands(commands: Commands) -> None:
    def add(name: str, summary: str, *, json: bool = False, yes: bool = False) -> argparse.ArgumentParser:
        parser = add_command(commands, name, partial(_run, name), summary, json=json, yes=yes)
        parser.add_argument("--profile", metavar="P", help=_("only in this profile"))
        return parser

    add("check", _("look for newer versions of the plugins, of DSH and of this app"), json=True)

    upgrade = add("upgrade", _("upgrade plugins, verify them, and roll back what fails"), yes=True)
    upgrade.add_argument("names", nargs="*", metavar="NAME")
    upgrade.add_argument("--all", action="store_true", help=_("every plugin that is not held or skipped"))
    upgrade.add_argument("--allow-young", action="store_true", help=_("also install releases under 24 hours old"))
    upgrade.add_argument("--wait", action="store_true", help=_("wait for DSH Desktop to quit"))

    undo = add("undo", _("undo the last upgrade"), yes=True)
    undo.add_argument("--force", action="store_true", help=_("also take back plugin changes made since"))
    undo.add_argument("--keep", action="store_true", help=_("keep the profile as it is, and delete its snapshot"))

    for name, summary in (
        ("hold", _("keep a plugin at its version")),
        ("skip", _("pass over the version now on offer")),
        ("unhold", _("end a hold, and offer skipped versions again")),
    ):
        add(name, summary).add_argument("names", nargs="+", metavar="NAME")


def _run(name: str, options: argparse.Namespace) -> int:
    from paoding.cli import plugin_actions

    return plugin_actions.run(name, options)
