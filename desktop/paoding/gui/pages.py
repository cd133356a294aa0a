"""The window's pages, in sidebar order. Each is imported and built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from paoding.base.i18n import _
from paoding.gui.actions import TeamActions
from paoding.service.background import Services
from paoding.service.report import Request

if TYPE_CHECKING:
    from paoding.service.editing import Session


@dataclass(frozen=True)
class PageEntry:
    """The window calls a page's `refresh()` when it is shown, and on every change of state while it is."""

    name: str
    title: str
    build: Callable[[], QWidget]


def page_entries(
    services: Services, actions: TeamActions, on_language_changed: Callable[[], None], edits: "Session | None"
) -> list[PageEntry]:
    def overview() -> QWidget:
        from paoding.gui.overview import OverviewPage

        return OverviewPage(services.team, actions)

    def team() -> QWidget:
        from paoding.gui.team.page import TeamPage

        return TeamPage(services, edits)

    def history() -> QWidget:
        from paoding.gui.history_page import HistoryPage

        return HistoryPage(services)

    def usage() -> QWidget:
        from paoding.gui.usage.page import UsagePage

        return UsagePage(services)

    def live() -> QWidget:
        from paoding.gui.live.page import LivePage

        return LivePage(services)

    def updates() -> QWidget:
        from paoding.gui.updates.page import UpdatesPage

        return UpdatesPage(services.updates)

    def doctor() -> QWidget:
        from paoding.gui.doctor_page import DoctorPage

        return DoctorPage(services)

    def reword_the_report() -> None:
        if not services.team.state.paused:
            services.team.submit(Request(), quietly=True)

    def general() -> QWidget:
        from paoding.gui.general_page import GeneralPage

        page = GeneralPage(services)
        page.language_changed.connect(on_language_changed, Qt.ConnectionType.QueuedConnection)  # it deletes the page
        page.language_changed.connect(reword_the_report)
        page.interval_changed.connect(lambda: services.updates.check_now())
        return page

    return [
        PageEntry("overview", _("Overview"), overview),
        PageEntry("team", _("Team"), team),
        PageEntry("history", _("History"), history),
        PageEntry("usage", _("Usage"), usage),
        PageEntry("live", _("Live link"), live),
        PageEntry("updates", _("Updates"), updates),
        PageEntry("doctor", _("Doctor"), doctor),
        PageEntry("general", _("General"), general),
    ]
