"""The Usage page: the totals of a period, a chart of its days, and a table by role, model, workspace or day."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QTabBar, QVBoxLayout, QWidget

from paoding.base.i18n import _, ngettext
from paoding.gui.usage.chart import DayChart
from paoding.gui.usage.loader import Loader
from paoding.gui.usage.table import UsageTable
from paoding.gui.widgets import Page, TextBox, button, heading, label, row, show_text, tooltip
from paoding.service import usage_wording as wording
from paoding.service.background import Services
from paoding.usage.model import Report, Row

_FRESH_SECONDS = 10  # the window calls refresh() on every change of state
_SKIPPED_LISTED = 200


class UsagePage(Page):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.report: Report | None = None
        self._columns, self._read_at = wording.columns(), -float("inf")
        self.loader = Loader(services.home, self)
        self.loader.loaded.connect(self._loaded)
        self.loader.failed.connect(self._failed)
        self._add_top()
        self.message = label(muted=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.column.addWidget(self.message, 1)
        self._figures = QWidget(visible=False)
        body = QVBoxLayout(self._figures)
        body.setContentsMargins(0, 4, 0, 0)
        self._add_totals(body)
        self._add_chart(body)
        self._add_table(body)
        self.column.addWidget(self._figures, 1)
        self._add_skipped()

    def _add_top(self) -> None:
        self.period = QComboBox()
        self.period.setAccessibleName(_("Period"))
        self.period.addItem(_("Today"), 1)
        for days in (7, 30, 90, 365):
            self.period.addItem(ngettext("Last {n} day", "Last {n} days", days).format(n=days), days)
        self.period.addItem(_("All time"), None)
        self.period.setCurrentIndex(self.period.findData(30))
        self.period.currentIndexChanged.connect(self._load)
        self._activity = label(muted=True)
        self._activity.setWordWrap(False)
        self.column.addLayout(row(heading(_("Usage")), self._activity, self.period, button(_("Refresh"), self._load)))

    def _add_totals(self, body: QVBoxLayout) -> None:
        self.totals = {column.field: label(bold=True, scale=1.6) for column in self._columns}
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        for place, column in enumerate(self._columns):
            for line, widget in enumerate((label(column.title, muted=True), self.totals[column.field])):
                widget.setWordWrap(False)
                widget.setToolTip(tooltip(column.meaning))
                grid.addWidget(widget, line, place, Qt.AlignmentFlag.AlignBottom)
            grid.setColumnStretch(place, 1)
        body.addLayout(grid)

    def _add_chart(self, body: QVBoxLayout) -> None:
        self.measure = QComboBox()
        self.measure.setAccessibleName(_("What the chart shows"))
        self.measure.addItems([column.title for column in self._columns])
        self.measure.currentIndexChanged.connect(self._show_report)
        body.addSpacing(8)
        body.addLayout(row(label(_("By day"), bold=True), self.measure))
        self.chart = DayChart()
        body.addWidget(self.chart)

    def _add_table(self, body: QVBoxLayout) -> None:
        self.grouping = QTabBar(expanding=False, drawBase=False)
        self.grouping.setAccessibleName(_("Group by"))
        for name, title in wording.groupings().items():
            self.grouping.setTabData(self.grouping.addTab(title), name)
        self.grouping.currentChanged.connect(self._show_report)
        self.table = UsageTable()
        self.table.selectionModel().selectionChanged.connect(self._show_details)
        tabbed = QVBoxLayout()
        tabbed.setSpacing(0)
        tabbed.addWidget(self.grouping)
        tabbed.addWidget(self.table)
        body.addSpacing(8)
        body.addLayout(tabbed, 1)
        self._subject, self.details = label(bold=True), list[QLabel]()
        body.addWidget(self._subject)
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(12)
        for number, (caption, _figure) in enumerate(wording.details(Row())):
            line, place = divmod(number, 4)
            self.details.append(label())
            for offset, widget in enumerate((label(caption, muted=True), self.details[-1])):
                widget.setWordWrap(False)
                grid.addWidget(widget, line, place * 2 + offset)
            grid.setColumnStretch(place * 2 + 1, 1)
        body.addLayout(grid)

    def _add_skipped(self) -> None:
        self.skipped, self._causes = label(), TextBox(_("Details"))
        self._causes.setFixedHeight(self.fontMetrics().height() * 5)
        self._why = button(_("Details"), self._show_skipped)
        self._why.setCheckable(True)
        self.column.addLayout(row(self.skipped, self._why))
        self.column.addWidget(self._causes)
        self._show_skipped()

    def refresh(self) -> None:
        if not self.loader.is_busy and time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._load()

    def _load(self) -> None:
        (self._activity if self.report else self.message).setText(_("Reading the logs…"))
        self.loader.load(self.period.currentData())

    def _loaded(self, report: Report) -> None:
        self._settle(report, "" if report.by_day else wording.nothing_used())

    def _failed(self, cause: str) -> None:
        self._settle(None, cause)

    def _settle(self, report: Report | None, message: str) -> None:
        self.report, self._read_at = report, time.monotonic()
        self._activity.clear()
        show_text(self.message, message)
        self._figures.setVisible(not message)
        self._show_report()
        self._show_skipped()

    def _show_report(self) -> None:
        if report := self.report:
            for column in self._columns:
                self.totals[column.field].setText(column.show(report.totals))
            self.chart.show_report(report, self._columns[self.measure.currentIndex()])
            self.table.show_report(report, self.grouping.tabData(self.grouping.currentIndex()))
            self._show_details()

    def _show_details(self) -> None:
        if self.report:
            name, figures = self.table.selected() or (_("Total"), self.report.totals)
            self._subject.setText(self._fitted(name))
            for widget, (_caption, figure) in zip(self.details, wording.details(figures), strict=True):
                widget.setText(figure)

    def _fitted(self, text: str) -> str:
        """A label cannot wrap a long path, and would widen the page."""
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() * 3 // 4)

    def _show_skipped(self) -> None:
        headline, *causes = (wording.skipped_lines(self.report, _SKIPPED_LISTED) if self.report else []) or [""]
        show_text(self.skipped, headline)
        self._causes.setPlainText("\n".join(causes))
        self._why.setVisible(bool(headline))
        self._causes.setVisible(bool(headline) and self._why.isChecked())
