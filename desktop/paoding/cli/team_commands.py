"""The commands about the team's presets."""

import argparse
from typing import TYPE_CHECKING, Any

from paoding.base.errors import PaodingError
from paoding.base.i18n import _, ngettext
from paoding.cli.terminal import Commands, add_command, confirm, current_home, print_json, print_problems

if TYPE_CHECKING:
    from paoding.service.report import Report


def add_commands(commands: Commands) -> None:
    apply_parser = add_command(commands, "apply", apply, _("regenerate every preset from the config"), json=True)
    apply_parser.add_argument("--dry-run", action="store_true", help=_("print the diff and write nothing"))
    add_command(commands, "status", status, _("show the presets, the host and any problems"), json=True)
    add_command(commands, "make-default", make_default, _("start new DSH conversations on the team"))
    prune_parser = add_command(commands, "prune", prune, _("delete retired presets"), yes=True)
    prune_parser.add_argument("ids", nargs="*", metavar="ID", help=_("which ones (default: all)"))
    add_command(commands, "history", history, _("list earlier configs"), json=True)
    restore_parser = add_command(commands, "restore", restore, _("bring back an earlier config"))
    restore_parser.add_argument("number", nargs="?", type=int, metavar="N", help=_("default: the last good one"))
    add_command(commands, "reset", reset, _("replace the config with the starter"), yes=True)
    add_command(commands, "disable-plugin", disable_plugin, _("switch off the dsh-paoding npm plugin"))
    add_command(commands, "uninstall", uninstall, _("remove what we wrote into DSH, and keep the config"), yes=True)


def apply(options: argparse.Namespace) -> int:
    report = _execute(dry_run=options.dry_run, with_diff=options.dry_run)
    if options.json:
        print_json(report)
        return int(bool(report.errors))
    if not options.dry_run:
        return _finish(report)
    print(report.diff, end="")
    print_problems(report.errors, report.warnings)
    if not report.errors:
        print(_("Dry run: nothing was written.") if report.files else _("Dry run: there is nothing to change."))
    return int(bool(report.errors))


def status(options: argparse.Namespace) -> int:
    import msgspec

    from paoding.service import control

    report, watcher = _execute(dry_run=True), control.tell(current_home(), "ping")
    state = "error" if report.errors else "stale" if report.files else "ok"
    watching = "no" if watcher is None else "paused" if watcher.paused else "yes"
    if options.json:
        print_json({"state": state, "watching": watching, **msgspec.to_builtins(report)})
        return int(bool(report.errors))
    stale = _("The presets are not up to date. Run `paoding apply`.")
    print(stale if state == "stale" else report.headline())
    print(_("Config: {path}").format(path=report.config))
    for host in report.hosts:
        print(_("Host: {host}").format(host=host.describe() + (f" ({host.path})" if host.path else "")))
    print({"no": _("Watching: no"), "paused": _("Watching: paused"), "yes": _("Watching: yes")}[watching])
    print(_("DSH's default preset: the team") if report.is_default else _("DSH's default preset: not the team"))
    width = max((len(preset.id) for preset in report.presets), default=0)
    for preset in report.presets:
        print(f"  {preset.id:{width}}  {preset.name}")
    _print_advice(report)
    return int(bool(report.errors))


def make_default(_options: argparse.Namespace) -> int:
    return _finish(_execute(action="make-default"))


def disable_plugin(_options: argparse.Namespace) -> int:
    return _finish(_execute(action="disable-plugin"))


def restore(options: argparse.Namespace) -> int:
    return _finish(_execute(action="restore", revision=options.number))


def reset(options: argparse.Namespace) -> int:
    question = _("Replace the config with the starter? The present one stays in `paoding history`.")
    return _finish(_execute(action="reset")) if confirm(question, yes=options.yes) else 1


def prune(options: argparse.Namespace) -> int:
    ids = tuple(options.ids or (preset.id for preset in _execute().retired))
    if not ids:
        print(_("No preset is retired."))
        return 0
    print("\n".join(f"  {preset}" for preset in ids))
    question = _("Delete these presets? Conversations saved on them will no longer resume.")
    return _finish(_execute(action="prune", presets=ids)) if confirm(question, yes=options.yes) else 1


def history(options: argparse.Namespace) -> int:
    from paoding.team.history import History

    revisions = History(current_home().state_dir).revisions()
    if options.json:
        print_json({"history": [{"number": r.number, "saved_at": r.saved_at, "path": str(r.path)} for r in revisions]})
        return 0
    lines = [f"{revision.number:4}  {revision.saved_at:%Y-%m-%d %H:%M:%S}  {revision.path}" for revision in revisions]
    print("\n".join(lines) or _("No config has been applied yet."))
    return 0


def uninstall(options: argparse.Namespace) -> int:
    from paoding.service import control
    from paoding.service.instance import sole_instance
    from paoding.service.operations import perform
    from paoding.service.report import Request

    home = current_home()
    question = _("Remove the team's presets from {home}? Conversations saved on them will no longer resume.")
    if not confirm(question.format(home=home.root), yes=options.yes):
        return 1
    control.tell(home, "quit")  # or it would put everything back
    with sole_instance(home, wait=20) as is_sole:
        if not is_sole:
            raise PaodingError(_("Paoding Desktop is still running. Quit it and try again."))
        report = perform(home, Request("uninstall")).report
    print_problems(report.errors)
    if not report.errors:
        done = _("Removed the team from DSH. Your config stays at {config}.").format(config=home.config)
        print("\n".join((*report.summary, done if report.files else _("There was nothing of ours to remove."))))
    return int(bool(report.errors))


def _execute(**request: Any) -> "Report":
    from paoding.service import control
    from paoding.service.report import Request

    return control.execute(current_home(), Request(**request))


def _finish(report: "Report") -> int:
    for line in report.summary:
        print(line)
    _print_advice(report)
    if report.errors:
        if report.presets:
            print(_("The last good presets stay in place."))
        return 1
    count = len(report.files)
    changed = (
        ngettext("{n} file changed", "{n} files changed", count).format(n=count) if count else _("nothing to change")
    )
    print(f"{report.headline()} ({changed})")
    return 0


def _print_advice(report: "Report") -> None:
    print_problems(report.errors, report.warnings)
    if report.config_is_empty:
        print(_("`paoding restore` brings back the last good config; `paoding reset` starts afresh."))
    if report.npm_plugin_profiles:
        print(_("The dsh-paoding npm plugin is still on. `paoding disable-plugin` switches it off."))
