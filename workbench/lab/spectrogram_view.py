"""Spectrograms of original, reconstruction and error, on the waveforms' time axis and one colour scale."""

import time
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from PyQt5.QtCore import QRectF, QSize, Qt
from PyQt5.QtGui import QColor, QImage, QPainter

from dsp.arrays import Floats
from workbench.lab.refresher import Refresher
from workbench.lab.spectrogram import BANDS, columns_of
from workbench.speech.model import SpeechModel
from workbench.speech.rendering import Rendering
from workbench.speech.time_view import TimeView
from workbench.ui import theme
from workbench.worker import Check, Job

RANGE_DB = 70
_NAMES = ("Original", "Reconstruction", "Error")
_MOST_COLUMNS = 900
_REFRESH_MILLISECONDS = 150
_LIVE_SAMPLES = 160_000  # a wider view waits until the sliders rest
_PARTIAL_SECONDS = 0.25  # a wide view is shown as far as it has got, this often
_GAP = 3
# From quiet to loud, after the panel's own colour. Lightness changes steadily along each.
_ON_DARK = ("#242b45", "#33467f", "#3a78a6", "#52b5b8", "#b4e3ae", "#fffbd9")
_ON_LIGHT = ("#e6f2ee", "#a9d8d4", "#55a9c0", "#2f6ea8", "#2b3a80", "#14123a")


@dataclass(frozen=True, eq=False)
class Picture:
    view: tuple[float, float]
    rate: int
    top: float
    """The level, in dB, of the last shade: the original's loudest so far."""
    shades: np.ndarray
    """Shaped (3, BANDS, columns), highest band first."""


class Spectrograms(TimeView):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__(model.timeline)
        self._model = model
        self.picture: Picture | None = None
        self._lanes: tuple[object, list[QImage]] = (None, [])
        self._planned: tuple[Rendering, tuple[float, float], int] | None = None
        self._refresher = Refresher(self, self._plan, _REFRESH_MILLISECONDS)
        self.setMinimumHeight(84)
        self.setAccessibleName("Spectrograms")
        model.clip_changed.connect(self._forget)
        model.rendering_changed.connect(self._request)
        model.timeline.view_changed.connect(self._request)

    def _request(self) -> None:
        (start, stop), clip = self.timeline.view, self._model.clip
        if clip and (stop - start) * clip.rate > _LIVE_SAMPLES:
            self._planned = None
            self._refresher.request_after_rest()
        else:
            self._refresher.request()

    def _forget(self) -> None:
        self.picture = None
        self.update()

    def _plan(self) -> Job | None:
        rendering, view, columns = self._model.rendering, self.timeline.view, min(self.width(), _MOST_COLUMNS)
        if rendering is None or self._planned == (rendering, view, columns):
            return None
        self._planned = rendering, view, columns
        least_top = self.picture.top if self.picture else -120.0

        def job(check: Check) -> None:
            def show() -> None:
                self._model.post(
                    partial(self._show, rendering, _picture(levels, view, rendering.rate, least_top))
                )

            levels, due = (
                np.full((3, BANDS, columns), -np.inf, np.float32),
                time.monotonic() + _PARTIAL_SECONDS,
            )
            for run, found in columns_of(rendering.clip, rendering, view, columns):
                levels[..., run] = found
                check()
                if time.monotonic() > due:
                    show()
                    due = time.monotonic() + _PARTIAL_SECONDS
            show()

        return job

    def _show(self, rendering: Rendering, picture: Picture) -> None:
        if rendering.clip is self._model.clip:
            self.picture = picture
            self.update()

    def paint_content(self, painter: QPainter) -> None:
        colors, picture = theme.colors(), self.picture
        height = self.height() // len(_NAMES)
        for lane, name in enumerate(_NAMES):
            top = lane * height
            if picture:
                left, right = map(self.x_at, picture.view)
                image = self._images(picture, height - _GAP)[lane]
                painter.drawImage(QRectF(left, top, right - left, height - _GAP), image)
                name += f"  0–{picture.rate / 2000:g} kHz" * (lane == 0)
            painter.fillRect(0, top + height - _GAP, self.width(), 1, QColor(colors.line))
            self.paint_caption(painter, name, colors.muted, 0, top)
        if picture:
            self._paint_scale(painter, picture.top, 2 * height)

    def _images(self, picture: Picture, height: int) -> list[QImage]:
        """Scaled once, since the playhead repaints strips of them thirty times a second."""
        size, key = QSize(self.width(), height), (picture, self.size(), theme.colors())
        if self._lanes[0] != key:
            size *= self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            self._lanes = key, [_image(lane).scaled(size, transformMode=smooth) for lane in picture.shades]
        return self._lanes[1]

    def _paint_scale(self, painter: QPainter, loudest: float, top: int) -> None:
        metrics, gap = self.fontMetrics(), " " * 20
        low, high = (it.replace("-", "−") for it in (f"{loudest - RANGE_DB:.0f} ", f" {loudest:.0f} dB"))
        left = self.width() - metrics.horizontalAdvance(low + gap + high) - 12
        self.paint_caption(painter, low + gap + high, theme.colors().muted, left, top)
        bar = QRectF(left + 6 + metrics.horizontalAdvance(low), 0, metrics.horizontalAdvance(gap), 6)
        bar.moveTop(top + metrics.height() / 2 - 2)
        painter.drawImage(bar, _image(np.arange(256, dtype=np.uint8)[None]))


def _picture(levels: Floats, view: tuple[float, float], rate: int, least_top: float) -> Picture:
    top = max(5 * float(np.ceil(levels[0].max() / 5)), least_top)
    shades = np.clip((levels[:, ::-1] - top + RANGE_DB) * (255 / RANGE_DB), 0, 255).astype(np.uint8)
    return Picture(view, rate, top, shades)


def _image(shades: np.ndarray) -> QImage:
    image = QImage(shades.tobytes(), shades.shape[1], len(shades), shades.shape[1], QImage.Format_Indexed8)
    image.setColorTable(_palette(theme.colors().panel))
    return image.convertToFormat(QImage.Format_RGB32)


@cache
def _palette(panel: str) -> list[int]:
    stops = [QColor(each) for each in (panel, *(_ON_DARK if QColor(panel).lightness() < 128 else _ON_LIGHT))]
    places, channels = np.linspace(0, 255, len(stops)), np.array([stop.getRgb()[:3] for stop in stops]).T
    ramps = (np.interp(np.arange(256), places, channel).astype(int).tolist() for channel in channels)
    return [QColor(*color).rgb() for color in zip(*ramps, strict=True)]
