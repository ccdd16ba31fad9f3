"""An A4 page that is filled from the top down. Lengths are in inches."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

_WIDTH, _HEIGHT, _MARGIN = 8.27, 11.69, 0.85
_TEXT_WIDTH = _WIDTH - 2 * _MARGIN
_CHARACTERS_PER_LINE = 104
_CODE_CHARACTERS_PER_LINE = 90
_LINE = 0.185
_GREY = "#555555"


class Page:
    def __init__(self, number: int) -> None:
        self.figure = Figure((_WIDTH, _HEIGHT))
        self._write(_WIDTH / 2, _HEIGHT - 0.45, str(number), ha="center", color=_GREY)
        self._top = 0.7

    def title(self, text: str, subtitle: str) -> None:
        self._line(text, 0.34, fontsize=19, fontweight="bold")
        self._line(subtitle, 0.28, fontsize=min(10, 800 / len(subtitle)), color=_GREY)
        self._top += 0.05

    def heading(self, text: str) -> None:
        self._line(text, 0.33, fontsize=12, fontweight="bold")
        self._top += 0.05

    def paragraph(self, text: str, **look: Any) -> None:
        for line in textwrap.wrap(text, _CHARACTERS_PER_LINE):
            self._line(line, _LINE, **look)
        self._top += 0.07

    def caption(self, text: str) -> None:
        self.paragraph(text, color=_GREY, fontsize=8.5)

    def command(self, words: Sequence[str]) -> None:
        """A shell command, continued over lines between its words."""
        lines = [words[0]]
        for word in words[1:]:
            if len(lines[-1]) + len(word) + 3 > _CODE_CHARACTERS_PER_LINE:
                lines[-1:] = [f"{lines[-1]} \\", f"    {word}"]
            else:
                lines[-1] += f" {word}"
        for line in lines:
            size = 8.5 * min(1, _CODE_CHARACTERS_PER_LINE / len(line))
            self._line(line, _LINE, family=["DejaVu Sans Mono", *rcParams["font.family"]], fontsize=size)

    def plots(self, count: int, height: float) -> list[Axes]:
        """Side by side, with room for titles and axis labels."""
        gutter, self._top = 0.62, self._top + 0.3 + height
        step = _TEXT_WIDTH / count
        boxes = [(_MARGIN + index * step + gutter, step - gutter) for index in range(count)]
        bottom, self._top = 1 - self._top / _HEIGHT, self._top + 0.42
        return [
            self.figure.add_axes((x / _WIDTH, bottom, wide / _WIDTH, height / _HEIGHT)) for x, wide in boxes
        ]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """The first column is set left, and the others right."""
        step = _TEXT_WIDTH / len(header)
        for cells in (header, *rows):
            weight = "bold" if cells is header else "normal"
            self._line(cells[0], 0.21, fontweight=weight)
            for column, cell in enumerate(cells[1:], 2):
                self._write(_MARGIN + column * step, self._top, cell, ha="right", fontweight=weight)
            if cells is header:
                edges, y = (_MARGIN / _WIDTH, 1 - _MARGIN / _WIDTH), 1 - (self._top + 0.06) / _HEIGHT
                self.figure.add_artist(Line2D(edges, (y, y), color=_GREY, linewidth=0.6))
        self._top += 0.1

    def _line(self, text: str, height: float, **look: Any) -> None:
        self._top += height
        self._write(_MARGIN, self._top, text, **look)

    def _write(self, x: float, y: float, text: str, **look: Any) -> None:
        self.figure.text(x / _WIDTH, 1 - y / _HEIGHT, text, **look)
