"""The tray menu's rows about versions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from paoding.base.i18n import _, labelled
from paoding.gui.updates.summary import failure_lines, headline
from paoding.gui.widgets import menu_text, tooltip
from paoding.plugins import wording
from paoding.plugins.findings import Key
from paoding.service.updates import Updates

_MOST_PLUGIN_ROWS = 2  # more upgrades than this share one row; the page lists them


@dataclass(frozen=True)
class _Row:
    label: str
    run: Callable[[], object] | None = field(compare=False)
    tooltip: tuple[str, ...] = ()


class UpdateRows:
    """Keeps its rows in `menu`, just before `anchor`. Call `refresh` on the GUI thread after each change."""

    def __init__(self, menu: QMenu, anchor: QAction, updates: Updates, show_page: Callable[[], object]) -> None:
        self._menu, self._anchor, self._updates, self._show_page = menu, anchor, updates, show_page
        self._rows: list[_Row] = []
        self._actions: list[QAction] = []
        updates.present = show_page
        menu.setToolTipsVisible(True)
        self.refresh()

    def refresh(self) -> None:
        rows = self._wanted()
        if rows == self._rows:
            return
        for action in self._actions:
            self._menu.removeAction(action)
            action.deleteLater()
        self._rows, self._actions = rows, [self._action(row) for row in rows]
        self._menu.insertActions(self._anchor, self._actions)

    def _action(self, row: _Row) -> QAction:
        action = QAction(menu_text(row.label), self._menu)
        if row.tooltip:
            action.setToolTip(tooltip("\n".join(row.tooltip)))
        action.setEnabled(row.run is not None)
        if run := row.run:
            action.triggered.connect(lambda: run())
        return action

    def _wanted(self) -> list[_Row]:
        updates, state = self._updates, self._updates.state
        if state.is_upgrading or state.is_waiting_for_desktop:
            return [_Row(headline(state), self._show_page), _Row(_("Cancel the upgrade"), updates.cancel)]
        rows = self._offers()
        if any(snapshot.is_unfinished for snapshot in state.snapshots):
            rows.append(_Row(_("An upgrade is unfinished…"), self._show_page))
        if state.is_checking:
            return [*rows, _Row(headline(state), None)]
        if state.has_failed:
            return [*rows, _Row(_("Version check failed · Retry"), updates.check_now, tuple(failure_lines(state)))]
        return [*rows, _Row(_("Check for updates"), updates.check_now, (headline(state),))]

    def _offers(self) -> list[_Row]:
        findings = self._updates.state.findings
        upgradable, label, again = (
            findings.upgradable,
            _("Upgrade {name} to {version}…"),
            _("Try {name} {version} again…"),
        )
        rows = [
            _Row(
                (again if one.rolled_back else label).format(name=wording.title(one), version=one.target),
                partial(self._upgrade, [one.key]),
            )
            for one in (upgradable if len(upgradable) <= _MOST_PLUGIN_ROWS else ())
        ]
        if len(upgradable) > 1:
            rows.append(_Row(_("Upgrade all ({n})…").format(n=len(upgradable)), partial(self._upgrade, None)))
        notices = [one for one in findings.programs + findings.plugins if one.on_offer and not one.can_upgrade]
        return rows + [
            _Row(labelled(wording.title(one), wording.status(one)) + "…", self._show_page)
            for one in notices[:_MOST_PLUGIN_ROWS]
        ]

    def _upgrade(self, keys: list[Key] | None) -> None:
        self._updates.upgrade(keys)
        self._show_page()
