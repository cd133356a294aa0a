"""The commands that change the config file."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.cli.reports import execute, finish
from paoding.cli.terminal import Commands, add_command, confirm, current_home, print_json, print_problems

if TYPE_CHECKING:
    from paoding.service.report import Request


def add_commands(commands: Commands) -> None:
    history_parser = add_command(commands, "history", history, _("list earlier configs"), json=True)
    history_parser.add_argument("number", nargs="?", type=int, metavar="N", help=_("show what this one changed"))
    restore_parser = add_command(commands, "restore", restore, _("bring back an earlier config"))
    restore_parser.add_argument("number", nargs="?", type=int, metavar="N", help=_("default: the last good one"))
    add_command(commands, "reset", reset, _("replace the config with the starter"), yes=True)

    export_parser = add_command(commands, "export", export, _("copy the config to a file"), yes=True)
    export_parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_("default: standard output"))
    import_parser = add_command(commands, "import", import_config, _("replace the config with a file"))
    import_parser.add_argument("file", type=Path, metavar="FILE")
    template_parser = add_command(commands, "template", template, _("set the global team from a template"))
    template_parser.add_argument("name", choices=("lite", "research", "full"))

    team_parser = add_command(commands, "team", list_teams, _("list, save and switch named teams"), json=True)
    actions = team_parser.add_subparsers(title=_("commands"), metavar="COMMAND")
    add_command(actions, "list", list_teams, _("list the named teams"), json=True)
    use_parser = add_command(actions, "use", use_team, _("make a named team the global team"))
    for parser in (
        use_parser,
        add_command(actions, "save", save_team, _("save the global team under a name"), yes=True),
        add_command(actions, "delete", delete_team, _("delete a named team"), yes=True),
    ):
        parser.add_argument("name", metavar="NAME")
    for parser in (import_parser, template_parser, use_parser):
        parser.add_argument("--dry-run", action="store_true", help=_("print the diff and write nothing"))


def history(options: argparse.Namespace) -> int:
    from paoding.team.history import History

    kept = History(current_home().state_dir)
    if options.number is not None:
        change = kept.change(options.number)
        print_json({"number": options.number, "diff": change}) if options.json else print(change, end="")
        return 0
    revisions = kept.revisions()
    if options.json:
        listing = [
            {"number": r.number, "saved_at": r.saved_at, "path": str(r.path), "applied": r.was_applied}
            for r in revisions
        ]
        print_json({"history": listing})
        return 0
    unapplied = "  " + _("never applied")
    lines = [
        f"{r.number:4}  {r.saved_at:%Y-%m-%d %H:%M:%S}  {r.path}{unapplied * (not r.was_applied)}" for r in revisions
    ]
    print("\n".join(lines) or _("No config has been applied yet."))
    return 0


def restore(options: argparse.Namespace) -> int:
    return finish(execute(action="restore", revision=options.number))


def reset(options: argparse.Namespace) -> int:
    question = _("Replace the config with the starter? The present one stays in `paoding history`.")
    return finish(execute(action="reset")) if confirm(question, yes=options.yes) else 1


def export(options: argparse.Namespace) -> int:
    from paoding.service import editing

    home = current_home()
    if not (data := editing.config_bytes(home)):
        raise PaodingError(Problem.at(home.config, _("There is no config to export yet.")))
    if options.file is None:
        sys.stdout.buffer.write(data)
        return 0
    if options.file.exists() and not confirm(_("Replace {file}?").format(file=options.file), yes=options.yes):
        return 1
    editing.export(home, data, options.file)
    print(_("Exported the config to {file}").format(file=options.file))
    return 0


def import_config(options: argparse.Namespace) -> int:
    from paoding.service.editing import import_request

    return _save(import_request(current_home(), options.file), options)


def template(options: argparse.Namespace) -> int:
    from paoding.service.editing import edit_request
    from paoding.team.edits import TeamForm

    return _save(edit_request(current_home(), lambda form: TeamForm(form).use_template(options.name)), options)


def list_teams(options: argparse.Namespace) -> int:
    from paoding.service.editing import teams_in_use
    from paoding.team.named import NamedTeams

    home = current_home()
    names, in_use = NamedTeams(home.root).names(), teams_in_use(home)
    if options.json:
        print_json({"teams": [{"name": name, "in_use": name in in_use} for name in names]})
        return 0
    lines = [f"{'*' if name in in_use else ' '} {name}" for name in names]
    print("\n".join(lines) or _("No team has a name yet. `paoding team save NAME` gives the global team one."))
    return 0


def use_team(options: argparse.Namespace) -> int:
    from paoding.service.editing import switch_request

    return _save(switch_request(current_home(), options.name), options)


def save_team(options: argparse.Namespace) -> int:
    from paoding.service.editing import load
    from paoding.team.edits import TeamForm
    from paoding.team.named import NamedTeams
    from paoding.team.parse import parse_config

    home = current_home()
    named, saved = NamedTeams(home.root), load(home)
    if saved.data:
        parse_config(saved.data, home.config)
    question = _('Replace the named team "{name}"?').format(name=options.name)
    if named.find(options.name) and not confirm(question, yes=options.yes):
        return 1
    named.save(options.name, TeamForm(saved.form).settings())
    print(_('Saved the team as "{name}"').format(name=options.name))
    return 0


def delete_team(options: argparse.Namespace) -> int:
    from paoding.team.named import NamedTeams

    named = NamedTeams(current_home().root)
    question = _('Delete the named team "{name}"?').format(name=options.name)
    if named.find(options.name) and not confirm(question, yes=options.yes):
        return 1
    named.delete(options.name)
    print(_('Deleted the named team "{name}"').format(name=options.name))
    return 0


def _save(request: "Request", options: argparse.Namespace) -> int:
    from paoding.base.textdiff import diff

    report = execute(action="save", config=request.config, replacing=request.replacing, dry_run=options.dry_run)
    if not options.dry_run:
        return finish(report)
    print(diff(request.replacing or b"", request.config, report.config, report.config), end="")
    print_problems(report.errors, report.warnings)
    if not report.errors:
        print("\n".join((*report.summary, _("Dry run: nothing was written."))))
    return int(bool(report.errors))
