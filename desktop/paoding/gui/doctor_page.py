"""The doctor: what is wrong, and the fixes on offer."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QGridLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from paoding.base.i18n import _, ngettext
from paoding.doctor import wording
from paoding.doctor.model import SEVERITY, Finding, Fix, Result
from paoding.gui import icons
from paoding.gui.widgets import (
    Page,
    Panel,
    busy_bar,
    button,
    checkbox,
    heading,
    label,
    menu_text,
    paragraph,
    row,
    show_text,
    tooltip,
)
from paoding.service.background import Services
from paoding.service.doctor import DoctorState

_LISTED, _FAULTS = 20, ("warning", "error")


class DoctorPage(Page):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._doctor, self._root = services.doctor, services.home.root
        self._shown: DoctorState | None = None
        self.offers: dict[Fix, QCheckBox] = {}
        self.headline, self.message = heading(), paragraph()
        self._busy = busy_bar()
        self.fix = button("", self._fix)
        self.check = button(_("Check again"), self._doctor.check)
        self.stop = button(_("Stop"), self._doctor.cancel)
        self.undo = button(_("Undo the last fixes"), self._doctor.undo)
        self.export = button(_("Export diagnostics…"), self._export)
        self._list = QWidget()
        promise = _("DSH is tried on a copy of your files. A fix is backed up first, and can be undone.")
        for widget in (self.headline, label(promise, muted=True)):
            self.column.addWidget(widget)
        self.column.addLayout(row(self.fix, self.check, self.stop, self.undo, None, self.export))
        for part in (self._busy, self.message, self._list):
            self.column.addWidget(part)
        self.column.addStretch()

    def refresh(self) -> None:
        if self._doctor.state == DoctorState():
            self._doctor.check()
        state, before = self._doctor.state, self._shown
        if state is before:
            return
        self._shown, is_busy = state, bool(state.activity)
        self.headline.setText(state.activity or (wording.headline(state.diagnosis) if state.diagnosis else _("Doctor")))
        show_text(self.message, state.message)
        self._busy.setVisible(is_busy)
        self.stop.setVisible(is_busy)
        self.undo.setVisible(state.can_undo)
        for one in (self.check, self.undo, self.export):
            one.setEnabled(not is_busy)
        if before is None or before.results is not state.results:
            self._fill(state.results)
        self._count_fixes()

    def _fill(self, results: tuple[Result, ...]) -> None:
        self.offers = {}
        earlier, self._list = self._list, QWidget()
        self.column.replaceWidget(earlier, self._list)
        earlier.hide()
        earlier.deleteLater()
        rows = QVBoxLayout(self._list)
        rows.setContentsMargins(0, 4, 0, 0)
        rows.setSpacing(8)
        sound = Panel()
        sound_rows = QVBoxLayout(sound)
        sound_rows.setContentsMargins(0, 12, 0, 12)
        sound_rows.setSpacing(10)
        for result in sorted(results, key=lambda one: -max(SEVERITY.index(one.status), 1)):
            (rows if result.status in _FAULTS else sound_rows).addWidget(self._entry(result))
        rows.addWidget(sound)
        sound.setVisible(sound_rows.count() > 0)

    def _entry(self, result: Result) -> QWidget:
        is_fault = result.status in _FAULTS
        entry = Panel() if is_fault else QWidget()
        grid = QGridLayout(entry)
        grid.setContentsMargins(*((12, 10, 12, 10) if is_fault else (12, 0, 12, 0)))
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        icon = QLabel("✓" if result.status == "ok" else "–", alignment=Qt.AlignmentFlag.AlignCenter)
        icon.setFixedWidth(18)
        if is_fault:
            mode = QIcon.Mode.Normal if result.status == "error" else QIcon.Mode.Disabled
            icon.setPixmap(icons.icon("attention").pixmap(18, 18, mode))
        grid.addWidget(icon, 0, 0)
        grid.addWidget(label(result.title, bold=is_fault), 0, 1)
        grid.addWidget(label(wording.status_name(result.status), muted=not is_fault), 0, 2, Qt.AlignmentFlag.AlignRight)
        listed = [one for number, one in enumerate(result.findings) if number < _LISTED or one.fix]
        for finding in listed:
            for widget in self._lines(finding):
                grid.addWidget(widget, grid.rowCount(), 1, 1, 2)
        if more := len(result.findings) - len(listed):
            grid.addWidget(label(_("…and {n} more").format(n=more), muted=True), grid.rowCount(), 1)
        return entry

    def _lines(self, finding: Finding) -> list[QWidget]:
        text = finding.problem.brief(self._root)  # several files share one name, so the folder is part of the answer
        line = paragraph(text, muted=finding.status in ("ok", "skipped"))
        if finding.fix is None:
            return [line]
        box = self.offers[finding.fix] = checkbox(menu_text(_("Fix: {fix}").format(fix=finding.fix.label), 90))
        box.setToolTip(tooltip(finding.fix.label))
        box.setChecked(True)
        box.toggled.connect(self._count_fixes)
        return [line, box]

    def _chosen(self) -> list[Fix]:
        diagnosis = self._doctor.state.diagnosis
        return [
            fix for fix in (diagnosis.fixes if diagnosis else ()) if fix in self.offers and self.offers[fix].isChecked()
        ]

    def _count_fixes(self) -> None:
        count, state = len(self._chosen()), self._doctor.state
        self.fix.setText(ngettext("Make {n} fix", "Make {n} fixes", count).format(n=count))
        self.fix.setVisible(bool(state.diagnosis and self.offers))
        self.fix.setEnabled(count > 0 and not state.activity)

    def _fix(self) -> None:
        self._doctor.fix(self._chosen())

    def _export(self) -> None:
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        suggested = str(Path(folder, "paoding-diagnostics.txt"))
        if chosen := QFileDialog.getSaveFileName(self, _("Export diagnostics"), suggested)[0]:
            self._doctor.export(Path(chosen))
