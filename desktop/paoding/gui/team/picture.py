"""The team as a tree of cards. It is a list underneath, so the keyboard and screen readers work in it."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPainterPath, QPalette, QPen
from PySide6.QtWidgets import QFrame, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from paoding.base.i18n import _
from paoding.gui.widgets import tooltip

_GAP, _PADDING, _BRANCH, _BAR, _LEADING = 6, 8, 22, 4, 2
Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Card:
    key: str  # "" for the main agent
    title: str
    badge: str  # beside the title
    model: str = ""
    figures: str = ""
    overhead: str = ""
    share: float = 0  # of stock DSH's overhead
    is_removed: bool = False
    is_changed: bool = False


class Picture(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self.setAccessibleName(_("The team's agents"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.setItemDelegate(_CardPainter(self))
        self.currentRowChanged.connect(lambda row: self.chosen.emit(self.cards[row].key))

    def show_cards(self, cards: list[Card], current: str) -> None:
        self.blockSignals(True)
        if cards != self.cards:
            while self.count() > len(cards):
                self.takeItem(self.count() - 1)
            self.cards = cards  # only now: Qt measures the remaining rows as each one is taken out
            self.addItems([""] * (len(cards) - self.count()))
            for row, card in enumerate(cards):
                text = "\n".join(filter(None, (card.title, card.badge, card.model, card.figures, card.overhead)))
                self.item(row).setText(text)
                self.item(row).setToolTip(tooltip(text))
            self.doItemsLayout()
        self.setCurrentRow([card.key for card in cards].index(current))
        self.blockSignals(False)


class _CardPainter(QStyledItemDelegate):
    def __init__(self, picture: Picture) -> None:
        super().__init__(picture)
        self._picture = picture

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = option.fontMetrics.height()
        content = line if self._picture.cards[index.row()].is_removed else 3 * (line + _LEADING) + 2 * _BAR
        return QSize(0, content + 2 * _PADDING + _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, palette, cell = index.row(), option.palette, QRectF(option.rect)
        card = self._picture.cards[row]
        box = cell.adjusted(_BRANCH + 1.5 if row else 1.5, 1.5, -1.5, 0.5 - _GAP)
        faint = palette.placeholderText().color()
        line = palette.text().color()
        line.setAlphaF(0.25)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(self._branch(row, cell, box), QPen(line, 1.5, c=Qt.PenCapStyle.FlatCap))

        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        accent = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
        outline = QPen(accent, 2) if is_selected else QPen(line, 1)
        outline.setStyle(Qt.PenStyle.DashLine if card.is_removed else Qt.PenStyle.SolidLine)
        painter.setPen(outline)
        painter.setBrush(Qt.BrushStyle.NoBrush if card.is_removed else palette.base())
        painter.drawRoundedRect(box, 7, 7)
        if is_selected and option.state & QStyle.StateFlag.State_HasFocus:
            accent.setAlphaF(0.12)
            painter.setBrush(accent)
            painter.drawRoundedRect(box, 7, 7)

        small, bold = QFont(option.font), QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.92)
        bold.setBold(not card.is_removed)
        place = QRectF(
            box.left() + 11, box.top() + _PADDING - 1, box.width() - 22, option.fontMetrics.height() + _LEADING
        )
        painter.setPen(faint)
        badge = _write(painter, small, place, card.badge, Qt.AlignmentFlag.AlignRight)
        if not card.is_removed:
            _write(painter, small, place.translated(0, place.height()), card.model)
            last = place.translated(0, 2 * place.height())
            taken = _write(painter, small, last, card.overhead, Qt.AlignmentFlag.AlignRight)
            _write(painter, small, last.adjusted(0, 0, -taken - 6, 0), card.figures)
            _draw_bar(painter, QRectF(last.left(), last.bottom() + 3, last.width(), _BAR), card.share, palette)
            painter.setPen(palette.text().color())
        _write(painter, bold, place.adjusted(0, 0, -badge - 6, 0), "• " * card.is_changed + card.title)
        painter.restore()

    def _branch(self, row: int, cell: QRectF, box: QRectF) -> QPainterPath:
        trunk, fork = cell.left() + _BRANCH / 2, box.top() + _PADDING + 8
        is_last = row == len(self._picture.cards) - 1
        path = QPainterPath(QPointF(trunk, cell.top() if row else box.bottom()))
        path.lineTo(trunk, fork - 7 if is_last else cell.bottom())
        if row:
            path.moveTo(trunk, fork - 7)
            path.quadTo(trunk, fork, trunk + 7, fork)
            path.lineTo(box.left(), fork)
        return path


def _draw_bar(painter: QPainter, track: QRectF, share: float, palette: QPalette) -> None:
    unfilled = palette.text().color()
    unfilled.setAlphaF(0.1)
    filled = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
    painter.setPen(Qt.PenStyle.NoPen)
    for colour, part in ((unfilled, 1), (filled, min(share, 1))):
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(track.left(), track.top(), track.width() * part, _BAR), _BAR / 2, _BAR / 2)


def _write(
    painter: QPainter, font: QFont, place: QRectF, text: str, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> int:
    """Returns the width taken."""
    metrics = QFontMetrics(font)
    painter.setFont(font)
    painter.drawText(
        place,
        side | Qt.AlignmentFlag.AlignVCenter,
        metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(place.width())),
    )
    return metrics.horizontalAdvance(text)
