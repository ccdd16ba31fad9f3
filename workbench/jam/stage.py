"""The views, laid out in proportion, so that a laptop and a projector show the same picture."""

from collections.abc import Iterator, Sequence

from PyQt5.QtCore import QRect, QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PyQt5.QtWidgets import QSizePolicy, QWidget

from workbench.jam.model import JamModel
from workbench.jam.options import VIEWS
from workbench.jam.scene import Scene
from workbench.jam.screen_saver import ScreenSaver
from workbench.jam.views.bass import BassView
from workbench.jam.views.chords import HarmonyView, ProgressionView, VoicingView
from workbench.jam.views.fretboard import FretboardView
from workbench.jam.views.keyboard import KeyboardView, NotesView
from workbench.jam.views.staff import StaffView
from workbench.jam.views.view import View
from workbench.ui import theme
from workbench.ui.threads import OnUiThread

# Rows of cards; a card has a share of its row's width, and views that each have a share of the height.
_Card = tuple[float, dict[str, float]]
_LAYOUT: tuple[tuple[_Card, ...], ...] = (
    ((3, {"harmony": 45, "voicing": 9}), (1, {"staff": 54})),
    ((1.15, {"progression": 19}), (1, {"bass": 19})),
    ((1, {"fretboard": 33}),),
    ((1, {"notes": 13, "keyboard": 18}),),
)
_LONGEST_KEYS = 0.135  # of the piano's width


class Stage(QWidget):
    def __init__(self, model: JamModel) -> None:
        super().__init__()
        self._model = model
        self.scene = Scene()  # the one on show
        self.harmony, self.keyboard = HarmonyView(), KeyboardView()
        self.views: dict[str, View] = {
            "harmony": self.harmony,
            "voicing": VoicingView(),
            "staff": StaffView(),
            "progression": ProgressionView(),
            "bass": BassView(),
            "fretboard": FretboardView(),
            "notes": NotesView(),
            "keyboard": self.keyboard,
        }
        for name, view in self.views.items():
            view.setParent(self)
            view.setAccessibleName(VIEWS[name])
        self._hidden: frozenset[str] | None = None
        self._cards: list[QRect] = []
        self._unit = 1.0
        self._screen_saver = ScreenSaver()
        self.setMinimumSize(420, 260)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self._relay = OnUiThread(self, self.refresh, merge=True)
        model.changed.connect(self._relay)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self.scene, options = self._model.scene, self._model.options
        if options.hidden != self._hidden:
            self._hidden = options.hidden
            self._arrange()
        if self.scene.sounding:
            self._screen_saver.postpone()
        if self.harmony.hint and self.scene.struck:
            self.show_hint(())
        for name, view in self.views.items():
            if name not in options.hidden:
                view.present(self.scene, options)

    def show_hint(self, lines: tuple[str, ...]) -> None:
        self.harmony.hint = () if self._model.scene.struck else lines
        self.harmony.update()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.refresh()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colors().panel))
            for card in self._cards:
                painter.drawRoundedRect(QRectF(card), self._unit, self._unit)

    def _arrange(self) -> None:
        hidden = self._model.options.hidden
        self._unit = max(min(self.width() / 134, self.height() / 64), 7.5)
        gap, padding = round(0.8 * self._unit), round(1.2 * self._unit)
        for name, view in self.views.items():
            view.setVisible(name not in hidden)
            view.caption_size = self._unit
        rows = [cards for row in _LAYOUT if (cards := _showing(row, hidden))]
        self._cards = []
        heights = [max(sum(views.values()) for _, views in cards) for cards in rows]
        for cards, (top, height) in zip(rows, _divide(0, self.height(), heights, gap), strict=True):
            columns = _divide(0, self.width(), [share for share, _ in cards], gap)
            for (_, views), (left, width) in zip(cards, columns, strict=True):
                self._cards.append(QRect(left, top, width, height))
                self._fill(self._cards[-1].adjusted(padding, padding, -padding, -padding), views)
        self.update()

    def _fill(self, room: QRect, views: dict[str, float]) -> None:
        parts = _divide(room.top(), room.height(), list(views.values()), 0)
        for name, (top, height) in zip(views, parts, strict=True):
            self.views[name].setGeometry(room.left(), top, room.width(), height)
        keys, longest = self.keyboard.geometry(), round(_LONGEST_KEYS * room.width())
        if "keyboard" in views and keys.height() > longest:  # the names get the rest
            self.keyboard.setGeometry(keys.adjusted(0, keys.height() - longest, 0, 0))
            self.views["notes"].setGeometry(room.adjusted(0, 0, 0, -longest))


def _showing(row: Sequence[_Card], hidden: frozenset[str]) -> list[_Card]:
    cards = [(share, {n: height for n, height in views.items() if n not in hidden}) for share, views in row]
    return [card for card in cards if card[1]]


def _divide(start: int, length: int, shares: Sequence[float], gap: int) -> Iterator[tuple[int, int]]:
    """The start and length of each part."""
    done = 0.0
    for share in shares:
        first, last = (round((length + gap) * part / sum(shares)) for part in (done, done + share))
        yield start + first, last - first - gap
        done += share
