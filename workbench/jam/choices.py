"""The controls for how the jam is shown and heard."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QAction, QActionGroup, QMenu, QSpinBox, QToolButton, QWidget

from midi.notation import STYLES, TRANSPOSITIONS
from midi.spelling import KEYS
from workbench.jam.model import SOUNDS, JamModel
from workbench.jam.options import CONCERT, FRETBOARDS, VIEWS, Options
from workbench.ui.menus import add_action
from workbench.ui.widgets import IconButton, Switch, row

_CAPO = "Capo"
_CAPO_FRETS = [-shift for shift in TRANSPOSITIONS.values() if shift < 0]
_SPLITS = (48, 52, 55, 60, 64, 67, 72)
_READERS = {
    CONCERT: ("Concert", "Concert pitch: piano, guitar, bass, flute, voice"),
    "B♭": ("B♭", "For trumpet, clarinet, and soprano or tenor saxophone"),
    "E♭": ("E♭", "For alto or baritone saxophone"),
    "F": ("F", "For French horn"),
    _CAPO: ("Capo", "For a guitar with a capo"),
}


class Choices(QWidget):
    def __init__(self, model: JamModel) -> None:
        super().__init__()
        self._model = model
        self.transposition = Switch("transposition", _READERS)
        self.capo = QSpinBox()
        self.capo.setRange(min(_CAPO_FRETS), max(_CAPO_FRETS))
        self.capo.setValue(model.preferences.choice("jam.capo", 2, _CAPO_FRETS))
        self.capo.setToolTip("The capo's fret")
        self.key = _menu_button(
            "mdi6.music-accidental-sharp", "Follow the key, or fix it", "Key", self._key_menu
        )
        self.view = _menu_button("mdi6.eye-outline", "What is shown, and how", "Display", self._view_menu)
        self.sound = _menu_button("mdi6.volume-high", "The sound that notes make here", "", self._sound_menu)
        self.setLayout(row(self.transposition, self.capo, self.key, self.view, self.sound, spacing=4))
        self.transposition.chosen.connect(self._transpose)
        self.capo.valueChanged.connect(lambda: self._transpose(_CAPO))
        self.refresh()

    def refresh(self) -> None:
        options = self._model.options
        reader = options.transposition.split()[0]
        self.transposition.show_value(reader)
        self.capo.setVisible(reader == _CAPO)
        self.key.setText(options.fixed_key.name if options.fixed_key else "Key")
        self.key.set_icon("mdi6.lock-outline" if options.fixed_key else "mdi6.music-accidental-sharp")
        self.sound.set_icon(
            "mdi6.volume-off" if self._model.instrument.sound == "off" else "mdi6.volume-high"
        )

    def _transpose(self, reader: str) -> None:
        self._model.preferences.set("jam.capo", self.capo.value())
        self._set("transposition", f"{_CAPO} {self.capo.value()}" if reader == _CAPO else reader)

    def _set(self, option: str, value: object) -> None:
        self._model.set_options(**{option: value})
        self.refresh()

    def _option(self, menu: QMenu, option: str, labels: Mapping[Any, str]) -> None:
        _add_choice(menu, labels, getattr(self._model.options, option), partial(self._set, option))

    def _key_menu(self, menu: QMenu) -> None:
        self._option(menu, "fixed_key", {None: "Follow the playing"})
        if heard := self._model.scene.key:
            self._option(menu, "fixed_key", {heard: f"Stay in {heard.name}"})
        menu.addSeparator()
        for title, minor in (("Major", False), ("Minor", True)):
            self._option(_submenu(menu, title), "fixed_key", {k: k.name for k in KEYS if k.minor == minor})

    def _view_menu(self, menu: QMenu) -> None:
        options = self._model.options
        for view, title in VIEWS.items():
            toggle = partial(self._set, "hidden", options.hidden ^ {view})
            _add_check(menu, title, toggle, checked=view not in options.hidden)
        menu.addSeparator()
        add_action(menu, "Bass line only", partial(self._set, "hidden", frozenset(VIEWS) - {"bass"}))
        add_action(menu, "Usual views", partial(self._set, "hidden", Options().hidden))
        menu.addSeparator()
        splits = sorted({*_SPLITS, options.split or _SPLITS[0]})
        for title, option, labels in (
            ("Names", "style", STYLES),
            ("Second transposition", "beside", {"": "None"} | {name: name for name in TRANSPOSITIONS}),
            ("Bass split", "split", {None: "None"} | {n: f"Below {options.key_name(n)}" for n in splits}),
            ("Fretboard of", "fretboard", FRETBOARDS),
            ("Middle C", "middle_c", {4: "C4", 3: "C3"}),
        ):
            self._option(_submenu(menu, title), option, labels)

    def _sound_menu(self, menu: QMenu) -> None:
        _add_choice(menu, SOUNDS, self._model.instrument.sound, self._set_sound)
        menu.addSeparator()
        add_action(menu, "End stuck notes", self._model.inputs.release_all)

    def _set_sound(self, sound: str) -> None:
        self._model.set_sound(sound)
        self.refresh()


def _menu_button(icon: str, tooltip: str, text: str, fill: Callable[[QMenu], None]) -> IconButton:
    """Its menu is made afresh on each opening, so it cannot fall out of step with the model."""
    button = IconButton(icon, tooltip, text)
    menu = QMenu(button)

    def refill() -> None:
        for old in menu.findChildren(
            (QMenu, QActionGroup), options=Qt.FindChildOption.FindDirectChildrenOnly
        ):
            old.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.InstantPopup)
    return button


def _submenu(menu: QMenu, title: str) -> QMenu:
    submenu = QMenu(title, menu)
    menu.addMenu(submenu)
    return submenu


def _add_check(menu: QMenu, title: str, act: Callable[[], None], checked: bool) -> QAction:
    action = add_action(menu, title, act)
    action.setCheckable(True)
    action.setChecked(checked)
    return action


def _add_choice(
    menu: QMenu, labels: Mapping[Any, str], current: object, choose: Callable[[Any], None]
) -> None:
    group = QActionGroup(menu)
    for value, title in labels.items():
        group.addAction(_add_check(menu, title, partial(choose, value), value == current))
