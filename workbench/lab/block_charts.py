"""The inspector's charts, each a view of one `Block`."""

import numpy as np
from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QPen

from dsp.arrays import Floats
from workbench.lab.block import Block
from workbench.lab.chart import Canvas, Chart
from workbench.lab.ticks import Ticks, round_ticks
from workbench.ui import theme

_SPECTRUM_DB = 90
_PIXELS_PER_TICK = 45
_CLOSEST_LEVELS = 3  # pixels; closer levels would only shade the chart


class BlockChart(Chart):
    title, explanation = "", ""
    needs_filter = False

    def __init__(self) -> None:
        super().__init__(self.title, self.explanation)
        self.block: Block | None = None

    def show_block(self, block: Block | None) -> None:
        self.block = block
        self.setVisible(block is None or block.predicts or not self.needs_filter)
        self.update()

    def draw(self, canvas: Canvas) -> None:
        if self.block is None:
            canvas.heading(self.title)
        else:
            self.draw_block(canvas, self.block, theme.colors())

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        raise NotImplementedError


class SamplesChart(BlockChart):
    title = "Samples"
    explanation = "The block's samples, and what the predictor makes of each from those before it"
    needs_filter = True  # without one, the quantizer's chart shows the samples

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        curves = [
            ("original", colors.original, block.detail.samples),
            ("prediction", colors.reconstruction, block.detail.prediction),
        ]
        canvas.heading(self.title, [curve[:2] for curve in curves])
        times = _time_axes(canvas, block, *(curve[2] for curve in curves), ticks=False)
        canvas.rules([block.detail.samples.mean()], colors.line)
        for _, color, values in curves:
            canvas.curve(times, values, color)


class QuantizerChart(BlockChart):
    title = "Quantizer"
    explanation = (
        "What is sent (dots) for what the quantizer was given (line). Faint lines are its levels, the dotted "
        "line is the mean, and the dashed lines lie alpha deviations from it: beyond them, values are clipped"
    )

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        detail, clipped = block.detail, block.detail.clipped()
        given = ("residual", colors.residual) if block.predicts else ("samples", colors.original)
        legend = [given, ("quantized" if len(detail.levels) else "excitation", colors.reconstruction)]
        if clipped.any():
            legend += [(f"{clipped.sum()} clipped", colors.error)]
        if detail.limits:
            legend += [("mean ± alpha", colors.warning)]
        canvas.heading(self.title if len(detail.levels) else "Excitation", legend)
        times = _time_axes(canvas, block, detail.target, detail.quantized, np.array(detail.limits or ()))
        if len(detail.levels) > 1:
            lowest, highest = canvas.points([0, 0], detail.levels[[0, -1]])
            if abs(lowest.y() - highest.y()) >= _CLOSEST_LEVELS * (len(detail.levels) - 1):
                canvas.rules(detail.levels, theme.faded(colors.line, 0.7))
            else:
                band = QRectF(highest, QPointF(canvas.area.right(), lowest.y()))
                canvas.painter.fillRect(band, theme.faded(colors.line, 0.35))
        if detail.mean is not None:
            canvas.rules([detail.mean], colors.warning, Qt.PenStyle.DotLine)
        canvas.rules(detail.limits or (), colors.warning, Qt.PenStyle.DashLine)
        canvas.curve(times, detail.target, given[1])
        if len(detail.levels):
            radius = float(np.clip(0.7 * canvas.area.width() / len(times), 0.8, 2.2))
            canvas.dots(times, detail.quantized, colors.reconstruction, radius)
        else:
            canvas.curve(times, detail.quantized, colors.reconstruction)
        canvas.dots(times[clipped], detail.target[clipped], colors.error, 3.5, hollow=True)


class SpectrumChart(BlockChart):
    title = "Spectrum"
    explanation = "The block's spectrum in dB under the filter's envelope. The numbers are formants, in Hz"

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        hertz, spectrum, detail = block.hertz(), block.spectrum(), block.detail
        filters = [("fitted", colors.text, detail.fitted), ("decoded", colors.reconstruction, detail.used)]
        filters = [each for each in filters if len(each[2])]
        canvas.heading(self.title, [each[:2] for each in filters])
        top = 10 * np.round(spectrum.max() / 10) + 20
        canvas.axes(
            (0, hertz[-1]),
            (top - _SPECTRUM_DB, top),
            _ticks(canvas, hertz[-1], 1000, " kHz"),
            [(level, f"{level:.0f}") for level in (top - 20, top - 50, top - 80)],
        )
        canvas.curve(hertz, spectrum, theme.faded(colors.original, 0.5 if filters else 1), 1)
        for _, color, coefficients in filters:
            canvas.curve(hertz, block.envelope(coefficients), color, 1.5)
        formants = block.formants()
        for formant in formants:
            canvas.segments([formant], [top - 200], [formant], [top - 14], theme.faded(colors.muted, 0.4))
        canvas.notes_along_top(formants, [f"{formant:.0f}" for formant in formants], colors.text)


