"""The figures of one grouping, sortable, with a bar for each row's part of the tokens."""

from PySide6.QtCore import QAbstractTableModel, QLocale, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QShortcut
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from paoding.base.i18n import _
from paoding.gui.usage.colours import Role, tint
from paoding.gui.widgets import tooltip
from paoding.service import usage_wording as wording
from paoding.usage.model import Report, Row

Index = QModelIndex | QPersistentModelIndex
Data = Qt.ItemDataRole
_ARROW_ROOM = "\u2003"  # some styles draw the sort arrow over a title that is aligned right
_ROOT = QModelIndex()
_NAME, _BAR, _FIGURES = 0, 1, 2


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.columns = "", wording.columns()
        self.rows: list[tuple[str, Row]] = []
        self.peak = 1

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, _parent: Index = _ROOT) -> int:
        return _FIGURES + len(self.columns)

    def headerData(self, section: int, _orientation: Qt.Orientation, role: int = Data.DisplayRole) -> object:
        if role == Data.DisplayRole:
            return (f" {self.title}", "", *(column.title + _ARROW_ROOM for column in self.columns))[section]
        if role == Data.ToolTipRole and section >= _FIGURES:
            return tooltip(self.columns[section - _FIGURES].meaning)
        return _alignment(section) if role == Data.TextAlignmentRole else None

    def data(self, index: Index, role: int = Data.DisplayRole) -> object:
        (name, row), section = self.rows[index.row()], index.column()
        if role == Data.DisplayRole:
            return self.columns[section - _FIGURES].show(row) if section >= _FIGURES else (name, "")[section]
        if role == Data.ToolTipRole and section == _NAME:
            return tooltip(name)
        if role == Data.UserRole:
            return row.total_tokens / self.peak
        return _alignment(section) if role == Data.TextAlignmentRole else None


def _alignment(section: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if section == _NAME else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class _Cell(QStyledItemDelegate):
    """Roomier than Qt's own. A style sheet would keep the table from following a change of theme."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(8, 8)

    def displayText(self, value: object, _locale: QLocale | QLocale.Language) -> str:
        return f" {value}{_ARROW_ROOM}"

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.column() == _BAR and (share := index.data(Data.UserRole)):
            cell = QRectF(option.rect)
            bar = cell.adjusted(6, cell.height() * 0.32, 0, -cell.height() * 0.32)
            bar.setWidth(max(bar.width() * share, 1))
            is_selected = option.state & QStyle.StateFlag.State_Selected
            painter.fillRect(bar, tint(option.palette, Role.HighlightedText if is_selected else Role.Highlight, 1))


class UsageTable(QTreeView):
    def __init__(self) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self._rows, self._grouping = _Rows(), ""
        self.setModel(self._rows)
        self.setAccessibleName(_("Usage in detail"))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegate(_Cell(self))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        QShortcut(Qt.Key.Key_Escape, self, self.clearSelection)
        self.setMinimumHeight(self.fontMetrics().height() * 8)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setResizeContentsPrecision(0)  # only the rows in view
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_BAR, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(_BAR, self.fontMetrics().height() * 5)
        header.sortIndicatorChanged.connect(lambda: self._fill(self._rows.rows))

    def show_report(self, report: Report, grouping: str) -> None:
        self._rows.title = wording.groupings()[grouping]
        if grouping != self._grouping:
            self._grouping = grouping
            self.selectionModel().clear()
            self.header().setSortIndicator(_NAME if grouping == "day" else _FIGURES, Qt.SortOrder.DescendingOrder)
        self._fill(wording.named_rows(report, grouping))

    def selected(self) -> tuple[str, Row] | None:
        return next((self._rows.rows[index.row()] for index in self.selectionModel().selectedRows()), None)

    def _fill(self, rows: list[tuple[str, Row]]) -> None:
        selected, scrolled, model = self.selected(), self.verticalScrollBar().value(), self._rows
        section = self.header().sortIndicatorSection()
        field = model.columns[max(section - _FIGURES, 0)].field
        model.beginResetModel()
        model.rows = sorted(
            rows,
            key=lambda named: named[0].casefold() if section == _NAME else getattr(named[1], field) or 0,
            reverse=self.header().sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        model.peak = max([1, *(row.total_tokens for _name, row in rows)])
        model.endResetModel()
        for number, (_name, row) in enumerate(model.rows):
            if selected and row.name == selected[1].name:
                self.setCurrentIndex(model.index(number, _NAME))
        self.verticalScrollBar().setValue(scrolled)
