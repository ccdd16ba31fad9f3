"""One score of a sweep, as curves or as a heat map, with points that can be pointed at."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from PyQt5.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap

from workbench.lab.chart import Canvas, Chart
from workbench.lab.snapshots import Snapshot
from workbench.lab.ticks import decade_ticks, octave_ticks, round_ticks
from workbench.sweep.plan import Trial
from workbench.sweep.points import Curve, Grid, Measures, Points, Score, drawable
from workbench.ui import theme

Item = Trial | Snapshot

_REACH_PIXELS = 18
_PIN_RADIUS = 7
_NAMED_BITS = (1, 4, 8, 12, 16)
_GREEN = "#3fa56f"
# Viridis, from worst to best.
_HEAT = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


@dataclass(frozen=True)
class Scene:
    """What every chart shows. With a `grid` it is a heat map."""

    curves: Sequence[Curve] = ()
    points: Points = field(default_factory=dict)
    pins: Mapping[Snapshot, Measures] = field(default_factory=dict)
    grid: Grid | None = None
    against_rate: bool = False


def curve_color(index: int) -> str:
    colors = theme.colors()
    cycle = (colors.original, colors.residual, colors.reconstruction, _GREEN, colors.warning, colors.error)
    return cycle[index % len(cycle)]


class ScoreChart(Chart):
    pointed = pyqtSignal(object)
    """At an item, or at None."""
    picked = pyqtSignal(object)

    def __init__(self, score: Score) -> None:
        super().__init__(score.label, f"{score.meaning}. Click a point to set the sliders to it and play it.")
        self.score = score
        self.scene = Scene()
        self.places: dict[Item, QPointF] = {}
        """Where each item was last drawn."""
        self._marks: Sequence[tuple[Item | None, float]] = ()
        self._picture = QPixmap()
        self.setMouseTracking(True)
        self.setMinimumHeight(110)

    def display(self, scene: Scene) -> None:
        self.scene, self._picture = scene, QPixmap()
        self.update()

    def mark(self, heard: Item | None, pointed: Item | None) -> None:
        marks = ((heard, 2.0), (pointed, 1.0))
        if marks != self._marks:
            self._marks = marks
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        # A slider moves only the ring, so all else is kept as a picture.
        scale = self.devicePixelRatioF()
        if self._picture.size() != self.size() * scale:
            self._picture = QPixmap(self.size() * scale)
            self._picture.setDevicePixelRatio(scale)
            self._picture.fill(QColor(theme.colors().panel))
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                self.draw(Canvas(painter, QRectF(self.rect())))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.Antialiasing)
            for item, width in self._marks:
                if item in self.places:
                    radius = _PIN_RADIUS + 3 if isinstance(item, Snapshot) else 5.5
                    for color, extra in ((theme.colors().panel, 2), (theme.colors().text, 0)):
                        painter.setPen(QPen(QColor(color), width + extra))
                        painter.drawEllipse(self.places[item], radius, radius)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        item = event and self._item_at(event.localPos())
        self.setCursor(Qt.CursorShape.PointingHandCursor if item else Qt.CursorShape.ArrowCursor)
        self.pointed.emit(item)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if (
            event
            and event.button() == Qt.MouseButton.LeftButton
            and (item := self._item_at(event.localPos()))
        ):
            self.picked.emit(item)

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointed.emit(None)

    def draw(self, canvas: Canvas) -> None:
        self.places = {}
        if self.scene.grid:
            self._draw_map(canvas, self.scene.grid)
        else:
            self._draw_curves(canvas)

    def _item_at(self, position: QPointF) -> Item | None:
        distances = {item: QLineF(place, position).length() for item, place in self.places.items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] <= _REACH_PIXELS else None

    def _heights(self, values: Iterable[float] | np.ndarray) -> np.ndarray:
        return np.log10(np.array(values)) if self.score.is_error else np.array(values)

    def _across(self, values: Sequence[float]) -> np.ndarray:
        return np.log2(values) if self.scene.against_rate else np.array(values, float)

    def _draw_curves(self, canvas: Canvas) -> None:
        scene, colors, name = self.scene, theme.colors(), self.score.name
        lines = [(self._across(it.xs), self._heights(it.ys(scene.points, name))) for it in scene.curves]
        pin_xs = self._across(
            [it.get("kbps", math.nan) if scene.against_rate else math.nan for it in scene.pins.values()]
        )
        pin_ys = self._heights([drawable(it, name) for it in scene.pins.values()])
        xs, ys = (np.concatenate(parts) for parts in zip((pin_xs, pin_ys), *lines, strict=True))
        canvas.heading(self.score.label)
        if np.isnan(ys).all() or np.isnan(xs).all():
            self._say_why_empty(canvas)
            return
        x_range, y_range = _padded(xs, 1), _padded(ys, 1 if self.score.is_error else 0.01)
        y_ticks = decade_ticks(*y_range) if self.score.is_error else round_ticks(*y_range, 5)
        x_ticks = (
            octave_ticks(*x_range, canvas.area.width() / 20)
            if scene.against_rate
            else [(r, str(r)) for r in _NAMED_BITS]
        )
        canvas.axes(x_range, y_range, x_ticks, y_ticks)
        canvas.rules([height for height, _ in y_ticks], theme.faded(colors.line, 0.6))
        for index, (curve, (x, y)) in enumerate(zip(scene.curves, lines, strict=True)):
            known = ~np.isnan(x + y)
            canvas.curve(x[known], y[known], curve_color(index), 1.4)
            canvas.dots(x[known], y[known], curve_color(index), 2.2 if len(x) > 1 else 3.5)
            self.places.update(
                zip(compress(curve.trials, known), canvas.points(x[known], y[known]), strict=True)
            )
        self._draw_pins(canvas, pin_xs, pin_ys, x_range)

    def _draw_pins(
        self, canvas: Canvas, xs: np.ndarray, ys: np.ndarray, x_range: tuple[float, float]
    ) -> None:
        colors = theme.colors()
        for number, (snapshot, x, y) in enumerate(zip(self.scene.pins, xs, ys, strict=True), 1):
            if math.isnan(y):
                continue
            if math.isnan(x):  # nothing to place it by, so it is a level to compare with
                canvas.rules([y], colors.muted, Qt.PenStyle.DashLine)
                x = np.interp(0.93 - 0.09 * (number - 1) % 0.85, (0, 1), x_range)
            self.places[snapshot] = canvas.point(x, y)
            canvas.dots([x], [y], colors.text, _PIN_RADIUS)
            canvas.note(str(number), colors.panel, self.places[snapshot])

    def _draw_map(self, canvas: Canvas, grid: Grid) -> None:
        values = grid.values(self.scene.points, self.score.name)
        if np.isnan(values).all():
            canvas.heading(self.score.label)
            self._say_why_empty(canvas)
            return
        span = f"{self.score.show(np.nanmin(values))} to {self.score.show(np.nanmax(values))}"
        canvas.heading(self.score.short_label, [(span, theme.colors().muted)])
        goodness = self._heights(values) * (-1 if self.score.is_error else 1)
        stops = np.linspace(np.nanmin(goodness), np.nanmax(goodness), len(_HEAT))
        shades = np.stack([np.interp(np.nan_to_num(goodness), stops, channel) for channel in _HEAT.T], -1)
        x_ticks = [(index + 0.5, f"{x:g}") for index, x in enumerate(grid.xs) if x in _NAMED_BITS]
        y_ticks = [(index + 0.5, f"{y:g}") for index, y in enumerate(grid.ys)]
        canvas.axes((0, len(grid.xs)), (0, len(grid.ys)), x_ticks, y_ticks)
        canvas.painter.setRenderHint(QPainter.Antialiasing, False)
        lefts = canvas.points(range(len(grid.xs) + 1), np.zeros(len(grid.xs) + 1))
        bottoms = canvas.points(np.zeros(len(grid.ys) + 1), range(len(grid.ys) + 1))
        for row, column in np.argwhere(~np.isnan(values)).tolist():
            corners = (QPointF(lefts[column + step].x(), bottoms[row + 1 - step].y()) for step in (0, 1))
            cell = QRectF(*corners)
            canvas.painter.fillRect(cell, QColor(*shades[row, column].astype(int).tolist()))
            self.places[grid.rows[row][column]] = cell.center()

    def _say_why_empty(self, canvas: Canvas) -> None:
        measured = any(self.score.name in measures for measures in self.scene.points.values())
        canvas.note("Too short or silent to score" if measured else "…", theme.colors().muted)


def _padded(values: np.ndarray, least_width: float) -> tuple[float, float]:
    low, high = np.nanmin(values), np.nanmax(values)
    half = 0.55 * max(high - low, least_width)
    return (low + high) / 2 - half, (low + high) / 2 + half
