"""A heading for each round and a row for each child. Only the cells that differ are touched."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from paoding.base.i18n import _
from paoding.live.children.model import Child, Round
from paoding.service import children_wording as wording

STATE, SLICE, MODEL, NOW, STEPS, WORDS, TIME = range(7)
_MARKS = {"queued": "○", "running": "●", "completed": "✓", "failed": "✗", "cancelled": "⊘"}
_FADED = QPalette.ColorRole.PlaceholderText
_COLOURS = {_MARKS["running"]: QPalette.ColorRole.Link, _MARKS["queued"]: _FADED, _MARKS["cancelled"]: _FADED}
_WIDTHS = {STATE: 16, MODEL: 17, STEPS: 7, TIME: 7}  # in digits
_SHOWN_OPEN = 3


class _Group(QTreeWidgetItem):
    def __init__(self, round_: Round) -> None:
        super().__init__()
        self.addChildren([QTreeWidgetItem() for _child in round_.children])
        self.round, self.is_final = round_, False


class _StateStyle(QStyledItemDelegate):
    """Running stands out by colour and failed by weight; what is not at work or done fades."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        mark = option.text[:1] if index.parent().isValid() else ""
        if mark in (_MARKS["failed"], "⚠"):
            option.font.setBold(True)
        elif role := _COLOURS.get(mark):
            option.palette.setBrush(QPalette.ColorRole.Text, option.palette.brush(role))


class Tree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self._groups: dict[int, _Group] = {}  # by the round's identity: a rerun has the same key
        self.setAccessibleName(_("Sub-agents"))
        self.setHeaderLabels([_("State"), _("Slice"), _("Model"), _("Now"), _("Steps"), _("Last words"), _("Time")])
        self.setItemDelegateForColumn(STATE, _StateStyle(self))
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        for column in (SLICE, NOW, WORDS):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        for column, digits in _WIDTHS.items():
            self.setColumnWidth(column, digits * self.fontMetrics().horizontalAdvance("0"))

    @property
    def chosen(self) -> tuple[Round, Child | None] | None:
        item = next(iter(self.selectedItems()), None)
        if isinstance(item, _Group):
            return item.round, None
        if item and isinstance(group := item.parent(), _Group):
            return group.round, group.round.children[group.indexOfChild(item)]
        return None

    def show_rounds(self, rounds: list[Round]) -> None:
        for gone in self._groups.keys() - set(map(id, rounds)):
            self.takeTopLevelItem(self.indexOfTopLevelItem(self._groups.pop(gone)))
        for number, round_ in enumerate(rounds):
            group = self._groups.get(id(round_)) or self._add(round_, is_recent=len(rounds) - number <= _SHOWN_OPEN)
            if not group.is_final:
                group.is_final = round_.is_over
                self._fill(group)

    def _add(self, round_: Round, *, is_recent: bool) -> _Group:
        self._groups[id(round_)] = group = _Group(round_)
        font = self.font()
        font.setBold(True)
        group.setFont(0, font)
        group.setSizeHint(0, QSize(0, round(self.fontMetrics().height() * 1.7)))
        self.insertTopLevelItem(0, group)
        group.setFirstColumnSpanned(True)
        group.setExpanded(is_recent or not round_.is_over)
        return group

    def _fill(self, group: _Group) -> None:
        round_, flags = group.round, wording.flags(group.round)
        progress = wording.progress(round_) if round_.kind == "swarm" else wording.state(round_)
        group.setText(0, "  ·  ".join((wording.one_line(round_.goal, 70), progress, round_.conversation.label)))
        for number, child in enumerate(round_.children):
            row = group.child(number)
            said = wording.one_line(child.error) or child.last_words
            cells = (
                "⚠ " + _("Silent") if child.is_silent else f"{_MARKS[child.state]} {wording.state(child)}",
                "⚠ " * (len(flags[child.id]) > child.is_silent) + wording.title(child),
                child.model,
                wording.activity(round_, child),
                str(child.steps or ""),
                self._fitted(said, from_end=not child.is_over),
                wording.elapsed(child),
            )
            for column, text in enumerate(cells):
                if row and row.text(column) != text:
                    row.setText(column, text)

    def _fitted(self, text: str, *, from_end: bool) -> str:
        """While a child talks, its newest words matter most."""
        room = self.columnWidth(WORDS) - 12
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, room) if from_end else text
