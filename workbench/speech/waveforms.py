"""The original above what the codec made of it, on one scale, over the time axis."""

import math
import time
from typing import Any

import numpy as np
from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QImage, QPainter, QResizeEvent

from workbench.audio.programme import Track
from workbench.speech.curves import Curve, trace
from workbench.speech.model import SpeechModel
from workbench.speech.time_view import TimeView
from workbench.ui import theme
from workbench.worker import Check, Worker

# A wide view is shown as far as it has got.
_FIRST_PART_SECONDS, _NEXT_PART_SECONDS = 0.008, 0.05
_SHADES = 8


class Waveforms(TimeView):
    drawn = pyqtSignal(object)
    """With the rendering, once its curve has been painted."""

    def __init__(self, model: SpeechModel) -> None:
        super().__init__(model.timeline)
        self._model = model
        self.curves: list[Curve | None] = [None, None]
        self._traced: list[Any] = [None, None]  # what each lane's curve wholly shows
        self._images: list[tuple[Any, QImage] | None] = [None, None]
        self._peak = 0.0
        self._unpainted: object = None
        self._tracer = Worker("waveforms")
        self.destroyed.connect(self._tracer.close)
        self.setMinimumHeight(96)
        self.setAccessibleName("Waveforms")
        model.clip_changed.connect(self._forget)
        model.measures_changed.connect(self._repaint_all)
        for signal in (model.rendering_changed, model.listening_changed, model.timeline.view_changed):
            signal.connect(self._retrace)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._retrace()

    def _signals(self) -> tuple[str, str]:
        heard = self._model.listening
        return "original", "reconstruction" if heard == "original" else heard

    def _forget(self) -> None:
        self.curves, self._traced, self._peak = [None, None], [None, None], 0.0

    def _retrace(self) -> None:
        clip, rendering, signal = self._model.clip, self._model.rendering, self._signals()[1]
        view, focus, columns = self.timeline.view, self.timeline.position, self._pixels(self.width())
        keys = [(clip, view, columns), (rendering, signal, view, columns)]
        tracks: list[Track | None] = [clip, rendering and rendering.track(signal)]
        source, traced = self._model.source, self._traced
        self.update()

        def show(lane: int, curve: Curve, whole: bool) -> None:
            if self._model.source is source:
                self.curves[lane], traced[lane] = curve, keys[lane] if whole else None
                if lane == 0:
                    self._peak = max(self._peak, float(np.nanmax(np.abs(curve.extremes))))
                else:
                    self._unpainted = rendering
                self.update()

        def job(check: Check) -> None:
            for lane, track in enumerate(tracks):
                if track is None or traced[lane] == keys[lane]:
                    continue
                due, shown = time.monotonic() + _FIRST_PART_SECONDS, False
                for curve, whole in trace(track, view, columns, focus, self.curves[lane]):
                    if whole or time.monotonic() > due:
                        self._model.post(lambda at=(lane, curve, whole): show(*at))  # type: ignore[misc]
                        due, shown = time.monotonic() + _NEXT_PART_SECONDS, True
                    if shown and not whole:  # not sooner, or a quick drag would never see a curve
                        check()

        self._tracer.submit(job)

    def paint_content(self, painter: QPainter) -> None:
        colors, axis_height = theme.colors(), self.fontMetrics().height() + 10
        lane_height = (self.height() - axis_height) // 2
        for lane, signal in enumerate(self._signals()):
            top, color = lane * lane_height, getattr(colors, signal)
            painter.fillRect(0, top + lane_height // 2, self.width(), 1, QColor(colors.line))
            if curve := self.curves[lane]:
                left, right = self.x_at(curve.start), self.x_at(curve.stop)
                key = (curve, self._pixels(lane_height), self._peak, color)
                if (cached := self._images[lane]) is None or cached[0] != key:
                    cached = self._images[lane] = key, _picture(*key)
                painter.drawImage(QRectF(left, top, right - left, lane_height), cached[1])
            heard = signal == self._model.listening and self._model.auditioned is None
            font = self.font()
            font.setBold(heard)
            painter.setFont(font)
            self.paint_caption(painter, signal.capitalize(), color if heard else colors.muted, 0, top)
        painter.setFont(self.font())
        self._paint_repairs(painter, 2 * lane_height)
        self._paint_axis(painter, 2 * lane_height + 6)
        if self._unpainted is not None:
            self.drawn.emit(self._unpainted)
            self._unpainted = None

    def _paint_repairs(self, painter: QPainter, top: int) -> None:
        rendering, measures = self._model.rendering, self._model.measures
        if rendering is None or measures is None:
            return
        (start, stop), block_seconds = self.timeline.view, rendering.block_length / rendering.rate
        scale = self.width() / (stop - start)
        first, last = np.searchsorted(measures.repaired, [start / block_seconds - 1, stop / block_seconds])
        color = theme.faded(theme.colors().warning, 0.4 if self._model.pending else 1)
        for x in np.unique(
            ((measures.repaired[first:last] * block_seconds - start) * scale).astype(int)
        ).tolist():
            painter.fillRect(x, top, max(2, round(block_seconds * scale) - 1), 4, color)

    def _paint_axis(self, painter: QPainter, top: int) -> None:
        start, stop = self.timeline.view
        least = (stop - start) * 14 * self.fontMetrics().averageCharWidth() / self.width()
        steps = (
            0.001,
            0.002,
            0.005,
            0.01,
            0.02,
            0.05,
            0.1,
            0.2,
            0.5,
            1,
            2,
            5,
            10,
            15,
            30,
            60,
            120,
            300,
            600,
            1800,
        )
        step = next((it for it in steps if it >= least), 3600)
        decimals = max(0, math.ceil(-math.log10(step)))
        painter.setPen(QColor(theme.colors().muted))
        for tick in range(math.ceil(start / step), math.floor(stop / step) + 1):
            x = round(self.x_at(tick * step))
            text = clock(tick * step, decimals) if stop >= 60 else f"{tick * step:.{decimals}f} s"
            painter.fillRect(x, top, 1, self.height() - top, QColor(theme.colors().line))
            if x + 5 + self.fontMetrics().horizontalAdvance(text) < self.width():
                painter.drawText(
                    QRectF(x + 5, top, 200, self.height() - top), Qt.AlignmentFlag.AlignVCenter, text
                )

    def _pixels(self, length: int) -> int:
        return max(1, round(length * self.devicePixelRatioF()))


def clock(seconds: float, decimals: int) -> str:
    minutes, seconds = divmod(round(seconds, decimals), 60)
    return f"{minutes:.0f}:{seconds:0{decimals + 2 + bool(decimals)}.{decimals}f}"


def _picture(curve: Curve, height: int, peak: float, color: str) -> QImage:
    """Shading each pixel by how much of it is covered is many times faster than stroking a path."""
    scale = 0.47 * height / (peak or 1)
    rows = _SHADES * (height / 2 - scale * np.nan_to_num(curve.extremes, nan=4 * peak + 4))
    bottom, top = rows.clip(-_SHADES, _SHADES * (height + 1)).astype(np.int16)
    edges = np.arange(height, dtype=np.int16)[:, None] * _SHADES
    line = _SHADES * 5 // 8
    covered = np.minimum(edges + _SHADES, bottom + line) - np.maximum(edges, top - line)
    shades = np.maximum(covered, 0).astype(np.uint8)
    image = QImage(shades.tobytes(), shades.shape[1], height, shades.shape[1], QImage.Format_Indexed8)
    image.setColorTable([theme.faded(color, shade / _SHADES).rgba() for shade in range(_SHADES + 1)])
    return image.convertToFormat(QImage.Format_ARGB32_Premultiplied)
