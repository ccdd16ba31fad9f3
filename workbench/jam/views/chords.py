"""The harmony, the voicing under the fingers, and the progression so far."""

from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QColor, QPainter

from workbench.jam.options import CONCERT, Options, reader_title
from workbench.jam.scene import Scene
from workbench.jam.views.lettering import CENTRE, RIGHT, chord_name, words
from workbench.jam.views.view import ScrollingView, View, blend
from workbench.ui.theme import Colors

Parts = tuple[str, str, str]


class Reading(NamedTuple):
    reader: str
    key: str
    chord: Parts | None


def _columns(view: View, count: int) -> list[QRectF]:
    """One for each reader."""
    gap = 5 * view.caption_size
    pitch = (view.width() + gap) / max(count, 1)
    return [QRectF(index * pitch, 0, pitch - gap, view.height()) for index in range(count)]


def _inks(colors: Colors) -> tuple[str, str]:
    return colors.text, colors.residual


class HarmonyView(View):
    content: tuple[Reading, ...]
    hint: tuple[str, ...] = ()  # shown until something is played

    def extract(self, scene: Scene, options: Options) -> tuple[Reading, ...]:
        readings = []
        for reader in options.readers:
            notation = options.notation_for(reader)
            title = "" if options.readers == (CONCERT,) else reader_title(reader)
            key = notation.key(scene.key) if scene.key else ""
            chord = notation.chord_parts(scene.harmony, scene.key) if scene.harmony else None
            readings.append(Reading(title, key, chord))
        return tuple(readings)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        if self.hint and not self.content[0].chord:
            self._draw_hint(painter, box, colors)
            return
        for column, reading, ink in zip(
            _columns(self, len(self.content)), self.content, _inks(colors), strict=False
        ):
            self._draw_reading(painter, column, reading, ink, colors)

    def _draw_reading(
        self, painter: QPainter, box: QRectF, reading: Reading, ink: str, colors: Colors
    ) -> None:
        key, label = words(reading.key), words("Key  ")
        reader = words(reading.reader and reading.reader + "    ")
        size = min(1.7 * self.caption_size, box.width() / (label.width + key.width + reader.width + 2))
        if reading.key:
            x = box.left() + reader.width * size
            label.draw(painter, x, 1.2 * size, size, colors.muted)
            key.draw(painter, x + label.width * size, 1.2 * size, size, ink)
        reader.draw(painter, box.left(), 1.2 * size, size, ink)
        room = box.adjusted(0, 1.9 * size, 0, 0)  # a sharp stands taller than its letter
        if reading.chord:
            chord_name(reading.chord).centre(painter, room, min(0.8 * room.height(), room.width() / 2.7), ink)
        else:
            words("–").centre(painter, room, 0.4 * room.height(), colors.line)

    def _draw_hint(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        unit = min(self.caption_size, box.height() / (8 + 2.6 * len(self.hint)))
        y = box.center().y() + (3 - 1.3 * len(self.hint)) * unit
        for index, line in enumerate(map(words, self.hint)):
            size = line.fit((1.35 if index else 4) * unit, box.width())
            line.draw(painter, box.center().x(), y, size, colors.muted if index else colors.text, CENTRE)
            y += (2.6 if index else 4) * unit


class Voicing(NamedTuple):
    readers: tuple[tuple[Parts, ...], ...]  # each one's readings, best first
    rootless: bool


class VoicingView(View):
    content: Voicing

    def extract(self, scene: Scene, options: Options) -> Voicing:
        notations = map(options.notation_for, options.readers if scene.voicings else ())
        names = tuple(
            tuple(each.chord_parts(chord, scene.key) for chord in scene.voicings) for each in notations
        )
        return Voicing(names, bool(scene.voicings) and scene.voicings[0].rootless)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        readers = self.content.readers
        inks = colors.accent, _inks(colors)[1]
        for column, readings, ink in zip(_columns(self, len(readers)), readers, inks, strict=False):
            self._draw_readings(painter, column, readings, ink, colors)

    def _draw_readings(
        self, painter: QPainter, box: QRectF, readings: tuple[Parts, ...], ink: str, colors: Colors
    ) -> None:
        best, *others = readings
        name = chord_name(best)
        size = name.fit(0.62 * box.height(), 0.4 * box.width())
        baseline, half = box.center().y() + size / 2, (name.width / 2 + 0.6) * size
        name.draw(painter, box.center().x(), baseline, size, ink, CENTRE)
        label = words("Rootless voicing" if self.content.rootless else "Voicing")
        label.draw(painter, box.center().x() - half, baseline, self.caption_size, colors.muted, RIGHT)
        x, small = box.center().x() + half, max(0.45 * size, self.caption_size)
        for parts in others:
            other, joint = chord_name(parts), words("or ")
            end = x + joint.width * self.caption_size + (other.width + 0.2) * small
            if end > box.right():
                break
            joint.draw(painter, x, baseline, self.caption_size, colors.muted)
            other.draw(painter, end, baseline, small, colors.muted, RIGHT)
            x = end + 0.8 * small


class ProgressionView(ScrollingView):
    content: tuple[tuple[Parts, ...], ...]  # oldest first; each chord once for each reader
    _LONGEST = 12
    _FLEETING = 0.25  # seconds; a chord that gave way sooner was only a step towards the next

    def depends_on(self, scene: Scene) -> object:
        return scene.progression, scene.key

    def extract(self, scene: Scene, options: Options) -> tuple[tuple[Parts, ...], ...]:
        # All are named in today's key, so that numerals stay comparable while the key is being found.
        notations = [options.notation_for(reader) for reader in options.readers]
        played = scene.progression
        lasting = [one for one, after in pairwise(played) if after.time - one.time > self._FLEETING]
        runs = groupby([*lasting, *played[-1:]], lambda each: each.chord and replace(each.chord, key=None))
        firsts = [next(run) for _, run in runs][-self._LONGEST :]
        self.arrive(firsts)
        return tuple(tuple(n.chord_parts(p.chord, scene.key) for n in notations) for p in firsts if p.chord)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        room = box.adjusted(0, self.caption(painter, "Progression"), 0, 0)
        if not self.content:
            return
        rows = len(self.content[0])
        size = min(room.height() * (0.4 if rows == 1 else 0.27), room.width() / 18)
        height, gap = min(room.height(), (1.2 + 1.5 * rows) * size), 0.22 * size
        cells, right = [], room.right()
        for age, readings in enumerate(reversed(self.content)):
            names = [chord_name(parts) for parts in readings]
            width = (max(1.6, *(name.width for name in names)) + 0.9) * size
            if right - width < room.left():
                break
            cells.append((age, QRectF(right - width, room.center().y() - height / 2, width, height), names))
            right -= width + gap
        for age, cell, names in reversed(cells):
            if age:
                cell.translate(self.lag * (cells[0][1].width() + gap), 0)
            painter.setBrush(blend(colors.raised, colors.panel, 0.75) if age else QColor(colors.accent))
            painter.drawRoundedRect(cell, 0.3 * size, 0.3 * size)
            for row, name in enumerate(names):
                ink = _inks(colors)[row] if age else colors.on_accent
                baseline = cell.center().y() + (0.5 + 1.5 * (row - (rows - 1) / 2)) * size
                name.draw(painter, cell.center().x(), baseline, size, ink, CENTRE)
