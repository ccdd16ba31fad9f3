"""A small fixed chart, painted directly: the inspector redraws six of them while a slider moves."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QSizePolicy, QWidget

from dsp.arrays import Floats
from workbench.lab.ticks import Ticks
from workbench.ui import theme

Color = str | QColor
Values = Floats | Sequence[float]

SMALL_TEXT = 0.88
_HEADER, _FOOTER, _GUTTER = 24, 17, 46
_FAR = 1e4  # pixels
_CENTRED = int(Qt.AlignmentFlag.AlignCenter)
_LEFT = int(Qt.AlignmentFlag.AlignLeft) | int(Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight) | int(Qt.AlignmentFlag.AlignVCenter)


class Canvas:
    """Draws in data units, once `axes` has said what they are."""

    def __init__(self, painter: QPainter, bounds: QRectF) -> None:
        self.painter, self.bounds = painter, bounds
        self.area = bounds.adjusted(_GUTTER, _HEADER, -4, -_FOOTER)
        self._x = self._y = (0.0, 1.0)
        self._small = QFont(painter.font())
        self._small.setPointSizeF(SMALL_TEXT * self._small.pointSizeF())
        painter.setRenderHint(QPainter.Antialiasing)

    def heading(self, title: str, legend: Iterable[tuple[str, Color]] = ()) -> None:
        """Each name in the legend is written in its curve's colour."""
        bold = QFont(self.painter.font())
        bold.setWeight(QFont.DemiBold)
        self.painter.setFont(bold)
        left = self._write(0, title, theme.colors().text) + 4
        self.painter.setFont(self._small)
        for name, color in legend:
            if left + self.painter.fontMetrics().horizontalAdvance(name) <= self.bounds.right():
                left = self._write(left, name, color)

    def axes(self, x: tuple[float, float], y: tuple[float, float], x_ticks: Ticks, y_ticks: Ticks) -> None:
        self._x, self._y = x, y
        if y_ticks and not x_ticks:
            self.area.setBottom(self.bounds.bottom() - 6)
        area, colors = self.area, theme.colors()
        self.painter.setPen(QColor(colors.muted))
        for value, text in x_ticks:
            half = self.painter.fontMetrics().horizontalAdvance(text) / 2 + 1
            centre = min(self.point(value, 0).x(), self.bounds.right() - half)
            self.painter.drawText(
                QRectF(centre - half, area.bottom() + 2, 2 * half, _FOOTER - 2), _CENTRED, text
            )
        for value, text in y_ticks:
            self.painter.drawText(
                QRectF(0, self.point(0, value).y() - 8, area.left() - 5, 16), _RIGHT, text.replace("-", "−")
            )
        self.painter.setClipRect(area.adjusted(-3, -3, 3, 3))

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self._pixels(x, y))

    def points(self, x: Values, y: Values) -> list[QPointF]:
        left, top = self._pixels(np.asarray(x), np.asarray(y))
        return list(map(QPointF, left.tolist(), top.clip(-_FAR, _FAR).tolist()))

    def curve(self, x: Values, y: Values, color: Color, width: float = 1.2) -> None:
        points = self.points(x, y)
        self._lines(points[:-1], points[1:], QPen(QColor(color), width))

    def segments(
        self, x: Values, y: Values, to_x: Values, to_y: Values, color: Color, width: float = 1
    ) -> None:
        self._lines(self.points(x, y), self.points(to_x, to_y), QPen(QColor(color), width))

    def rules(self, heights: Values, color: Color, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        """Crisp lines across the chart."""
        left, right = (self.points(np.full(len(heights), end), heights) for end in self._x)
        self.painter.setRenderHint(QPainter.Antialiasing, False)
        self._lines(left, right, QPen(QColor(color), 1, style))
        self.painter.setRenderHint(QPainter.Antialiasing)

    def dots(self, x: Values, y: Values, color: Color, radius: float, hollow: bool = False) -> None:
        self.painter.setPen(QPen(QColor(color), 1.2) if hollow else QPen(Qt.PenStyle.NoPen))
        self.painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(color))
        for point in self.points(x, y):
            self.painter.drawEllipse(point, radius, radius)

    def crosses(self, x: Values, y: Values, color: Color, reach: float) -> None:
        points = self.points(x, y)
        for arm in (QPointF(reach, reach), QPointF(reach, -reach)):
            self._lines([it - arm for it in points], [it + arm for it in points], QPen(QColor(color), 1.4))

    def note(self, text: str, color: Color, at: QPointF | None = None) -> None:
        """Centred on a point, or in the chart."""
        self.painter.setPen(QColor(color))
        box = QRectF(self.bounds)
        box.moveCenter(self.area.center() if at is None else at)
        self.painter.drawText(box, _CENTRED, text)

    def notes_along_top(self, x: Values, texts: Sequence[str], color: Color) -> None:
        """Each over its place, which must rise, and moved aside to clear its neighbours and the edge."""
        pitch = max(map(self.painter.fontMetrics().horizontalAdvance, texts), default=0) + 6
        offsets = pitch * np.arange(len(texts))
        firsts = np.maximum.accumulate(self._pixels(np.asarray(x), 0)[0] - offsets)
        centres = np.minimum(firsts, self.bounds.right() - pitch * (len(texts) - 0.5)) + offsets
        self.painter.setClipping(False)
        for centre, text in zip(centres.tolist(), texts, strict=True):
            self.note(text, color, QPointF(centre, self.area.top() + 4))

    def row(self, box: QRectF, name: str, value: str) -> None:
        self.painter.drawText(box, _LEFT, name)
        self.painter.drawText(box, _RIGHT, value)

    def _pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        (left, right), (bottom, top), area = self._x, self._y, self.area
        across, up = area.width() / (right - left), area.height() / (top - bottom)
        return area.left() + (x - left) * across, area.bottom() - (y - bottom) * up

    def _lines(self, starts: list[QPointF], ends: list[QPointF], pen: QPen) -> None:
        # Qt strokes separate lines many times faster than one wide polyline.
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.painter.setPen(pen)
        if starts:
            self.painter.drawLines(*map(QLineF, starts, ends))

    def _write(self, left: float, text: str, color: Color) -> float:
        self.painter.setPen(QColor(color))
        self.painter.drawText(QRectF(left, 0, self.bounds.width(), _HEADER - 5), _LEFT, text)
        return left + self.painter.fontMetrics().horizontalAdvance(text) + 10


class Chart(QWidget):
    def __init__(self, name: str, tooltip: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tooltip)
        self.setMinimumSize(150, 84)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            self.draw(Canvas(painter, QRectF(self.rect())))
