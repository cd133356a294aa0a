"""The commands about the team's presets."""

import argparse

from paoding.base.errors import PaodingError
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

    from paoding.service import control

    report, watcher = execute(dry_run=True), control.tell(current_home(), "ping")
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
    print_advice(report)
    return int(bool(report.errors))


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
    from paoding.live import install
    from paoding.plugins import snapshots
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
        had_bridge = install.remove(home)
        report = perform(home, Request("uninstall")).report
        if not report.errors:
            snapshots.discard_finished(home)
    print_problems(report.errors)
    if not report.errors:
        done = _("Removed the team from DSH. Your config stays at {config}.").format(config=home.config)
        print(
            "\n".join(
                (*report.summary, done if report.files or had_bridge else _("There was nothing of ours to remove."))
            )
        )
    return int(bool(report.errors))
