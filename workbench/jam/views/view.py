"""What the views have in common."""

from functools import lru_cache
from typing import Any

from PyQt5.QtCore import QEasingCurve, QRectF, Qt, QVariantAnimation
from PyQt5.QtGui import QColor, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from workbench.jam.options import Options
from workbench.jam.scene import Played, Scene
from workbench.jam.views.lettering import words
from workbench.ui import theme


class View(QWidget):
    """Repaints only when its own `content` changes, so a note costs little and silence costs nothing."""

    content: Any = None

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.caption_size = 9.0  # the stage sets it, so that captions match across views
        self._inputs: object = None

    def depends_on(self, scene: Scene) -> object:
        """The part of the scene that `extract` reads. Naming it spares a slow `extract` most notes."""
        return scene

    def extract(self, scene: Scene, options: Options) -> Any:
        """All that `draw` needs, as a value that can be compared."""
        raise NotImplementedError

    def draw(self, painter: QPainter, box: QRectF, colors: theme.Colors) -> None:
        raise NotImplementedError

    def present(self, scene: Scene, options: Options) -> None:
        before, self._inputs = self._inputs, (self.depends_on(scene), options)
        content = self.content if self._inputs == before else self.extract(scene, options)
        if content != self.content:
            self.content = content
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors = theme.colors()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors.panel))
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.content is not None:
                self.draw(painter, QRectF(self.rect()), colors)

    def caption(self, painter: QPainter, text: str) -> float:
        """Writes along the top edge, and returns the height that this takes."""
        words(text).draw(painter, 0, 1.2 * self.caption_size, self.caption_size, theme.colors().muted)
        return 2.2 * self.caption_size


class ScrollingView(View):
    """New items arrive on the right at once, and the older ones glide left to make room."""

    def __init__(self) -> None:
        super().__init__()
        self.lag = 0.0  # the share of the last step that the older items have still to go
        self._newest: float | None = None
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(1.0)
        self._glide.setEndValue(0.0)
        self._glide.setDuration(160)
        self._glide.setEasingCurve(QEasingCurve.OutCubic)
        self._glide.valueChanged.connect(self._move)

    def arrive(self, items: list[Played]) -> None:
        newest = items[-1].time if items else None
        if newest != self._newest and len(items) > 1 and self.isVisible():
            self.lag = 1.0
            self._glide.stop()
            self._glide.start()
        self._newest = newest

    def _move(self, lag: float) -> None:
        self.lag = lag
        self.update()


@lru_cache(maxsize=128)
def blend(color: str, ground: str, share: float) -> QColor:
    """An opaque colour, `share` of the way from `ground` to `color`."""
    top, bottom = QColor(color).rgb().to_bytes(4)[1:], QColor(ground).rgb().to_bytes(4)[1:]
    return QColor(*(round(share * one + (1 - share) * other) for one, other in zip(top, bottom, strict=True)))
