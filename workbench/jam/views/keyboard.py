"""A piano that shows the notes and can be played with the mouse, and the notes' names above it."""

from functools import lru_cache
from typing import NamedTuple

from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap

from workbench.jam.options import CONCERT, Options, reader_title
from workbench.jam.scene import Scene
from workbench.jam.views.lettering import CENTRE, RIGHT, music_sign, note_name, words
from workbench.jam.views.view import View, blend
from workbench.ui.theme import THEMES, Colors

PIANO = range(21, 109)
_WHITE_KEYS = 52
# Where each key's middle lies in its octave, in widths of a white key.
_MIDDLES = (0.5, 0.92, 1.5, 2.08, 2.5, 3.5, 3.89, 4.5, 5.0, 5.5, 6.11, 6.5)
_IVORY, _EBONY, _LIT = "#d9dee6", "#0d0f13", THEMES["dark"].accent  # a piano looks the same in any light
_PEDAL_MARK = "\ue650"


def is_black(note: int) -> bool:
    return note % 12 in (1, 3, 6, 8, 10)


def key_middle(note: int) -> float:
    """From 0 at the piano's left end to 1 at its right."""
    return (7 * (note // 12) + _MIDDLES[note % 12] - 12) / _WHITE_KEYS


def key_box(note: int, width: float, height: float) -> QRectF:
    """On whole pixels, with all black keys and all gaps alike."""
    white, middle = width / _WHITE_KEYS, key_middle(note) * width
    if is_black(note):
        across = round(0.62 * white)
        return QRectF(round(middle - across / 2), 0, across, round(0.62 * height))
    left, right = (round(middle + side * white + 1e-6) for side in (-0.5, 0.5))
    return QRectF(left, 0, right - left - max(1, round(white / 22)), round(height))


def _draw_key(painter: QPainter, box: QRectF, color: str | QColor) -> None:
    radius = box.width() / 6
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(box.adjusted(0, -radius, 0, 0), radius, radius)


@lru_cache(maxsize=2)
def _piano_at_rest(width: int, height: int, ratio: float, ground: str, middle_c: int) -> QPixmap:
    pixmap = QPixmap(round(width * ratio), round(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(QColor(ground))
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for note in sorted(PIANO, key=is_black):
            box = key_box(note, width, height)
            _draw_key(painter, box, _EBONY if is_black(note) else _IVORY)
            if note % 12 == 0:
                label, size = words(f"C{note // 12 - 5 + middle_c}"), 0.3 * width / _WHITE_KEYS
                ink = _EBONY if note == 60 else THEMES["light"].original
                label.draw(painter, box.center().x(), height - 0.9 * size, size, ink, CENTRE)
    return pixmap


class Keys(NamedTuple):
    sounding: tuple[int, ...]
    held: tuple[int, ...]
    split: int | None
    middle_c: int


class KeyboardView(View):
    """A held key carries a dot, and one that only the pedal holds a ring."""

    content: Keys
    played = pyqtSignal(int, int)
    """Note and velocity; velocity 0 releases it."""
    split_chosen = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self._pressed: int | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            "Click to play: louder towards the key's tip. Right-click to split off the bass there."
        )

    def extract(self, scene: Scene, options: Options) -> Keys:
        return Keys(scene.sounding, scene.held, options.split, options.middle_c)

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        sounding, held, split, middle_c = self.content
        width, height = self.width(), self.height()
        painter.drawPixmap(
            0, 0, _piano_at_rest(width, height, self.devicePixelRatioF(), colors.panel, middle_c)
        )
        lit = [note for note in sounding if note in PIANO]
        covered = {side for note in lit for side in (note - 1, note + 1) if side in PIANO and is_black(side)}
        for note in sorted({*lit, *covered}, key=is_black):
            key = key_box(note, width, height)
            if note not in lit:
                _draw_key(painter, key, _EBONY)
                continue
            if is_black(note):
                _draw_key(painter, key, _EBONY)
                rim = key.width() / 9
                key.adjust(rim, 0, -rim, -rim)
            _draw_key(painter, key, _LIT if note in held else blend(_LIT, _IVORY, 0.5))
            radius = min(0.17 * width / _WHITE_KEYS, 0.1 * height)
            painter.setPen(QPen(QColor(_EBONY), radius / 2.5))
            painter.setBrush(QColor(_EBONY) if note in held else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(key.center().x(), key.bottom() - 2.6 * radius), radius, radius)
            painter.setPen(Qt.PenStyle.NoPen)
        if split is not None:
            x = key_box(split, width, height).left()
            painter.fillRect(QRectF(x - 2, 0, 3, height), QColor(THEMES["light"].error))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if (
            event
            and event.button() == Qt.MouseButton.RightButton
            and (note := self._key_at(event.localPos()))
        ):
            self.split_chosen.emit(note)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        down = event and event.buttons() & Qt.MouseButton.LeftButton
        note = self._key_at(event.localPos()) if event and down else None
        if note != self._pressed:
            if self._pressed is not None:
                self.played.emit(self._pressed, 0)
            if event and note is not None:
                depth = event.localPos().y() / key_box(note, self.width(), self.height()).height()
                self.played.emit(note, min(round(30 + 97 * depth), 127))
            self._pressed = note

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)

    def _key_at(self, point: QPointF) -> int | None:
        boxes = ((note, key_box(note, self.width(), self.height())) for note in PIANO)
        under = [note for note, box in boxes if box.adjusted(-1, 0, 1, 0).contains(point)]
        return max(under, key=is_black, default=None)


class Name(NamedTuple):
    note: int
    text: str
    velocity: int
    sounding: bool


class NotesView(View):
    """Names stand over their keys, sized by velocity. They stay, dimmed, until the next stroke."""

    content: tuple[tuple[Name, ...], bool, str]  # then the pedal, and the reader if the names are transposed

    def __init__(self) -> None:
        super().__init__()
        self._source: object = None
        self._texts: dict[int, str] = {}

    def extract(self, scene: Scene, options: Options) -> tuple[tuple[Name, ...], bool, str]:
        # Lifting a finger does not respell the rest.
        if (source := (scene.struck, scene.key, options)) != self._source:
            self._source, name = source, options.notation.note
            self._texts = {note: name(note, scene.key, scene.spelling_chord) for note in sorted(scene.struck)}
        names = (Name(n, text, scene.struck[n], n in scene.sounding) for n, text in self._texts.items())
        reader = "" if options.transposition == CONCERT else reader_title(options.transposition)
        return tuple(names), scene.pedal, reader

    def draw(self, painter: QPainter, box: QRectF, colors: Colors) -> None:
        names, pedal, reader = self.content
        self.caption(painter, reader)
        if pedal:
            sign, size = music_sign(_PEDAL_MARK), 0.8 * self.caption_size
            sign.draw(painter, box.right(), 2.6 * size, size, colors.muted, RIGHT)
        letterings = [note_name(name.text) for name in names]
        tallest = min(0.74 * box.height(), box.width() / 7)
        sizes = [tallest * (0.25 + 0.75 * name.velocity / 127) for name in names]
        widths = [size * each.width + 0.2 * tallest for size, each in zip(sizes, letterings, strict=True)]
        squeeze = min(1.0, box.width() / max(sum(widths), 1))
        wishes = [key_middle(name.note) * box.width() for name in names]
        places = spread(wishes, [width * squeeze for width in widths], box.width())
        baseline = box.center().y() + tallest / 2
        for name, lettering, size, x in zip(names, letterings, sizes, places, strict=True):
            ink = colors.text if name.sounding else blend(colors.muted, colors.panel, 0.45)
            # Velocity makes too many sizes to be worth caching.
            lettering.fill(painter, x - lettering.width * size * squeeze / 2, baseline, size * squeeze, ink)


def spread(wishes: list[float], widths: list[float], room: float) -> list[float]:
    """Middles for boxes in a row: as near their wishes as can be, with no overlap, inside 0 to `room`.

    Less the widths that come before, the places must merely not fall: that is an isotonic regression.
    """
    offsets, taken = [], 0.0
    for width in widths:
        offsets.append(taken + width / 2)
        taken += width
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            before, many = pools.pop()
            total, count = total + before, count + many
        pools.append((total, count))
    shifts = [max(min(total / count, room - taken), 0) for total, count in pools for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