class CoefficientsChart(BlockChart):
    title = "Coefficients"
    explanation = "The weight of each past sample in the prediction, as fitted and as the decoder has it"
    needs_filter = True

    def show_block(self, block: Block | None) -> None:
        super().show_block(block)
        pairs = zip(block.detail.fitted, block.detail.used, strict=False) if block else ()
        rows = [f"a{lag}:  {fitted:+.4f}  →  {used:+.4f}" for lag, (fitted, used) in enumerate(pairs, 1)]
        self.setToolTip("\n".join([self.explanation, *rows]))

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        fitted, used = block.detail.fitted, block.detail.used
        canvas.heading(self.title, [("fitted", colors.original), ("decoded", colors.reconstruction)])
        order = max(len(fitted), len(used))
        reach = float(np.ceil(2 * np.abs([*fitted, *used, 1]).max())) / 2
        named = range(1, order + 1, 1 + int(22 * order / canvas.area.width()))
        heights = [(height, f"{height:g}") for height in (-reach, 0, reach)]
        canvas.axes((0.4, order + 0.6), (-reach, reach), [(lag, str(lag)) for lag in named], heights)
        canvas.rules([0], colors.line)
        width = min(0.3 * canvas.area.width() / order, 9)
        shift = 0.55 * width * order / canvas.area.width()
        for values, side, color in ((fitted, -shift, colors.original), (used, shift, colors.reconstruction)):
            lags = np.arange(1.0, len(values) + 1) + side
            canvas.segments(lags, 0 * values, lags, values, color, width)


class PolesChart(BlockChart):
    title = "Poles"
    explanation = (
        "The filter's poles as fitted (rings) and as decoded (dots). Outside the unit circle a filter is "
        "unstable; in a repaired block, crosses show where the poles were before they were pulled in"
    )
    needs_filter = True

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        fitted, unrepaired, used = block.poles.values()
        legend = [("fitted", colors.original), ("decoded", colors.reconstruction)]
        canvas.heading(self.title, legend)
        room = QRectF(QPointF(3, canvas.area.top()), canvas.area.bottomRight())
        if block.repaired:
            caption = f"× before repair: radius {np.abs(unrepaired).max():.3f}"
            canvas.note(caption, colors.warning, QPointF(room.center().x(), room.bottom() + 9))
        side = min(room.width(), room.height())
        canvas.area = QRectF(0, 0, side, side)
        canvas.area.moveCenter(room.center())
        reach = 1.04 * np.abs([*fitted, *unrepaired, 1.1]).max()
        canvas.axes((-reach, reach), (-reach, reach), (), ())
        canvas.segments([-1, 0], [0, -1], [1, 0], [0, 1], colors.line)
        canvas.painter.setPen(QPen(QColor(colors.muted), 1))
        canvas.painter.drawEllipse(QRectF(canvas.point(-1, 1), canvas.point(1, -1)))
        if block.repaired:
            # A repair scales every pole alike, so each one moved straight towards the centre.
            moved = unrepaired * np.abs(used).max(initial=0) / np.abs(unrepaired).max()
            canvas.segments(unrepaired.real, unrepaired.imag, moved.real, moved.imag, colors.warning)
            canvas.crosses(unrepaired.real, unrepaired.imag, colors.warning, 5)
        canvas.dots(fitted.real, fitted.imag, colors.original, 5, hollow=True)
        canvas.dots(used.real, used.imag, colors.reconstruction, 2.6)


class BitsChart(BlockChart):
    title = "Bits"
    explanation = "What this block costs in the file, by field"

    def draw_block(self, canvas: Canvas, block: Block, colors: theme.Colors) -> None:
        total, area = sum(block.bits.values()), canvas.bounds
        canvas.heading(self.title, [(f"{total:.0f} in this block", colors.muted)])
        fields = sorted(block.bits.items(), key=lambda field: -field[1])
        pitch = min((area.height() - canvas.area.top()) / len(fields), 34)
        for index, (name, bits) in enumerate(fields):
            line = QRectF(0, canvas.area.top() + index * pitch, area.width() - 4, min(pitch - 5, 18))
            for share, color in ((1, colors.raised), (bits / (total or 1), colors.accent)):
                canvas.painter.fillRect(QRectF(0, line.bottom(), share * line.width(), 2.5), QColor(color))
            canvas.painter.setPen(QColor(colors.text))
            canvas.row(line, name, f"{bits:.0f}")


def _time_axes(canvas: Canvas, block: Block, *curves: Floats, ticks: bool = True) -> Floats:
    times, values = block.milliseconds(), np.concatenate(curves)
    low, high, span = values.min(), values.max(), len(times) * 1000 / block.rate
    room = 0.05 * (high - low) or abs(high) or 1.0
    heights = [(value, _brief(value)) for value in (low, high)]
    marks = _ticks(canvas, span, 1, " ms") if ticks else ()
    canvas.axes((0, span), (low - room, high + room), marks, heights)
    return times


def _brief(value: float) -> str:
    """At most six characters, to fit the gutter."""
    if value == 0 or 0.01 <= abs(value) < 100:
        return f"{value:.2g}"
    return f"{value:.3f}" if 0.001 <= abs(value) < 0.01 else f"{value:.0e}".replace("e-0", "e-")


def _ticks(canvas: Canvas, end: float, scale: float, unit: str) -> Ticks:
    return round_ticks(0, end, min(5, canvas.area.width() / _PIXELS_PER_TICK), scale, unit)
