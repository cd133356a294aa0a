"""The commands about the team's presets."""

import argparse

from paoding.base.i18n import _
from paoding.cli.reports import execute, finish, print_advice
from paoding.cli.terminal import Commands, add_command, confirm, current_home, print_json, print_problems


def add_commands(commands: Commands) -> None:
    apply_parser = add_command(commands, "apply", apply, _("regenerate every preset from the config"), json=True)
    apply_parser.add_argument("--dry-run", action="store_true", help=_("print the diff and write nothing"))
    add_command(commands, "status", status, _("show the presets, the host and any problems"), json=True)
    add_command(commands, "make-default", make_default, _("start new DSH conversations on the team"))
    prune_parser = add_command(commands, "prune", prune, _("delete retired presets"), yes=True)
    prune_parser.add_argument("ids", nargs="*", metavar="ID", help=_("which ones (default: all)"))
    add_command(commands, "disable-plugin", disable_plugin, _("switch off the dsh-paoding npm plugin"))
    add_command(commands, "uninstall", uninstall, _("remove what we wrote into DSH, and keep the config"), yes=True)


def apply(options: argparse.Namespace) -> int:
    report = execute(dry_run=options.dry_run, with_diff=options.dry_run)
    if options.json:
        print_json(report)
        return int(bool(report.errors))
    if not options.dry_run:
        return finish(report)
    print(report.diff, end="")
    print_problems(report.errors, report.warnings)
    if not report.errors:
        print(_("Dry run: nothing was written.") if report.files else _("Dry run: there is nothing to change."))
    return int(bool(report.errors))


def status(options: argparse.Namespace) -> int:
    import msgspec

    from paoding.generate.roster import ledger_path
    from paoding.service import control

    report, watcher = execute(dry_run=True), control.tell(current_home(), "ping")
    state = "error" if report.faults else "stale" if report.files else "ok"
    watching = "no" if watcher is None else "paused" if watcher.paused else "yes"
    if options.json:
        print_json({"state": state, "watching": watching, **msgspec.to_builtins(report)})
        return int(bool(report.faults))
    is_installed = ledger_path(current_home()).exists()
    absent = _("The team is not in DSH. `paoding apply` or the tray puts it there.")
    stale = _("The presets are not up to date. Run `paoding apply`.") if is_installed else absent
    print(stale if state == "stale" else report.headline())
    print(_("Config: {path}").format(path=report.config))
    for host in report.hosts:
        print(_("Host: {host}").format(host=host.describe() + (f" ({host.path})" if host.path else "")))
    print({"no": _("Watching: no"), "paused": _("Watching: paused"), "yes": _("Watching: yes")}[watching])
    if not report.broken_patches:
        print(_("DSH's default preset: the team") if report.is_default else _("DSH's default preset: not the team"))
    width = max((len(preset.id) for preset in report.presets), default=0)
    for preset in report.presets if is_installed else ():
        print(f"  {preset.id:{width}}  {preset.name}")
    print_advice(report)
    return int(bool(report.faults))


def make_default(_options: argparse.Namespace) -> int:
    return finish(execute(action="make-default"))


def disable_plugin(_options: argparse.Namespace) -> int:
    return finish(execute(action="disable-plugin"))


def prune(options: argparse.Namespace) -> int:
    ids = tuple(options.ids or (preset.id for preset in execute(dry_run=True).retired))
    if not ids:
        print(_("No preset is retired."))
        return 0
    print("\n".join(f"  {preset}" for preset in ids))
    question = _("Delete these presets? Conversations saved on them will no longer resume.")
    return finish(execute(action="prune", presets=ids)) if confirm(question, yes=options.yes) else 1


def uninstall(options: argparse.Namespace) -> int:
    from paoding.cli import uninstalling

    return uninstalling.run(current_home(), yes=options.yes)
