"""The table of installed versions, and what can be done with the selected one."""

from PySide6.QtCore import QMargins, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.gui.widgets import button, paragraph, row
from paoding.plugins import wording
from paoding.plugins.findings import Finding
from paoding.service.updates import Updates

_MARGINS = QMargins(0, 6, 48, 6)


class VersionsPanel(QWidget):
    def __init__(self, updates: Updates) -> None:
        super().__init__()
        self._updates = updates
        self._shown: list[Finding] = []
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAllColumnsShowFocus(True)
        self.table.setAccessibleName(_("Installed versions"))
        self.table.setHeaderLabels([_("Name"), _("Profile"), _("Installed"), _("Status")])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setMaximumSectionSize(self.fontMetrics().height() * 22)
        self.table.currentItemChanged.connect(self._show_selected)
        self.details = paragraph()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.command = QLineEdit(readOnly=True)
        self.command.setAccessibleName(_("Command to run"))
        self.copy = button(_("Cop&y"), lambda: QGuiApplication.clipboard().setText(self.command.text()))
        self.upgrade = button(_("&Upgrade…"), lambda: updates.upgrade([self._selected().key]))
        self.skip = button(_("&Skip this version"), self._skip)
        self.hold = button(_("&Hold"), lambda: updates.hold(self._selected().key))
        self.release = button(_("&Offer updates again"), lambda: updates.release(self._selected().key))
        self.notes = button(_("Release &notes"), lambda: QDesktopServices.openUrl(QUrl(self._selected().link or "")))
        self.table.itemActivated.connect(lambda: self.upgrade.click())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(self.details)
        layout.addLayout(row(self.command, self.copy))
        layout.addLayout(row(self.upgrade, self.skip, self.hold, self.release, None, self.notes))

    def refresh(self) -> None:
        findings = sorted(self._updates.state.findings.everything, key=_urgency)
        if findings != self._shown:
            selected, scrolled = self._selected().key, self.table.verticalScrollBar().value()
            self.table.clear()
            self._shown = findings
            items = [self._item(found) for found in findings]
            self.table.addTopLevelItems(items)
            if items:
                self.table.setCurrentItem(items[next((n for n, one in enumerate(findings) if one.key == selected), 0)])
            self.table.verticalScrollBar().setValue(scrolled)
        self._show_selected()

    def _item(self, found: Finding) -> QTreeWidgetItem:
        item = QTreeWidgetItem([found.name, found.profile, found.installed or "?", wording.status(found)])
        for column in range(3):
            item.setSizeHint(column, self.fontMetrics().size(0, item.text(column)).grownBy(_MARGINS))
        if found.on_offer:
            font = self.font()
            font.setBold(True)
            item.setFont(3, font)
        return item

    def _selected(self) -> Finding:
        index = self.table.currentIndex().row()
        return self._shown[index] if 0 <= index < len(self._shown) else Finding("", "", None)

    def _skip(self) -> None:
        found = self._selected()
        self._updates.skip(found.key, found.on_offer or "")

    def _show_selected(self) -> None:
        found, is_idle = self._selected(), not self._updates.state.is_busy
        is_set_aside = found.state in ("held", "skipped")
        self.details.setText("\n".join(wording.details(found)))
        self.command.setText(found.command)
        self.command.setCursorPosition(0)
        for widget in (self.command, self.copy):
            widget.setVisible(bool(found.command))
        self.upgrade.setEnabled(is_idle and found.can_upgrade)
        self.skip.setEnabled(found.on_offer is not None)
        self.hold.setEnabled(bool(found.profile) and found.installed is not None and found.state != "link")
        self.hold.setVisible(not is_set_aside)
        self.release.setVisible(is_set_aside)
        self.notes.setEnabled(found.link is not None)


def _urgency(found: Finding) -> tuple[bool, bool, bool]:
    return not found.can_upgrade, not found.on_offer, found.state != "failed"
