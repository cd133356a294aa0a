"""The window's pages, in sidebar order. Each is imported and built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from paoding.base.i18n import _
from paoding.gui.actions import TeamActions
from paoding.service.background import Services


@dataclass(frozen=True)
class PageEntry:
    """The window calls a page's `refresh()` when it is shown, and on every change of state while it is."""

    name: str
    title: str
    build: Callable[[], QWidget]


def page_entries(services: Services, actions: TeamActions) -> list[PageEntry]:
    def overview() -> QWidget:
        from paoding.gui.overview import OverviewPage

        return OverviewPage(services.team, actions)

    def updates() -> QWidget:
        from paoding.gui.updates.page import UpdatesPage

        return UpdatesPage(services.updates)

    return [PageEntry("overview", _("Overview"), overview), PageEntry("updates", _("Updates"), updates)]
