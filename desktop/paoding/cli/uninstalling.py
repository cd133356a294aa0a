"""`paoding uninstall`: it says each thing that it is about to do, and each that it did."""

from paoding.base import autostart
from paoding.base.errors import PaodingError
from paoding.base.files import real_path
from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.cli.terminal import confirm, print_problems
from paoding.host.home import Home
from paoding.live import install
from paoding.plugins import snapshots
from paoding.service import control
from paoding.service.instance import sole_instance
from paoding.service.operations import perform
from paoding.service.report import Request


def run(home: Home, *, yes: bool) -> int:
    watcher, starts_at_login = control.tell(home, "ping"), _starts_at_login(home)
    if not yes:
        print(_("This removes the team's presets and the bridge, and takes back the app's changes to DSH's settings."))
        print(_("Conversations saved on the team will no longer resume, and the last upgrade can no longer be undone."))
        if watcher:
            print(_("The running Paoding Desktop quits."), *watcher.lost_by_quitting, sep="\n")
    if not confirm(_("Uninstall from {home}?").format(home=home.root), yes=yes):
        return 1
    control.tell(home, "quit")  # or it would put everything back
    with sole_instance(home, wait=20) as is_sole:
        if not is_sole:
            raise PaodingError(_("Paoding Desktop is still running. Quit it and try again."))
        if watcher:
            print(_("Paoding Desktop has quit."))
        if had_bridge := install.remove(home):
            print(_("Removed the bridge."))
        report = perform(home, Request("uninstall")).report
        if report.errors:
            print_problems(report.errors)
            return 1
        snapshots.discard_finished(home)
    if starts_at_login:
        autostart.set_enabled(False)
        print(_("It no longer starts when you log in, which would have put the team back."))
    for line in report.summary:
        print(line)
    if not (report.files or had_bridge):
        print(_("There was nothing of ours to remove."))
        return 0
    print(_("Removed the team from DSH. Your config stays at {config}.").format(config=home.config))
    if report.npm_plugin_profiles:
        print(_("The dsh-paoding npm plugin is on, and makes its own presets at DSH's next start."))
    if home.backups_dir.exists():
        print(_("Backups stay in {folder}.").format(folder=home.backups_dir))
    return 0


def _starts_at_login(home: Home) -> bool:
    """A login that looks after another home is left alone."""
    if not autostart.is_enabled():
        return False
    return real_path(Home.locate(load_settings(), autostart.login_environment()).root) == real_path(home.root)
