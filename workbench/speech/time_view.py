"""The base of every view that lies along the clip's time axis."""

from PyQt5.QtCore import QRect, QRectF, Qt
from PyQt5.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PyQt5.QtWidgets import QApplication, QWidget

from workbench.speech.timeline import Timeline
from workbench.ui import theme

_GRAB_PIXELS = 6
_BY_TAB = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)


class TimeView(QWidget):
    """Draws the loop and the playhead over `paint_content`, and seeks, selects, zooms and scrolls."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self.timeline = timeline
        self._pressed_x = self._playhead_x = 0
        self._anchor = 0.0
        self._reached_by_tab = False
        self._dragged: tuple[float, float] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setToolTip(
            "Click or ← → to move the playhead. Drag, or [ and ], to loop a part.\n"
            "Scroll, or + and -, to zoom; with Shift, scroll along the clip."
        )
        timeline.view_changed.connect(self._repaint_all)
        timeline.loop_changed.connect(self._repaint_all)
        timeline.moved.connect(self._repaint_playhead)

    def paint_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_caption(self, painter: QPainter, text: str, color: str, left: float, top: float) -> None:
        """Text that stays readable over whatever lies under it."""
        metrics = painter.fontMetrics()
        box = QRectF(left, top, metrics.horizontalAdvance(text) + 12, metrics.height() + 2)
        painter.fillRect(box, theme.faded(theme.colors().panel, 0.85))
        painter.setPen(QColor(color))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def x_at(self, seconds: float) -> float:
        start, stop = self.timeline.view
        # Far outside the view, a coordinate would overflow Qt's integers.
        return min(max((seconds - start) / (stop - start), -1e3), 1e3) * self.width()

    def seconds_at(self, x: float) -> float:
        start, stop = self.timeline.view
        return start + (stop - start) * x / self.width()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors = theme.colors()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors.panel))
            self.paint_content(painter)
            if region := self._dragged or self.timeline.repeated:
                left, right = sorted(map(self.x_at, region))
                painter.fillRect(
                    QRectF(left, 0, right - left, self.height()), theme.faded(colors.accent, 0.13)
                )
                for x in (left, right):
                    painter.fillRect(QRectF(x - 0.5, 0, 1, self.height()), QColor(colors.accent))
            self._playhead_x = round(self.x_at(self.timeline.position))
            color = colors.accent if self.hasFocus() and self._reached_by_tab else colors.text
            painter.fillRect(self._playhead_x - 1, 0, 2, self.height(), QColor(color))

    def focusInEvent(self, event: QFocusEvent | None) -> None:
        assert event is not None
        self._reached_by_tab = event.reason() in _BY_TAB
        self.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        self._pressed_x, self._anchor = event.x(), self.seconds_at(event.x())
        if region := self.timeline.repeated:
            for edge, other in (region, region[::-1]):
                if abs(self.x_at(edge) - event.x()) <= _GRAB_PIXELS:
                    self._anchor = other

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if self._dragged or abs(event.x() - self._pressed_x) > QApplication.startDragDistance() // 2:
            self._dragged = (self._anchor, self.seconds_at(min(max(event.x(), 0), self.width())))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        self.mouseMoveEvent(event)
        region, self._dragged = self._dragged, None
        if region:
            self.timeline.select(region)
        else:
            self.timeline.seek(self.seconds_at(event.x()))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event is not None
        across, up = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(up):
            start, stop = self.timeline.view
            self.timeline.show(start - 0.1 * (across + up) * (stop - start), stop - start)
        else:
            self.timeline.zoom(1.3**up, self.seconds_at(event.x()))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        start, stop = self.timeline.view
        steps: dict[int, float] = {Qt.Key.Key_Left: -0.02, Qt.Key.Key_Right: 0.02}
        if event.key() in steps:
            self.timeline.seek(self.timeline.position + steps[event.key()] * (stop - start))
        else:
            super().keyPressEvent(event)

    def _repaint_all(self) -> None:
        self.update()

    def _repaint_playhead(self) -> None:
        for x in (self._playhead_x, round(self.x_at(self.timeline.position))):
            self.update(QRect(x - 2, 0, 4, self.height()))
