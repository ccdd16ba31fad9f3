"""The sounding notes on a grand staff, with the key signature. Distances are in staff spaces."""

from typing import NamedTuple

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QColor, QPainter

from midi.spelling import C_MAJOR, signature_accidental
from workbench.jam.options import Options
from workbench.jam.scene import Scene
from workbench.jam.views.lettering import RIGHT, music_sign, words
from workbench.jam.views.view import View, blend
from workbench.ui.theme import Colors

_MIDDLE_C = 28
_LOWEST, _HIGHEST = 10, 46  # F1 and G6: beyond them a note is written an octave nearer, and marked
_HEIGHT, _WIDTH = 21.4, 19.5
_NOTEHEAD = "\ue0a2"
_ACCIDENTALS = {-2: "\ue264", -1: "\ue260", 0: "\ue261", 1: "\ue262", 2: "\ue263"}
_SHARP_STEPS = (8, 5, 9, 6, 3, 7, 4)  # above the treble staff's bottom line
_FLAT_STEPS = (4, 7, 3, 6, 2, 5, 1)
_OCTAVE_MARKS = {1: "8va", 2: "15ma", 3: "22ma", -1: "8vb", -2: "15mb", -3: "22mb"}


class _Clef(NamedTuple):
    sign: str
    line: int  # the step that the clef marks
    bottom: int  # the step of the bottom line
    y: float  # of that line
    signature_drop: int


_TREBLE = _Clef("\ue050", 32, 30, 8.7, 0)
_BASS = _Clef("\ue062", 24, 18, 16.7, 2)


class Head(NamedTuple):
    step: int
    accidental: int | None  # None where the key signature says it all
    octaves: int  # how far above the written note it sounds


def engrave(scene: Scene, options: Options) -> tuple[int, tuple[Head, ...]]:
    """The key signature, and the notes from low to high."""
    notation = options.notation
    key = notation.written_key(scene.key) if scene.key else C_MAJOR
    pitches = [notation.pitch(note, scene.key, scene.spelling_chord) for note in scene.sounding]
    steps = [pitch.step for pitch in pitches]
    heads = []
    for pitch in pitches:
        implied = pitch.accidental == signature_accidental(key, pitch.letter) and steps.count(pitch.step) == 1
        octaves = max(-((_HIGHEST - pitch.step) // 7), 0) + min((pitch.step - _LOWEST) // 7, 0)
        heads.append(Head(pitch.step - 7 * octaves, None if implied else pitch.accidental, octaves))
    return key.signature, tuple(sorted(heads, key=lambda head: head.step))


class StaffView(View):
    content: tuple[int, tuple[Head, ...]]

    def extract(self, scene: Scene, options: Options) -> tuple[int, tuple[Head, ...]]:
        return engrave(scene, options)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        signature, heads = self.content
        space = max(int(min(box.height() / _HEIGHT, box.width() / _WIDTH)), 2)  # whole, for even lines
        width = min(box.width() / space, 1.3 * _WIDTH)
        pen = _Engraver(
            painter, space, box.center().x() - width * space / 2, box.center().y() - _HEIGHT * space / 2
        )
        lines = blend(colors.muted, colors.panel, 0.6)
        pen.rule(0, _TREBLE.y - 4, 0, _BASS.y - _TREBLE.y + 4, lines)
        for clef in (_TREBLE, _BASS):
            for line in range(5):
                pen.rule(0, clef.y - line, width, 0, lines)
            pen.sign(clef.sign, 0.6, _height(clef, clef.line), colors.muted)
            for index, step in enumerate((_SHARP_STEPS if signature > 0 else _FLAT_STEPS)[: abs(signature)]):
                y = clef.y - (step - clef.signature_drop) / 2
                pen.sign(_ACCIDENTALS[1 if signature > 0 else -1], 4 + index, y, colors.text)
            own = [head for head in heads if (head.step >= _MIDDLE_C) == (clef is _TREBLE)]
            x = min((width + 4 + abs(signature)) / 2 + 0.5, width - 5)
            _draw_chord(pen, clef, own, x, colors)


class _Engraver(NamedTuple):
    painter: QPainter
    space: float
    left: float
    top: float

    def sign(self, character: str, x: float, y: float, color: str, align: float = 0) -> None:
        music_sign(character).draw(self.painter, *self._place(x, y), self.space, color, align)

    def write(self, text: str, x: float, y: float, color: str) -> None:
        words(text).draw(self.painter, *self._place(x, y + 0.4), 0.8 * self.space, color)

    def rule(self, x: float, y: float, width: float, height: float, color: str | QColor) -> None:
        thickness = max(round(self.space / 10), 1)
        left, top = self._place(x, y)
        across, down = round(width * self.space) or thickness, round(height * self.space) or thickness
        self.painter.fillRect(round(left), round(top - thickness / 2), across, down, QColor(color))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return self.left + x * self.space, self.top + y * self.space


def _height(clef: _Clef, step: int) -> float:
    return clef.y - (step - clef.bottom) / 2


def _draw_chord(pen: _Engraver, clef: _Clef, heads: list[Head], x: float, colors: Colors) -> None:
    width = music_sign(_NOTEHEAD).width
    ledgers: dict[int, float] = {}
    placed: list[tuple[Head, float]] = []
    doubled: set[int] = set()
    for head in heads:
        # Of two notes a second apart, the upper one steps aside. An octave written in unison shares a head.
        if placed and head[:2] == placed[-1][0][:2] and head.octaves != placed[-1][0].octaves:
            doubled.add(head.step)
            placed[-1] = max(placed[-1][0], head, key=lambda each: abs(each.octaves)), placed[-1][1]
            continue
        aside = bool(placed) and head.step - placed[-1][0].step < 2 and placed[-1][1] == x
        placed.append((head, x + 0.92 * width * aside))
        for step in (*range(clef.bottom - 2, head.step - 1, -2), *range(clef.bottom + 10, head.step + 1, 2)):
            ledgers[step] = max(ledgers.get(step, 0), placed[-1][1] - x + width)
    for step, length in ledgers.items():
        pen.rule(x - 0.35, _height(clef, step), length + 0.7, 0, colors.muted)
    columns: list[int] = []  # the lowest step that each column of accidentals has reached
    marks: list[int] = []  # the steps that have an octave mark; a neighbour a second below shares it
    for head, left in reversed(placed):
        y = _height(clef, head.step)
        pen.sign(_NOTEHEAD, left, y, colors.text)
        if head.octaves and head.step + 1 not in marks:
            marks.append(head.step)
            mark = "+" * (head.step in doubled) + _OCTAVE_MARKS[head.octaves]
            pen.write(mark, max(left for _, left in placed) + width + 0.5, y, colors.accent)
        if head.accidental is not None:
            column = next((i for i, step in enumerate(columns) if step - head.step >= 6), len(columns))
            columns[column : column + 1] = [head.step]
            pen.sign(_ACCIDENTALS[head.accidental], x - 0.5 - 1.1 * column, y, colors.text, RIGHT)
