"""The bass line: the note to play now, and the shape of the line that led to it."""

from itertools import pairwise
from typing import NamedTuple

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from workbench.jam.options import CONCERT, Options, reader_title
from workbench.jam.scene import Scene
from workbench.jam.views.lettering import CENTRE, words
from workbench.jam.views.view import ScrollingView, blend
from workbench.ui.theme import Colors

_LONGEST = 16
_SMALLEST_RANGE = 12  # semitones, so that a step does not look like a leap


class Step(NamedTuple):
    note: int
    name: str
    seconds: float


class BassLine(NamedTuple):
    earlier: tuple[Step, ...]
    now: str
    sounding: bool
    caption: str


class BassView(ScrollingView):
    content: BassLine

    def depends_on(self, scene: Scene) -> object:
        return scene.bass_line, scene.bass, scene.key

    def extract(self, scene: Scene, options: Options) -> BassLine:
        notation, line = options.notation, list(scene.bass_line[-_LONGEST:])
        self.arrive(line)
        earlier = tuple(
            Step(
                one.note,
                notation.note(one.note, scene.key, one.chord, octave=False),
                following.time - one.time,
            )
            for one, following in pairwise(line)
        )
        now = notation.note(line[-1].note, scene.key, line[-1].chord, octave=False) if line else ""
        caption = "Bass" if options.split is None else f"Bass, below {options.key_name(options.split)}"
        if options.transposition != CONCERT:
            caption += f"  ·  {reader_title(options.transposition)}"
        return BassLine(earlier, now, scene.bass is not None, caption)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        room = box.adjusted(0, self.caption(painter, self.content.caption), 0, 0)
        big = min(0.66 * box.height(), box.width() / 5)
        now = QRectF(box.right() - 1.7 * big, 0, 1.7 * big, box.height())
        if self.content.now:
            ink = colors.text if self.content.sounding else colors.muted
            words(self.content.now).centre(painter, now, big, ink)
        room.setRight(now.left() - 0.15 * big)
        self._draw_line(painter, room, colors)

    def _draw_line(self, painter: QPainter, room: QRectF, colors: Colors) -> None:
        """Each note is a bar, as long as it lasted and as high as its pitch."""
        size = min(0.24 * room.height(), room.width() / 22)
        bars, right = [], room.right()
        for step in reversed(self.content.earlier):
            width = size * max(words(step.name).width + 0.6, min(1.4 + 1.5 * step.seconds, 5))
            if right - width < room.left():
                break
            right -= width
            bars.append((step, right, width))
        if not bars:
            return
        notes = [step.note for step, _, _ in bars]
        middle, extent = (max(notes) + min(notes)) / 2, max(max(notes) - min(notes), _SMALLEST_RANGE)
        travel, thickness = min(room.height() - 1.7 * size, 7 * size), 0.24 * size
        for age, (step, left, width) in enumerate(bars):
            left += self.lag * 0.5 * size
            y = room.center().y() + 0.6 * size - (step.note - middle) / extent * travel
            strength = max(1 - 0.07 * age, 0.55)
            painter.setBrush(blend(colors.accent, colors.panel, strength))
            painter.drawRoundedRect(
                QRectF(left, y, width - 0.2 * size, thickness), thickness / 2, thickness / 2
            )
            ink = blend(colors.text, colors.panel, strength)
            words(step.name).draw(painter, left + width / 2 - 0.1 * size, y - 0.3 * size, size, ink, CENTRE)
