"""The tray icon's menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu

from paoding.base.i18n import _, ngettext
from paoding.gui import status
from paoding.gui.actions import TeamActions
from paoding.gui.live.menu import LiveMenu
from paoding.gui.team.menu import NamedTeamsMenu
from paoding.gui.updates.menu import UpdateRows
from paoding.gui.widgets import menu_text, tooltip
from paoding.service.background import Services


class TrayMenu:
    def __init__(
        self,
        menu: QMenu,
        services: Services,
        actions: TeamActions,
        show: Callable[[str], None],
        quit: Callable[[], None],
    ) -> None:
        self._services = services
        menu.setToolTipsVisible(True)
        self._status = menu.addAction("", lambda: show("overview"))
        self._detail = menu.addAction("", lambda: show("overview"))
        menu.addActions(actions.remedies)
        menu.addSeparator()
        menu.addActions([actions.open_config, actions.regenerate, actions.pause, actions.make_default])
        self._named_teams = NamedTeamsMenu(services)
        menu.addMenu(self._named_teams)
        menu.addSeparator()
        anchor = menu.addSeparator()
        self.live_rows = LiveMenu(menu, anchor, services)
        self._update_rows = UpdateRows(menu, menu.addSeparator(), services.updates, lambda: show("updates"))
        menu.addAction(_("Settings…"), lambda: show(""))
        menu.addAction(actions.open_log)
        menu.addAction(_("Quit"), quit)

    def refresh(self) -> None:
        self.live_rows.refresh()
        self._update_rows.refresh()
        state = self._services.team.state
        report = state.report
        hosts = [host.describe() for host in report.hosts] if report else []
        self._status.setText(menu_text(" · ".join([status.describe(state)[1], *hosts])))
        problems = report.faults or report.warnings if report else ()
        self._detail.setVisible(bool(problems))
        if report and problems:
            count = ngettext("{n} warning…", "{n} warnings…", len(problems)).format(n=len(problems))
            self._detail.setText(menu_text(problems[0].brief()) if report.faults else count)
            self._detail.setToolTip(tooltip("\n".join(problem.brief() for problem in problems[:10])))
