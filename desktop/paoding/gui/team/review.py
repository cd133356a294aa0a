"""The preview that stands between an edit and the file."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QTabWidget, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _, capped, ngettext
from paoding.base.textdiff import diff
from paoding.gui.team.desk import Desk
from paoding.gui.team.jobs import AFTER_PAINTING_MS
from paoding.gui.team.parts import Dialog, DiffView
from paoding.gui.widgets import TextBox, label
from paoding.service.report import Report, Request

_LISTED, _ROWS = 100, 10


class ReviewDialog(Dialog):
    """`prepare` runs in the background. What is saved is exactly what was shown."""

    def __init__(self, parent: QWidget, desk: Desk, title: str, prepare: Callable[[], Request]) -> None:
        super().__init__(parent, title, _("Save and Apply"))
        self._desk, self._request, self._is_saving = desk, Request(), False
        self.headline = label(_("Working out what will change…"), bold=True, scale=1.2)
        self.summary = TextBox(_("Summary"))
        self.config_diff, self.files_diff = DiffView(_("Config file")), DiffView(_("All files"), names_files=True)
        self._files_text = ""
        self.tabs = QTabWidget()
        self.tabs.addTab(self.config_diff, _("Config file"))
        self.tabs.addTab(self.files_diff, _("All files"))
        self.tabs.currentChanged.connect(lambda _index: self.files_diff.show_diff(self._files_text))
        self.column.addWidget(self.headline)
        self.column.addWidget(self.summary)
        self.column.addWidget(self.tabs, 1)
        self.summary.setFrameShape(TextBox.Shape.NoFrame)
        self.summary.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.summary.setFixedHeight(0)
        self.resize(parent.size() * 0.86)
        self.go.setEnabled(False)
        # The dialog may be closed, and so deleted, before the preview is ready.
        self._is_open = True
        self.finished.connect(lambda _code: setattr(self, "_is_open", False))
        start = partial(desk.jobs.run, lambda: self._preview(prepare()), self._show_preview, self._show_failure)
        QTimer.singleShot(AFTER_PAINTING_MS, self, start)

    def go_ahead(self) -> None:
        self._is_saving = True
        self.buttons.setEnabled(False)
        self.headline.setText(_("Saving…"))
        future = self._desk.services.team.submit(self._request, quietly=True)
        self._desk.jobs.run(future.result, self._show_outcome, self._show_failure)

    def reject(self) -> None:
        if not self._is_saving:
            super().reject()

    def _preview(self, request: Request) -> tuple[Request, Report, str]:
        report = self._desk.services.team.submit(replace(request, dry_run=True, with_diff=True)).result()
        return request, report, diff(request.replacing or b"", request.config, _("now"), _("after saving"))

    def _show_preview(self, preview: tuple[Request, Report, str]) -> None:
        if not self._is_open:
            return
        self._request, report, config_diff = preview
        self._files_text = report.diff
        self.config_diff.show_diff(config_diff)
        self._show_report(report, _("This cannot be saved yet") if report.errors else _("This will change"))
        self.go.setEnabled(not report.errors)
        self.go.setFocus()

    def _show_report(self, report: Report, headline: str) -> None:
        lines = [_("Error: {problem}").format(problem=problem.brief()) for problem in report.errors]
        if report.conflict:
            lines.append(_("Close this and review again: your edits are kept, and joined with the file's."))
        if not report.errors:
            lines += [f"•  {line}" for line in report.summary] or [_("No agent changes.")]
        warnings = report.warnings_since(self._desk.services.team.state.report)
        lines += [_("Warning: {problem}").format(problem=problem.brief()) for problem in warnings]
        if earlier := len(report.warnings) - len(warnings):
            still = ngettext("{n} earlier warning still applies.", "{n} earlier warnings still apply.", earlier)
            lines.append(still.format(n=earlier))
        self.headline.setText(headline)
        self.summary.setPlainText("\n".join(capped(lines, _LISTED)))
        rows = sum(1 + self.fontMetrics().horizontalAdvance(line) // self.summary.width() for line in lines[:_ROWS])
        self.summary.setFixedHeight((min(rows, _ROWS) + 1) * self.fontMetrics().lineSpacing())

    def _show_outcome(self, report: Report) -> None:
        if report.errors:
            self._stop(report)
        else:
            self._desk.reload(self._finish)

    def _finish(self) -> None:
        self._desk.tell(_("Saved and applied. New conversations in DSH get the changes."))
        self.accept()

    def _show_failure(self, error: PaodingError) -> None:
        if self._is_open:
            self._stop(Report("", "", errors=error.problems))

    def _stop(self, report: Report) -> None:
        self._is_saving = False
        self.buttons.setEnabled(True)
        self.go.setEnabled(False)
        self._show_report(report, _("Nothing was saved"))
        self._desk.reload()
