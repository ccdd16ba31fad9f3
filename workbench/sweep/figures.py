"""A sweep's points as matplotlib figures. The report draws its curves with these too."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullLocator

from dsp.settings import SETTINGS
from workbench.sweep.points import (
    SCORES,
    Curve,
    Grid,
    Points,
    rate_curves,
    setting_curves,
    setting_grid,
    varied_axes,
)

# Okabe and Ito's colours, which stay apart for colour-blind readers; markers keep them apart in grey print.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c6d31", "#888888")
_FONT = "DejaVu Sans"
_MARKERS = "osD^v<>PX"
_MAX_LEGEND_ENTRIES = 16
_MAX_CELL_LABELS = 16
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # a file's name may hold dollar signs
    "pdf.fonttype": 42,  # text that can be copied
}


@contextmanager
def house_style(name: str = "") -> Iterator[None]:
    """The same look whatever the user's matplotlibrc says, with fonts in which `name` can be written."""
    style, extra = dict(rcParamsDefault) | _STYLE, _fonts_for(name)
    style["font.family"] = [_FONT, *extra]
    if any(Path(path).suffix.lower() != ".ttf" for path in extra.values()):
        style["pdf.fonttype"] = 3  # the only way to embed what is not TrueType
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # no font has it, so it shows as a box
        yield


def _fonts_for(text: str) -> dict[str, str]:
    """The names and files of those fonts on the system that hold what ours lacks of the text."""
    missing, fonts = {ord(it) for it in text if not it.isascii()}, {}
    regular = {it.name for it in fontManager.ttflist if it.weight == 400 and "Last Resort" not in it.name}
    for name in (_FONT, *sorted(regular)):
        if not missing:
            break
        path = findfont(FontProperties(family=[name]))
        found = set(filter(get_font(path).get_char_index, missing))
        missing -= found
        if found and name != _FONT:
            fonts[name] = str(path)
    return fonts


def render(kind: str, points: Points, scores: Sequence[str], title: str) -> bytes:
    """A PNG with a panel for each score. `kind` is "rates", or for one method's points "curves" or "map"."""
    trials, file = list(points), io.BytesIO()
    with house_style(title):
        if kind == "rates":
            figure = _curves_figure(rate_curves(trials, points), points, scores, "kbps", title)
        elif kind == "curves":
            figure = _curves_figure(setting_curves(trials), points, scores, varied_axes(trials)[0], title)
        else:
            figure = _map_figure(setting_grid(trials), points, scores, title)
        figure.savefig(file, format="png", pil_kwargs={"compress_level": 3})
    return file.getvalue()


def draw_curves(axes: Axes, curves: Sequence[Curve], points: Points, score: str, x_name: str) -> None:
    """`x_name` is a setting, or "kbps" for the true rate."""
    anything = False
    for index, curve in enumerate(curves):
        ys, look = curve.ys(points, score), index % len(COLORS)
        axes.plot(curve.xs, ys, color=COLORS[look], marker=_MARKERS[look], label=curve.label)
        anything |= not np.isnan(ys).all()
    axes.set_title(SCORES[score].label)
    if not anything:
        _say_undefined(axes)
        return
    if SCORES[score].is_error:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FormatStrFormatter("%.0e"))
        axes.yaxis.set_minor_locator(NullLocator())
        low, high = np.log10(axes.get_ylim())
        axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    if x_name == "kbps":
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(base=2) if high > 4 * low else MaxNLocator(6))
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlabel("True kbit/s")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=SETTINGS[x_name].whole))
        axes.set_xlabel(SETTINGS[x_name].label)


def _panels(count: int, title: str) -> tuple[Figure, list[Axes]]:
    columns = 2 if count <= 4 else 3
    figure = Figure((4.2 * columns, 7), dpi=130)
    figure.suptitle(title, x=0.02, ha="left", fontsize=12)
    left, right = 0.75 / figure.get_figwidth(), 1 - 0.4 / figure.get_figwidth()
    cells = figure.add_gridspec(
        2, columns, left=left, right=right, top=0.89, bottom=0.08, hspace=0.4, wspace=0.26
    )
    return figure, [figure.add_subplot(cells[index]) for index in range(count)]


def _curves_figure(
    curves: Sequence[Curve], points: Points, scores: Sequence[str], x_name: str, title: str
) -> Figure:
    figure, (*panels, spare) = _panels(len(scores) + 1, title)
    for axes, score in zip(panels, scores, strict=True):
        draw_curves(axes, curves, points, score, x_name)
    spare.set_axis_off()
    if curves[0].label and len(curves) <= _MAX_LEGEND_ENTRIES:
        spare.legend(handles=list(panels[0].lines), loc="center left")
    return figure


def _map_figure(grid: Grid, points: Points, scores: Sequence[str], title: str) -> Figure:
    figure, panels = _panels(len(scores), title)
    for axes, name in zip(panels, scores, strict=True):
        score, values = SCORES[name], grid.values(points, name)
        axes.set_title(score.label)
        if np.isnan(values).all():
            _say_undefined(axes)
            continue
        # Brighter is better in every panel.
        colors, scale = (
            (colormaps["viridis_r"], LogNorm()) if score.is_error else (colormaps["viridis"], None)
        )
        image = axes.imshow(values, colors, scale, aspect="auto", origin="lower", interpolation="nearest")
        bar = figure.colorbar(image, pad=0.03)
        if score.is_error:  # the range may hold no power of ten
            bar.set_ticks(np.geomspace(*image.get_clim(), 4).tolist())
            bar.formatter = FormatStrFormatter("%.1e")
        bar.minorticks_off()
        axes.grid(False)
        for axis, setting, ticks in ((axes.xaxis, grid.x_name, grid.xs), (axes.yaxis, grid.y_name, grid.ys)):
            shown = range(0, len(ticks), -(-len(ticks) // _MAX_CELL_LABELS))
            axis.set_ticks(shown, [f"{ticks[index]:g}" for index in shown], fontsize=8)
            axis.set_label_text(SETTINGS[setting].label)
    return figure


def _say_undefined(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[])
    axes.text(0.5, 0.5, "Undefined for this clip", ha="center", color="#777777", transform=axes.transAxes)
