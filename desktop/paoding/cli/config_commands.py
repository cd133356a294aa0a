"""The commands that change the config file."""

import argparse

from paoding.base.i18n import _
from paoding.cli.reports import execute, finish
from paoding.cli.terminal import Commands, add_command, confirm, current_home, print_json


def add_commands(commands: Commands) -> None:
    add_command(commands, "history", history, _("list earlier configs"), json=True)
    restore_parser = add_command(commands, "restore", restore, _("bring back an earlier config"))
    restore_parser.add_argument("number", nargs="?", type=int, metavar="N", help=_("default: the last good one"))
    add_command(commands, "reset", reset, _("replace the config with the starter"), yes=True)


def history(options: argparse.Namespace) -> int:
    from paoding.team.history import History

    revisions = History(current_home().state_dir).revisions()
    if options.json:
        print_json({"history": [{"number": r.number, "saved_at": r.saved_at, "path": str(r.path)} for r in revisions]})
        return 0
    lines = [f"{revision.number:4}  {revision.saved_at:%Y-%m-%d %H:%M:%S}  {revision.path}" for revision in revisions]
    print("\n".join(lines) or _("No config has been applied yet."))
    return 0


def restore(options: argparse.Namespace) -> int:
    return finish(execute(action="restore", revision=options.number))


def reset(options: argparse.Namespace) -> int:
    question = _("Replace the config with the starter? The present one stays in `paoding history`.")
    return finish(execute(action="reset")) if confirm(question, yes=options.yes) else 1
