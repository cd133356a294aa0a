"""The History page: every config that was applied, what it changed, and the way back to it."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QTabBar, QVBoxLayout, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.base.textdiff import diff
from paoding.gui.team.jobs import Jobs
from paoding.gui.team.parts import DiffView
from paoding.gui.widgets import button, heading, label, page_layout, row
from paoding.service.background import Services
from paoding.service.editing import config_bytes
from paoding.service.report import Report, Request
from paoding.team.history import History, Revision

Listing = tuple[list[tuple[Revision, str]], int]  # newest first with their labels, and the number of the one in use


class HistoryPage(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._history, self._jobs = services, History(services.home.state_dir), Jobs(self)
        self._listing: Listing = ([], -1)
        self._listings_asked = self._diffs_asked = 0
        self.list = QListWidget()
        self.list.setAccessibleName(_("Earlier configs"))
        self.list.setFixedWidth(
            self.fontMetrics().horizontalAdvance("#000  ·  0000-00-00 00:00  ·  " + _("never applied")) + 24
        )
        self.sides = QTabBar(expanding=False, drawBase=False)
        self.sides.addTab(_("What it changed"))
        self.sides.addTab(_("What restoring it would change"))
        self.diff = DiffView(_("Changes"))
        self.status = label()
        self.restore = button(_("&Restore this config"), self._restore)
        self.restore.setEnabled(False)
        right = QVBoxLayout()
        right.setSpacing(0)
        right.addWidget(self.sides)
        right.addWidget(self.diff, 1)
        middle = QHBoxLayout()
        middle.setSpacing(18)
        middle.addWidget(self.list)
        middle.addLayout(right, 1)
        layout = page_layout(self)
        layout.addWidget(heading(_("History")))
        about = _("Your earlier configs, hand edits included. Restoring one keeps the present one here too.")
        layout.addWidget(label(about, muted=True))
        layout.addLayout(middle, 1)
        layout.addLayout(row(self.status, self.restore))
        self.list.currentRowChanged.connect(self._ask_for_diff)
        self.sides.currentChanged.connect(self._ask_for_diff)

    def refresh(self) -> None:
        self._listings_asked += 1
        self._jobs.run(self._read_listing, partial(self._show_listing, self._listings_asked), self._complain)

    def _read_listing(self) -> Listing:
        revisions = self._history.revisions()[::-1]
        try:
            is_in_use = bool(revisions) and revisions[0].read() == config_bytes(self._services.home)
        except PaodingError:  # an unreadable config is one more reason to come here
            is_in_use = False
        in_use = revisions[0].number if is_in_use else 0
        return [(revision, _label(revision, in_use)) for revision in revisions], in_use

    def _show_listing(self, asked: int, listing: Listing) -> None:
        if asked != self._listings_asked or listing == self._listing:
            return
        chosen = self._chosen() if self.list.currentRow() > 0 else None
        self._listing = revisions, _in_use = listing
        self.list.blockSignals(True)
        self.list.clear()
        size = QSize(0, self.fontMetrics().height() * 2)
        for _revision, text in revisions:
            QListWidgetItem(text, self.list).setSizeHint(size)
        self.list.setCurrentRow(next((index for index, pair in enumerate(revisions) if pair[0] == chosen), 0))
        self.list.blockSignals(False)
        self._ask_for_diff()

    def _chosen(self) -> Revision | None:
        return self._listing[0][self.list.currentRow()][0] if self.list.currentRow() >= 0 else None

    def _ask_for_diff(self) -> None:
        self._diffs_asked += 1
        revision, home = self._chosen(), self._services.home
        self.restore.setEnabled(revision is not None and revision.number != self._listing[1])
        show = partial(self._show_diff, self._diffs_asked)
        if revision is None:
            self.diff.setPlainText(_("No config has been applied yet."))
        elif self.sides.currentIndex() == 0:
            self._jobs.run(partial(self._history.change, revision.number), show, self._complain)
        else:
            names = _("now"), f"#{revision.number}"
            self._jobs.run(lambda: diff(config_bytes(home), revision.read(), *names), show, self._complain)

    def _show_diff(self, asked: int, text: str) -> None:
        if asked == self._diffs_asked:
            self.diff.show_diff(text or _("No line differs."))

    def _restore(self) -> None:
        if revision := self._chosen():
            self.restore.setEnabled(False)
            future = self._services.team.submit(Request("restore", revision=revision.number), quietly=True)
            self._jobs.run(future.result, partial(self._show_outcome, revision.number), self._complain)

    def _show_outcome(self, number: int, report: Report) -> None:
        if report.errors:
            self._complain(PaodingError(_("Nothing was restored."), *report.errors))
            self.restore.setEnabled(True)
        else:
            self.status.setText(_("Restored and applied #{n}.").format(n=number))
            self.list.setCurrentRow(0)
            self.refresh()

    def _complain(self, error: PaodingError) -> None:
        self.status.setText("\n".join(problem.brief() for problem in error.problems[:3]))


def _label(revision: Revision, in_use: int) -> str:
    remark = _("never applied") if not revision.was_applied else _("in use") * (revision.number == in_use)
    return "  ·  ".join(filter(None, (f" #{revision.number}", f"{revision.saved_at:%Y-%m-%d %H:%M}", remark)))
