"""Sliders and switches learn a controller on a right-click, and then follow it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt5.QtCore import QEvent, QObject, QPoint, Qt
from PyQt5.QtGui import QContextMenuEvent
from PyQt5.QtWidgets import QMenu, QSlider, QToolTip, QWidget

from workbench.knobs.bindings import Bindings
from workbench.preferences import Preferences
from workbench.ui.threads import OnUiThread
from workbench.ui.widgets import Switch

if TYPE_CHECKING:
    from mido import Message

# Of a knob's travel: it must pass a step's edge by this much, so that jitter cannot flip it.
_PLAY = 1.2 / 127


class Knobs(QObject):
    """Controls are known by their object names, so those of a pane that is built later need no more."""

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window = window
        self.bindings = Bindings(preferences)
        self.builders: dict[str, Callable[[], object]] = {}
        """By a control's name: what makes it exist, if it should act before its pane is first opened."""
        self.menu: QMenu | None = None
        self._waiting: deque[Message] = deque()
        self._relay = OnUiThread(self, self._take_waiting, merge=True)
        self._slides: dict[QSlider, int] = {}
        self._alternatives: dict[str, str] = {}
        self.bindings.learned.connect(self._confirm)
        self.bindings.turned.connect(self._turn)
        self.bindings.pressed.connect(self._press)
        # A right-click that a control ignores rises to its window, which may be a pop-up panel.
        for each in (window, *window.findChildren(QWidget)):
            if each.isWindow():
                each.installEventFilter(self)

    def hear(self, message: Message) -> None:
        """On any thread."""
        if message.type == "control_change":
            self._waiting.append(message)
            self._relay()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QContextMenuEvent) or not isinstance(watched, QWidget):
            return False
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        control = watched.childAt(event.pos()) if by_mouse else watched.focusWidget()
        while control is not None and not isinstance(control, QSlider | Switch):
            control = control.parentWidget()
        if control is None or not control.objectName():
            return False
        self._offer(control, event.globalPos())
        event.accept()
        return True

    def _offer(self, control: QWidget, place: QPoint) -> None:
        name = control.objectName()
        menu = self.menu = QMenu(control)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        prompt = menu.addAction("Turn a MIDI knob or press a pedal to bind it…")
        assert prompt is not None
        prompt.setEnabled(False)
        if bound := self.bindings.controllers.get(name):
            menu.addAction(f"Forget {bound}", lambda: self.bindings.forget(name))
        menu.aboutToHide.connect(self._stop_learning)
        self.bindings.learn(name)
        menu.popup(place)

    def _stop_learning(self) -> None:
        self.bindings.learn(None)
        self.menu = None

    def _confirm(self, name: str) -> None:
        if menu := self.menu:
            place = menu.pos()
            menu.close()
            QToolTip.showText(place, f"Bound to {self.bindings.controllers[name]}")

    def _take_waiting(self) -> None:
        while self._waiting:
            self.bindings.hear(self._waiting.popleft())
        # A slider goes straight to where its knob is now, however many messages it took to get there.
        slides, self._slides = self._slides, {}
        for slider, value in slides.items():
            low = slider.minimum()
            slider.setValue(low + _step_at(value, slider.maximum() - low, slider.value() - low))

    def _turn(self, name: str, value: int, knob: bool) -> None:
        if build := self.builders.get(name):
            build()
        if (slider := self._window.findChild(QSlider, name)) and slider.isEnabled():
            self._slides[slider] = value
        elif knob and (switch := self._window.findChild(Switch, name)):
            options = list(switch.buttons)
            now = options.index(switch.value())
            if (wanted := _step_at(value, len(options) - 1, now)) != now:
                switch.choose(options[wanted])

    def _press(self, name: str) -> None:
        """A pedal flips a switch between its first option and the other that was last in use."""
        if switch := self._window.findChild(Switch, name):
            first, second, *_ = switch.buttons
            if switch.value() == first:
                switch.choose(self._alternatives.get(name, second))
            else:
                self._alternatives[name] = switch.value()
                switch.choose(first)


def _step_at(value: int, last: int, current: int) -> int:
    """Where a controller's value puts a control that has steps from 0 to `last`."""
    exact = value / 127 * last
    stays = last < 127 / 4 and abs(exact - current) < 0.5 + _PLAY * last
    return current if stays else round(exact)
