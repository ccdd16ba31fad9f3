"""The harmony on a guitar or bass neck: where to put the fingers, and the chord's other tones."""

from typing import NamedTuple

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPen

from midi.notation import Notation
from workbench.jam.fingering import FRETS, TUNINGS, guitar_shape
from workbench.jam.options import Options
from workbench.jam.scene import Scene
from workbench.jam.views.lettering import CENTRE, words
from workbench.jam.views.view import View, blend
from workbench.ui.theme import Colors

_MARKED_FRETS = (3, 5, 7, 9, 12, 15)


class Spot(NamedTuple):
    string: int  # 0 is the lowest
    fret: int
    name: str
    root: bool  # drawn square
    fingered: bool  # drawn solid


class Neck(NamedTuple):
    strings: int
    capo: int
    spots: tuple[Spot, ...]


def neck(scene: Scene, options: Options) -> Neck:
    """A guitar gets one shape for the harmony; a bass gets every place where the bass note lies."""
    tuning, chord = TUNINGS[options.fretboard], scene.harmony
    guitar = options.fretboard == "guitar"
    capo = options.capo if guitar else 0
    style = "solfege" if options.style == "solfege" else "letters"  # numbers would read as frets
    notation = Notation(style, -capo)
    shape = guitar_shape(chord, capo) if chord and guitar else ()
    bass = {scene.bass_line[-1].note % 12} if scene.bass_line and not guitar else set()
    tones = bass | (chord.pitch_classes if chord else set())
    names = {tone: notation.note(60 + tone, scene.key, chord, octave=False) for tone in tones}
    spots = [
        Spot(
            string,
            fret,
            names[tone],
            bool(chord and tone == chord.root),
            shape[string] == fret if shape else tone in bass,
        )
        for string, open_note in enumerate(tuning)
        for fret in range(capo, FRETS + 1)
        if (tone := (open_note + fret) % 12) in tones
    ]
    return Neck(len(tuning), capo, tuple(spots))


class FretboardView(View):
    content: Neck

    def depends_on(self, scene: Scene) -> object:
        return scene.harmony, scene.key, scene.bass_line[-1:]

    def extract(self, scene: Scene, options: Options) -> Neck:
        return neck(scene, options)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        strings, capo, spots = self.content
        across, numbers = box.width() / (FRETS + 1), 1.5 * self.caption_size
        apart = min((box.height() - numbers) / strings, 0.8 * across)
        bottom = (box.height() - numbers + (strings - 1) * apart) / 2
        top, length = bottom - (strings - 1) * apart, (strings - 1) * apart
        for fret in range(FRETS + 1):
            nut = fret in (0, capo)
            wire = QRectF(round((fret + 1) * across) - 1, top, across / 14 if nut else 1, length)
            painter.fillRect(wire, QColor(colors.muted if nut else colors.line))
            if fret in _MARKED_FRETS or (capo and fret == capo):
                label = words("Capo" if fret == capo else str(fret))
                y = bottom + apart / 2 + numbers - 2
                label.draw(painter, (fret + 0.5) * across, y, self.caption_size, colors.muted, CENTRE)
        for string in range(strings):
            line = QRectF(
                across, round(bottom - string * apart), FRETS * across, 2 if string < strings / 2 else 1
            )
            painter.fillRect(line, blend(colors.muted, colors.panel, 0.45))
        for spot in spots:
            self._draw_spot(
                painter, spot, (spot.fret + 0.5) * across, bottom - spot.string * apart, apart, colors
            )

    def _draw_spot(
        self, painter: QPainter, spot: Spot, x: float, y: float, apart: float, colors: Colors
    ) -> None:
        height = (0.96 if spot.fingered else 0.8) * apart
        name, size = words(spot.name), 0.5 * height
        width = max(height, (name.width + 0.7) * size)
        box = QRectF(x - width / 2, y - height / 2, width, height)
        corner = height * (0.14 if spot.root else 0.5)
        painter.setPen(Qt.PenStyle.NoPen if spot.fingered else QPen(QColor(colors.line), 1))
        painter.setBrush(QColor(colors.accent if spot.fingered else colors.panel))
        painter.drawRoundedRect(box, corner, corner)
        name.centre(painter, box, size, colors.on_accent if spot.fingered else colors.muted)
