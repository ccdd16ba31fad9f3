"""What the talk box is doing: where it is in the speech, and the filter that the notes go through."""

import numpy as np
from PyQt5.QtCore import QLineF, QRectF, Qt
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PyQt5.QtWidgets import QSizePolicy, QSlider

from dsp.live.state import FRAMES_PER_SECOND, VOICE_RATE
from workbench import compiling
from workbench.lab.chart import Canvas, Chart
from workbench.talkbox import STRIP_NAME
from workbench.talkbox.model import TalkBoxModel
from workbench.ui import theme

_STEPS = 1000
_TOP_HZ = 5000
_FLOOR_DB, _CEILING_DB = -70, 15
_BINS = 512


class SpeechStrip(QSlider):
    """The loop's level, coloured by what drives it. As a slider, it scrubs by key and by knob too."""

    def __init__(self, model: TalkBoxModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self._picture, self._drawn_for = QPixmap(), object()
        self.setObjectName(STRIP_NAME)
        self.setAccessibleName("Place in the speech")
        self.setToolTip(
            "Drag, or turn the mod wheel, to move through the speech. Grey parts are sung as noise."
        )
        self.setRange(0, _STEPS)
        self.setSingleStep(_STEPS // 200)
        self.setPageStep(_STEPS // 10)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._was_frozen = False
        self.valueChanged.connect(self._scrub)

    def follow(self) -> None:
        start, end = self._model.loop
        if start < end and not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(round(_STEPS * (self._model.instrument.position - start) / (end - start)))
            self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            self._was_frozen, self._model.instrument.frozen = self._model.instrument.frozen, True
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self.isSliderDown():
            self.setValue(round(_STEPS * event.x() / self.width()))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self.isSliderDown():
            self.setSliderDown(False)
            if not self._was_frozen:
                self._model.instrument.frozen = False
            self._scrub(self.value())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors = theme.colors()
        if (wanted := (id(self._model.levels), self._model.loop, self.size(), colors)) != self._drawn_for:
            self._picture, self._drawn_for = self._draw_levels(colors), wanted
        with QPainter(self) as painter:
            painter.setOpacity(1.0 if self.isEnabled() else 0.25)
            painter.drawPixmap(0, 0, self._picture)
            x = 1 + (self.width() - 2) * self.value() / _STEPS
            ink = colors.warning if self._model.instrument.holding else colors.text
            painter.setPen(QPen(QColor(ink), 4 if self.hasFocus() else 2))
            painter.drawLine(QLineF(x, 0, x, self.height()))

    def _scrub(self, step: int) -> None:
        start, end = self._model.loop
        self._model.instrument.seek(start + (end - start) * step / _STEPS)

    def _draw_levels(self, colors: theme.Colors) -> QPixmap:
        ratio, width, middle = self.devicePixelRatioF(), self.width(), self.height() / 2
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(colors.panel))
        first, last = (round(seconds * FRAMES_PER_SECOND) for seconds in self._model.loop)
        levels, voicing = self._model.levels[first : last + 1], self._model.voicing[first : last + 1]
        if not levels.any():
            return picture
        columns = np.arange(0, width, 3)
        edges = columns * len(levels) // width
        heights = (middle - 2) * np.sqrt(np.maximum.reduceat(levels, edges) / levels.max()) + 0.5
        sung = np.add.reduceat(levels * (voicing - 0.5), edges) > 0
        with QPainter(picture) as painter:
            for x, height, buzz in zip(columns.tolist(), heights.tolist(), sung.tolist(), strict=True):
                ink = QColor(colors.accent if buzz else colors.muted)
                painter.fillRect(QRectF(x, middle - height, 2, 2 * height), ink)
        return picture


class FilterChart(Chart):
    def __init__(self, model: TalkBoxModel) -> None:
        super().__init__(
            "Filter", "The speech gives the filter its shape; the notes' harmonics go through it"
        )
        self._instrument = model.instrument

    def draw(self, canvas: Canvas) -> None:
        colors, shape = theme.colors(), self._instrument.shape
        canvas.heading("Filter", [("speech", colors.original), ("harmonics", colors.accent)])
        hz_ticks = [(hz, f"{hz // 1000} kHz" if hz else "0") for hz in range(0, _TOP_HZ + 1, 1000)]
        canvas.axes(
            (0, _TOP_HZ), (_FLOOR_DB, _CEILING_DB), hz_ticks, [(0, "0 dB"), (-30, "−30"), (-60, "−60")]
        )
        canvas.rules([0, -30, -60], colors.line)
        if not compiling.is_loaded(compiling.SOUND):
            return
        from dsp.live.analysis import envelope_db

        decibels = envelope_db(shape, _BINS)
        hz = np.linspace(0, VOICE_RATE / 2, _BINS + 1) * 2 ** (self._instrument.formant_shift / 12)
        for pitch in self._instrument.pitches[:10] if shape["voicing"] > 0.5 else ():
            fundamental = 440 * 2 ** ((pitch - 69) / 12)
            harmonics = np.arange(fundamental, min(_TOP_HZ, hz[-1]), fundamental)[:60]
            tops = np.interp(harmonics, hz, decibels)
            canvas.segments(harmonics, np.full(len(tops), _FLOOR_DB), harmonics, tops, colors.accent)
        shown = slice(0, int(np.searchsorted(hz, _TOP_HZ)) + 2, 2)
        canvas.curve(hz[shown], decibels[shown], colors.original, 1.8)
