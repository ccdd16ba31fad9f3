"""Names as outlines, which stay sharp at any size and cost little to draw again."""

import re
import string
from dataclasses import dataclass
from functools import cache, lru_cache

from PyQt5.QtCore import QPointF, QRectF, Qt, QTimer
from PyQt5.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPixmap,
    QRawFont,
    QTransform,
)

from workbench.paths import ASSETS

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
_EM = 1000
_CAPITAL = 728  # Inter's cap height, in those units
_STAFF_SPACE = _EM / 4  # in every SMuFL font
# Bravura's accidentals for chord symbols, which are heavier than those of the staff.
_ACCIDENTALS = {"♭": "\ued60", "♮": "\ued61", "♯": "\ued62"}
_EMBOLDEN = 22  # brings their strokes near Inter's; across a room, a missed flat is a wrong chord
_LARGEST_STAMP = 64  # pixels
_FLAG = re.compile(r"m(?!aj)|dim|aug|")  # what tells most about a chord stays large, on the line

Run = tuple[str, float, float]  # text, its size, and how far it is raised


@dataclass(frozen=True, eq=False)
class Lettering:
    """Outlines whose capitals are 1 high, standing on y = 0 and starting at x = 0."""

    glyphs: tuple[tuple[QPainterPath, QTransform], ...]  # shared outlines, and where each stands
    width: float

    def fit(self, size: float, width: float) -> float:
        """The largest size, up to `size`, at which it is no wider than `width`."""
        return min(size, width / self.width) if self.width else size

    def draw(
        self,
        painter: QPainter,
        x: float,
        baseline: float,
        size: float,
        color: str | QColor,
        align: float = LEFT,
    ) -> None:
        """Small lettering, which recurs, is stamped from a cache at the nearest pixel and half size."""
        device = painter.device()
        ratio = device.devicePixelRatioF() if device else 1.0
        left = x - align * self.width * size
        if size * ratio > _LARGEST_STAMP:
            self.fill(painter, left, baseline, size, color)
        else:
            stamp, dx, dy = _stamp(self, round(2 * size * ratio) / 2, QColor(color).rgb(), ratio)
            painter.drawPixmap(QPointF(round(left * ratio) + dx, round(baseline * ratio) + dy) / ratio, stamp)

    def fill(self, painter: QPainter, left: float, baseline: float, size: float, color: str | QColor) -> None:
        whole, ink = QTransform(size, 0, 0, size, left, baseline), QColor(color)
        for outline, place in self.glyphs:
            painter.setWorldTransform(place * whole)
            painter.fillPath(outline, ink)
        painter.resetTransform()

    def centre(self, painter: QPainter, box: QRectF, size: float, color: str | QColor) -> None:
        size = self.fit(size, box.width())
        self.draw(painter, box.center().x(), box.center().y() + size / 2, size, color, CENTRE)


@lru_cache(maxsize=384)
def _stamp(lettering: Lettering, size: float, rgb: int, ratio: float) -> tuple[QPixmap, int, int]:
    """The pixels, and where their corner lies from the lettering's origin."""
    bounds = QRectF()
    for outline, place in lettering.glyphs:
        bounds |= place.mapRect(outline.controlPointRect())
    box = QTransform.fromScale(size, size).mapRect(bounds).toAlignedRect()
    stamp = QPixmap(box.width() + 1, box.height() + 1)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        lettering.fill(painter, -box.left(), -box.top(), size, QColor(rgb))
    stamp.setDevicePixelRatio(ratio)
    return stamp, box.left(), box.top()


def prepare(characters: str = f"{string.ascii_letters}{string.digits}♭♯/") -> None:
    """Trace the usual characters, one at a time between events, so that the first picture need not wait."""
    if characters:
        _character(characters[0])
        QTimer.singleShot(0, lambda: prepare(characters[1:]))


def words(text: str) -> Lettering:
    return _set(((text, 1.0, 0.0),))


def note_name(name: str) -> Lettering:
    """The octave is small. A scale degree, which is all digits, is not."""
    letters = name.rstrip("-0123456789") if name[0].isalpha() else name
    octave = name.removeprefix(letters)
    return _set(((letters, 1.0, 0.0), (octave, 0.5, 0.0)))


def chord_name(parts: tuple[str, str, str]) -> Lettering:
    """`parts` are the root, suffix and bass of `Notation.chord_parts`."""
    root, suffix, bass = parts
    figures = _FLAG.sub("", suffix, count=1)
    flag = suffix.removesuffix(figures)
    return _set(((root, 1.0, 0.0), (flag, 0.8, 0.0), (figures, 0.54, 0.46), (bass, 0.62, 0.0)))


@cache
def music_sign(character: str) -> Lettering:
    """A SMuFL glyph, whose size is that of one staff space."""
    path, advance = _glyph("Bravura.otf", character)
    place = QTransform.fromScale(1 / _STAFF_SPACE, 1 / _STAFF_SPACE)
    return Lettering(((path, place),), advance / _STAFF_SPACE)


@lru_cache(maxsize=512)
def _set(runs: tuple[Run, ...]) -> Lettering:
    glyphs, x = [], 0.0
    for text, size, rise in runs:
        for character in text:
            outline, advance = _character(character)
            glyphs.append((outline, QTransform(size, 0, 0, size, x, -rise)))
            x += advance * size
    return Lettering(tuple(glyphs), x)


@cache
def _character(character: str) -> tuple[QPainterPath, float]:
    if character not in _ACCIDENTALS:
        path, advance = _glyph("Inter-SemiBold.ttf", character)
        path = path.simplified()  # strokes that overlap would show as steps along a smoothed edge
        return QTransform.fromScale(1 / _CAPITAL, 1 / _CAPITAL).map(path), advance / _CAPITAL - 0.015
    path, _ = _glyph("Bravura.otf", _ACCIDENTALS[character])
    stroker = QPainterPathStroker()
    stroker.setWidth(_EMBOLDEN)
    path = path.united(stroker.createStroke(path))
    box = path.boundingRect()
    scale, margin = 0.86 / box.height(), 0.045
    placing = QTransform(scale, 0, 0, scale, margin - box.left() * scale, -0.22 - box.bottom() * scale)
    return placing.map(path), box.width() * scale + 2 * margin


def _glyph(font_file: str, character: str) -> tuple[QPainterPath, float]:
    font = _font(font_file)
    indexes = font.glyphIndexesForString(character)
    path = font.pathForGlyph(indexes[0])
    path.setFillRule(Qt.FillRule.WindingFill)
    return path, font.advancesForGlyphIndexes(indexes)[0].x()


@cache
def _font(font_file: str) -> QRawFont:
    return QRawFont((ASSETS / "fonts" / font_file).read_bytes(), _EM, QFont.PreferNoHinting)
