"""A bar for each day. The pointer or the arrow keys pick one, and its figures stand above the chart."""

import math
from collections.abc import Callable
from datetime import date, timedelta

from PySide6.QtCore import QDate, QEvent, QLineF, QLocale, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from paoding.base.i18n import _, language
from paoding.gui.usage.colours import Role, series_colours, tint
from paoding.service import usage_wording as wording
from paoding.usage.model import Report, Row

_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_SHORTEST_SPAN, _WIDEST_BAR = 7, 44
Series = tuple[str, Callable[[Row], float]]


class DayChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(_("Usage by day"))
        self.setFixedHeight(self.fontMetrics().height() * 13)
        self._column = wording.columns()[0]
        self._first, self._span = date.today(), 1
        self._rows: dict[int, Row] = {}  # by days since the first
        self._picked: int | None = None

    def show_report(self, report: Report, column: wording.Column) -> None:
        days = {date.fromisoformat(row.name): row for row in report.by_day}
        last = max([date.fromisoformat(report.until), *days])
        first = date.fromisoformat(report.since) if report.since else min(days, default=last)
        self._first = min(first, last - timedelta(_SHORTEST_SPAN - 1)) if not report.since else first
        self._span, self._column = (last - self._first).days + 1, column
        self._rows = {(day - self._first).days: row for day, row in days.items()}
        self._pick(self._picked)

    def readout(self) -> str:
        if self._picked is None:
            return ""
        row = self._rows.get(self._picked, Row())
        return _("{day}: {figure}").format(day=self._day_name(self._picked), figure=self._column.show(row))

    def _series(self) -> list[Series]:
        if self._column.field != "total_tokens":
            return [(self._column.title, lambda row: getattr(row, self._column.field) or 0)]
        return [
            (_("Input"), lambda row: row.input_tokens + row.cache_write_tokens),
            (_("Cached input"), lambda row: row.cache_read_tokens),
            (_("Output"), lambda row: row.output_tokens),
        ]

    def _ticks(self) -> list[tuple[float, str]]:
        """From zero to the top of the chart, in round steps."""
        field = self._column.field
        if field == "cache_share":
            return [(share, f"{share:.0%}") for share in (0, 0.5, 1)]
        peak = max([1, *(getattr(row, field) for row in self._rows.values())])
        is_time = field == "duration_ms"
        unit = next((ms for ms in (3_600_000, 60_000) if peak >= 2 * ms), 1000) if is_time else 1
        rough = max(peak / unit / 4, 1)
        magnitude = 10 ** math.floor(math.log10(rough))
        step = unit * next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough)
        name = wording.duration if is_time else wording.compact
        return [(step * n, name(step * n) if n else "0") for n in range(math.ceil(peak / step) + 1)]

    def _plot(self) -> QRectF:
        metrics = self.fontMetrics()
        left = max(metrics.horizontalAdvance(name) for _value, name in self._ticks()) + 8
        return QRectF(self.rect()).adjusted(left, metrics.height() * 2, -1, -metrics.height() * 1.4)

    def _slot(self, plot: QRectF, day: int) -> QRectF:
        width = plot.width() / self._span
        return QRectF(plot.left() + day * width, plot.top(), width, plot.height())

    def _day_name(self, day: int) -> str:
        pattern = _("MMM d, yyyy") if self._span > 365 else _("MMM d")  # date patterns in Qt's notation
        first = QDate(self._first.year, self._first.month, self._first.day)
        return QLocale(language()).toString(first.addDays(day), pattern)

    def paintEvent(self, _event: QPaintEvent) -> None:
        plot, ticks = self._plot(), self._ticks()
        with QPainter(self) as painter:
            if self._picked is not None and self._span > 1:
                painter.fillRect(self._slot(plot, self._picked), tint(self.palette(), Role.Text, 0.08))
            self._paint_scale(painter, plot, ticks)
            self._paint_days(painter, plot)
            self._paint_legend(painter, plot)
            self._paint_bars(painter, plot, ticks[-1][0])

    def _paint_scale(self, painter: QPainter, plot: QRectF, ticks: list[tuple[float, str]]) -> None:
        line = self.fontMetrics().height()
        for value, name in ticks:
            y = round(plot.bottom() - plot.height() * value / ticks[-1][0])
            painter.setPen(tint(self.palette(), Role.Text, 0.1 if value else 0.35))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            painter.setPen(self.palette().color(Role.PlaceholderText))
            box = QRectF(-8, y - line / 2, plot.left(), line)
            painter.drawText(box, Qt.AlignmentFlag.AlignRight | _MIDDLE, name)

    def _paint_days(self, painter: QPainter, plot: QRectF) -> None:
        """Counted back from the last day, so that today is always named."""
        metrics = self.fontMetrics()
        room = metrics.horizontalAdvance(self._day_name(0)) * 2
        for day in range(self._span - 1, -1, -math.ceil(self._span * room / max(plot.width(), room))):
            name = self._day_name(day)
            width = metrics.horizontalAdvance(name) + 2
            left = min(max(self._slot(plot, day).center().x() - width / 2, 0), self.width() - width)
            painter.drawText(QRectF(left, plot.bottom() + 4, width, metrics.height()), _MIDDLE, name)

    def _paint_legend(self, painter: QPainter, plot: QRectF) -> None:
        metrics, series, x = self.fontMetrics(), self._series(), plot.left()
        line, row = metrics.height(), None if self._picked is None else self._rows.get(self._picked)
        painter.setPen(self.palette().color(Role.WindowText))
        painter.drawText(QRectF(0, 0, plot.right(), line), Qt.AlignmentFlag.AlignRight | _MIDDLE, self.readout())
        if len(series) == 1:
            painter.setPen(self.palette().color(Role.PlaceholderText))
            room = plot.width() - metrics.horizontalAdvance(self.readout()) - line
            meaning = metrics.elidedText(self._column.meaning, Qt.TextElideMode.ElideRight, int(room))
            painter.drawText(QRectF(x, 0, room, line), _MIDDLE, meaning)
            return
        for (name, value), colour in zip(series, series_colours(self.palette()), strict=True):
            painter.fillRect(QRectF(x, line * 0.2, line * 0.6, line * 0.6), colour)
            text = f"{name}  {wording.compact(value(row))}" if row else name
            painter.drawText(QRectF(x + line, 0, plot.width(), line), _MIDDLE, text)
            x += line * 2.5 + metrics.horizontalAdvance(f"{name}  00.0M")  # so that nothing moves with the pointer

    def _paint_bars(self, painter: QPainter, plot: QRectF, top: float) -> None:
        layers = list(zip(self._series(), series_colours(self.palette()), strict=False))
        for day, row in self._rows.items():
            slot = self._slot(plot, day)
            width = max(round(min(slot.width() * 0.72, _WIDEST_BAR)), 1)
            left, floor, total = round(slot.center().x() - width / 2), round(plot.bottom()), 0.0
            for (_name, value), colour in layers:
                total += value(row)
                # Whole pixels keep the edges sharp, and a day with any use at all shows.
                y = min(round(plot.bottom() - plot.height() * total / top), round(plot.bottom()) - bool(total))
                painter.fillRect(left, y, width, floor - y, colour)
                floor = y

    def _pick(self, day: int | None) -> None:
        self._picked = None if day is None else min(max(day, 0), self._span - 1)
        self.setAccessibleDescription(self.readout())
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot = self._plot()
        self._pick(int((event.position().x() - plot.left()) / plot.width() * self._span))

    def leaveEvent(self, _event: QEvent) -> None:
        if not self.hasFocus():
            self._pick(None)

    def focusInEvent(self, _event: QFocusEvent) -> None:
        self._pick(self._span - 1)

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self._pick(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -self._span, Qt.Key.Key_End: self._span}
        if step := steps.get(Qt.Key(event.key())):
            self._pick((self._span - 1 if self._picked is None else self._picked) + step)
        else:
            super().keyPressEvent(event)
