"""A searchable list to tick tools or skills in, grouped by where they come from."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.gui.widgets import BOX_STYLE, button, checkbox, label, paragraph, row, tooltip

_STATES = {False: Qt.CheckState.Unchecked, True: Qt.CheckState.Checked}
_NAME, _NOTE, _LAST = range(3)
_FOLDED_OVER, _NAMED = 60, 4


class Choice(NamedTuple):
    name: str
    title: str
    note: str = ""
    ticked: bool = False
    locked: bool = False
    figure: str = ""  # in the last column
    second_tick: bool | None = None  # in the last column


class Group(NamedTuple):
    title: str
    choices: list[Choice]
    note: str = ""


class Picker(QWidget):
    ticked = Signal(list, bool)
    second_ticked = Signal(str, bool)
    _clicked = Signal(list, int, bool)

    def __init__(self, name: str, prompt: str, last_column: str) -> None:
        super().__init__()
        self._groups: list[Group] = []
        self._items: list[tuple[QTreeWidgetItem, list[QTreeWidgetItem]]] = []
        self.search = QLineEdit(placeholderText=prompt, clearButtonEnabled=True)
        self.search.setAccessibleName(prompt)
        self.only_ticked = checkbox(_("Ticked only"))
        self.add = button(_("Add"), self._add_typed)
        self.add.setToolTip(tooltip(_("List this name, although it was not found.")))
        self.tree = QTreeWidget()
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(16)
        self.tree.setStyleSheet(BOX_STYLE)
        self.tree.setAccessibleName(name)
        self.tree.setHeaderLabels([name, _("Description"), last_column])
        self.tree.setColumnHidden(_LAST, not last_column)
        header, em = self.tree.header(), self.fontMetrics().horizontalAdvance("m")
        header.setStretchLastSection(False)
        header.setSectionResizeMode(_NOTE, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(_NAME, em * 18)
        header.resizeSection(_LAST, self.fontMetrics().horizontalAdvance(last_column) + em * 3)
        self.hint, self.when_empty = label(muted=True), paragraph(muted=True)
        self.when_empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QVBoxLayout(self.tree.viewport()).addWidget(self.when_empty)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 12, 12, 10)
        layout.addLayout(row(self.search, self.add, self.only_ticked))
        layout.addWidget(self.tree, 1)
        layout.addWidget(self.hint)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.tree.setFocus)
        self.only_ticked.toggled.connect(self._filter)
        # Queued, since the edit may remove the very row that Qt is still changing.
        self.tree.itemChanged.connect(self._on_click)
        self._clicked.connect(self._pass_on, Qt.ConnectionType.QueuedConnection)
        self.tree.itemExpanded.connect(self._on_unfolded)
        self.add.setEnabled(False)

    def show_groups(self, groups: list[Group]) -> None:
        """Rows are made when their group is first unfolded, and changed in place after that."""
        self.tree.blockSignals(True)
        earlier = {group.title: (group, *items) for group, items in zip(self._groups, self._items, strict=True)}
        titles = [group.title for group in groups]
        for title, (_group, head, _rows) in earlier.items():
            if title not in titles:
                self.tree.takeTopLevelItem(self.tree.indexOfTopLevelItem(head))
        self._groups, self._items = groups, []
        self.when_empty.setVisible(not groups)
        is_short = sum(len(group.choices) for group in groups) <= _FOLDED_OVER
        for index, group in enumerate(groups):
            old, head, rows = earlier.get(group.title) or (None, self._new_head(index), [])
            self._items.append((head, rows))
            if group != old:
                self._show_head(head, group)
                if rows or head.isExpanded():
                    self._show_rows(head, rows, old.choices if old and rows else [], group.choices)
            if not old and is_short:
                self._unfold(head)
        self.tree.blockSignals(False)
        if self.search.text() or self.only_ticked.isChecked():
            self._filter()

    def item(self, name: str) -> QTreeWidgetItem:
        """The row of a tool or skill, brought into being if its group is folded."""
        for group, (head, rows) in zip(self._groups, self._items, strict=True):
            if name in (names := [choice.name for choice in group.choices]):
                self._unfold(head)
                return rows[names.index(name)]
        raise KeyError(name)

    def _new_head(self, index: int) -> QTreeWidgetItem:
        head = QTreeWidgetItem()
        head.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        font = self.font()
        font.setBold(True)
        head.setSizeHint(_NAME, QSize(0, self.fontMetrics().height() + 8))  # every row takes the first one's height
        head.setFont(_NAME, font)
        self.tree.insertTopLevelItem(index, head)
        head.setFirstColumnSpanned(True)
        return head

    def _show_head(self, head: QTreeWidgetItem, group: Group) -> None:
        count, total = sum(choice.ticked for choice in group.choices), len(group.choices)
        ticked = ", ".join(choice.title for choice in group.choices if choice.ticked) if count <= _NAMED else ""
        parts = (group.title, _("{n} of {total}").format(n=count, total=total) if total else "", group.note or ticked)
        head.setText(_NAME, "  ·  ".join(filter(None, parts)))
        head.setToolTip(_NAME, tooltip(head.text(_NAME)))
        head.setCheckState(_NAME, Qt.CheckState.PartiallyChecked if 0 < count < total else _STATES[count > 0])

    def _unfold(self, head: QTreeWidgetItem) -> None:
        index = self.tree.indexOfTopLevelItem(head)
        was_blocked = self.tree.blockSignals(True)
        if not (rows := self._items[index][1]):
            self._show_rows(head, rows, [], self._groups[index].choices)
        head.setExpanded(True)
        self.tree.blockSignals(was_blocked)

    def _on_unfolded(self, head: QTreeWidgetItem) -> None:
        self._unfold(head)
        self._filter()

    def _show_rows(
        self, head: QTreeWidgetItem, rows: list[QTreeWidgetItem], old: list[Choice], new: list[Choice]
    ) -> None:
        while len(rows) > len(new):
            head.removeChild(rows.pop())
        added = [QTreeWidgetItem() for _choice in new[len(rows) :]]
        rows += added
        for index, (item, choice) in enumerate(zip(rows, new, strict=True)):
            if index >= len(old) or choice != old[index]:
                _show_choice(item, choice)
        head.addChildren(added)

    def _matches(self, group: Group) -> Iterator[bool]:
        words, only_ticked = self.search.text().casefold().split(), self.only_ticked.isChecked()
        for choice in group.choices:
            text = f"{choice.name} {choice.note}".casefold()
            yield (choice.ticked or not only_ticked) and all(word in text for word in words)

    def _filter(self) -> None:
        typed, shown = self.search.text().strip(), 0
        is_filtering = bool(typed) or self.only_ticked.isChecked()
        for group, (head, rows) in zip(self._groups, self._items, strict=True):
            matches = list(self._matches(group))
            head.setHidden(is_filtering and not any(matches))
            if is_filtering and any(matches) and shown < _FOLDED_OVER:
                self._unfold(head)
                shown += sum(matches)
            for item, is_match in zip(rows, matches, strict=False):
                if item.isHidden() == is_match:
                    item.setHidden(not is_match)
        is_known = any(typed in (choice.name, choice.title) for group in self._groups for choice in group.choices)
        self.add.setEnabled(bool(typed) and " " not in typed and not is_known)

    def _add_typed(self) -> None:
        name = self.search.text().strip()
        self.search.clear()
        self.ticked.emit([name], True)

    def _on_click(self, item: QTreeWidgetItem, column: int) -> None:
        head, is_on = item.parent() or item, item.checkState(column) == Qt.CheckState.Checked
        group = self._groups[self.tree.indexOfTopLevelItem(head)]
        # The row goes back to what the form says, in case the edit is refused.
        self.tree.blockSignals(True)
        if item is head:
            self._show_head(head, group)
            matches = zip(group.choices, self._matches(group), strict=True)
            choices = [choice for choice, is_match in matches if is_match and not choice.locked]
            is_on = not all(choice.ticked for choice in choices)
        else:
            choices = [group.choices[head.indexOfChild(item)]]
            _show_choice(item, choices[0])
        self.tree.blockSignals(False)
        self._clicked.emit([choice.name for choice in choices], column, is_on)

    def _pass_on(self, names: list[str], column: int, is_on: bool) -> None:
        if column == _LAST:
            self.second_ticked.emit(names[0], is_on)
        else:
            self.ticked.emit(names, is_on)


def _show_choice(item: QTreeWidgetItem, choice: Choice) -> None:
    item.setText(_NAME, choice.title)
    item.setText(_NOTE, choice.note)
    item.setCheckState(_NAME, _STATES[choice.ticked])
    item.setDisabled(choice.locked)
    details = tooltip(f"{choice.name}\n{choice.note}".strip())
    item.setToolTip(_NAME, details)
    item.setToolTip(_NOTE, details)
    if choice.second_tick is None:
        item.setText(_LAST, choice.figure)
        item.setTextAlignment(_LAST, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    else:
        item.setCheckState(_LAST, _STATES[choice.second_tick])
