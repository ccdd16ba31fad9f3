"""The Speech tab: waveforms and sliders at first sight, and depth in panes that open on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLayout,
    QScrollArea,
    QShortcut,
    QSizePolicy,
    QWidget,
)

from workbench.speech.activity_bar import ActivityBar
from workbench.speech.controls import Controls
from workbench.speech.meters import Meters
from workbench.speech.model import SIGNALS, SpeechModel
from workbench.speech.saver import Saver
from workbench.speech.transport import Transport, ViewScroller
from workbench.speech.waveforms import Waveforms
from workbench.ui.widgets import Banner, IconButton, card, column, give_key, label, plain_tooltip, row

Place = Literal["lanes", "drawer", "side"]


@dataclass
class Pane:
    place: Place
    button: IconButton
    build: Callable[[], QWidget]
    widget: QWidget | None = None


class SpeechTab(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self.model = model
        self.panes: dict[str, Pane] = {}
        self._title, self._facts = label(role="heading"), label(role="muted")
        self._title.setMinimumWidth(1)  # rather than widen the window
        self._facts.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.banner, self.loading, self.saver = Banner(), ActivityBar(), Saver(model)
        self.waveforms, self.transport = Waveforms(model), Transport(model)
        self.controls, self.meters = Controls(model), Meters(model)

        self._pane_buttons = row(spacing=2)
        header = row(self._title, self._facts, self.loading, self.saver, self._pane_buttons, spacing=12)
        header.setStretchFactor(self._facts, 1)
        lanes, drawer, side = column(spacing=4), column(margin=10), column(margin=12)
        lanes.addWidget(self.waveforms, 1)
        self._places = {"lanes": lanes, "drawer": drawer, "side": side}
        self._cards = {"drawer": card(drawer), "side": card(side)}
        self._middle = middle = column(spacing=8)
        middle.addWidget(
            card(column(lanes, ViewScroller(model.timeline), self.transport, spacing=2, margin=10)), 2
        )
        middle.addWidget(self._cards["drawer"], 3)
        panes = row(middle, self._cards["side"])
        panes.setStretch(0, 1)
        self._body = body = _scrolling(panes)
        bottom = row(self.controls, self.meters, spacing=16, margin=12)
        bottom.setStretch(0, 1)
        layout = column(header, self.banner, body, card(bottom))
        layout.setContentsMargins(12, 6, 12, 12)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        for each in self._cards.values():
            each.hide()

        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.waveforms)
        self._add_shortcuts()
        model.message.connect(self.banner.say)
        model.activity_changed.connect(self.loading.display)
        model.rendering_changed.connect(self._show_clip)

    def add_pane(
        self, key: str, title: str, icon: str, tooltip: str, place: Place, build: Callable[[], QWidget]
    ) -> None:
        """Offer a pane, which is built when it is first opened. Each place shows one pane at a time.

        "lanes" is under the waveforms, on their time axis; "drawer" is wide; "side" is narrow and tall.
        """
        keys = f"Ctrl+{len(self.panes) + 1}"
        button = IconButton(icon, f"{tooltip} ({keys})", title)
        button.setCheckable(True)
        give_key(button, keys)
        self.panes[key] = Pane(place, button, build)
        button.toggled.connect(partial(self._toggle_pane, key))
        self._pane_buttons.addWidget(button)

    def build_pane(self, key: str) -> QWidget:
        """The pane, open or not."""
        pane = self.panes[key]
        if pane.widget is None:
            pane.widget = pane.build()
            pane.widget.hide()
            self._places[pane.place].addWidget(pane.widget, 2 if pane.place == "lanes" else 1)
        return pane.widget

    def open_pane(self, key: str) -> QWidget:
        self.panes[key].button.setChecked(True)
        return self.build_pane(key)

    def restore_panes(self) -> None:
        for key in self.model.preferences.texts("speech.panes"):
            if key in self.panes:
                self.open_pane(key)

    def _toggle_pane(self, key: str, shown: bool) -> None:
        pane = self.panes[key]
        for other in self.panes.values():
            if shown and other is not pane and other.place == pane.place:
                other.button.setChecked(False)
        self.build_pane(key).setVisible(shown)
        if pane.place in self._cards:
            self._cards[pane.place].setVisible(shown)
            if shown:  # once the layout has made room for it
                QTimer.singleShot(0, partial(self._body.ensureWidgetVisible, self._cards[pane.place], 0, 0))
        else:
            self._middle.setStretch(0, 4 if shown else 2)
        self.model.preferences.set(
            "speech.panes", [key for key, it in self.panes.items() if it.button.isChecked()]
        )

    def _show_clip(self) -> None:
        clip = self.model.clip
        assert clip is not None
        self._title.setText(
            self._title.fontMetrics().elidedText(clip.name, Qt.TextElideMode.ElideMiddle, 260)
        )
        self._title.setToolTip(plain_tooltip(str(clip.path or clip.name)))
        self._facts.setText(f"coded at {clip.rate / 1000:g} kHz")

    def _add_shortcuts(self) -> None:
        timeline = self.model.timeline
        actions: dict[str, Callable[[], None]] = {
            "Space": self._space,
            "Home": lambda: timeline.seek(0),
            "[": lambda: timeline.select((timeline.position, (timeline.region or (0, timeline.duration))[1])),
            "]": lambda: timeline.select(((timeline.region or (0, 0))[0], timeline.position)),
            "+": lambda: timeline.zoom(2),
            "=": lambda: timeline.zoom(2),
            "-": lambda: timeline.zoom(0.5),
            "0": lambda: timeline.show(0, timeline.duration),
            **{
                str(key): partial(self.transport.heard.choose, signal)
                for key, signal in enumerate(SIGNALS, 1)
            },
        }
        for keys, action in actions.items():
            shortcut = QShortcut(QKeySequence(keys), self)
            shortcut.setAutoRepeat(keys != "Space")
            shortcut.activated.connect(action)

    def _space(self) -> None:
        # Only the Tab key gives our buttons the focus, so whoever is on one means to press it.
        # In a switch the arrow keys have done that already.
        focused = QApplication.focusWidget()
        button = focused if isinstance(focused, QAbstractButton) and not focused.group() else None
        if button and button.focusPolicy() == Qt.FocusPolicy.TabFocus:
            button.click()
        else:
            self.model.timeline.toggle()


def _scrolling(layout: QLayout) -> QScrollArea:
    """On a small screen, open panes scroll instead of pushing the sliders out of sight."""
    area, inside = QScrollArea(), QWidget()
    inside.setLayout(layout)
    area.setWidget(inside)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area
