"""The menu bar, and the Open and Save buttons that repeat it."""

from __future__ import annotations

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QAction, QActionGroup, QMenu, QMessageBox, QToolButton, QWidget

from workbench.files.names import AUDIO_ENDINGS
from workbench.paths import ASSETS
from workbench.report.action import ask_and_save_report
from workbench.speech.model import SAMPLE
from workbench.ui import theme
from workbench.ui.dialogs import ask_what_to_open
from workbench.ui.widgets import IconButton, row

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_RECENT_FILES = 10
_ENDINGS = (*AUDIO_ENDINGS, "lpcw", "mid", "midi", "kar", "jam")
_KEYS = {
    "Speech": {
        "Space": "Play or pause",
        "1 2 3 4": "Hear original, reconstruction, residual, error",
        "L": "Repeat on or off",
        "[ ]": "Start or end the loop at the playhead",
        "+ - 0": "Zoom in, out, or to the whole clip",
        "← → Home": "Move the playhead",
        "Ctrl+1…5": "Open or close a pane",
        ", . < > /": "Block: step, step through repairs, stay",
        "P R": "Listening: pin, record",
        "A X B": "Blind test: listen; with Shift, answer",
    },
    "Jam": {"F11": "Full-screen stage view"},
    "Everywhere": {
        "Ctrl+Tab": "Switch between the tabs",
        "Tab": "Reach every control",
        "Right-click": "Bind a slider or a switch to a MIDI knob or pedal",
    },
}


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self.file, self.view, help_menu = (QMenu(title, window) for title in ("&File", "&View", "&Help"))
        bar = window.menuBar()
        assert bar is not None
        for menu in (self.file, self.view, help_menu):
            bar.addMenu(menu)

        add_action(self.file, "&Open…", self.ask_and_open, "Ctrl+O")
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.file.addMenu(self.recent)
        self.file.addSeparator()
        saves, tab = QMenu(window), window.speech_tab
        add_action(
            saves, "Save the reconstruction as &WAV…", partial(tab.saver.ask_and_save, ".wav"), "Ctrl+S"
        )
        add_action(saves, "Save as .&lpcw…", partial(tab.saver.ask_and_save, ".lpcw"), "Ctrl+Shift+S")
        add_action(saves, "Save a lab re&port as PDF…", partial(ask_and_save_report, tab), "Ctrl+P")
        self.file.addActions(saves.actions())
        self.file.addSeparator()
        add_action(self.file, "&Quit", window.close, "Ctrl+Q")

        themes = QActionGroup(window)
        for name, colors in theme.THEMES.items():
            action = add_action(self.view, f"&{name.capitalize()}", partial(self._set_theme, name))
            action.setCheckable(True)
            action.setChecked(colors is theme.colors())
            themes.addAction(action)
        add_action(help_menu, "&Keys", partial(self._tell, "Keys", _keys), "F1")
        add_action(help_menu, "&About", partial(self._tell, "About", _about))

        open_button = IconButton(
            "mdi6.folder-open-outline", "Open audio, .lpcw or MIDI, or drop it here (Ctrl+O)", "Open"
        )
        open_button.clicked.connect(self.ask_and_open)
        save_button = IconButton("mdi6.content-save-outline", "Save what the codec made of the clip", "Save")
        save_button.setMenu(saves)
        save_button.setPopupMode(QToolButton.InstantPopup)

        def offer_saves(index: int) -> None:
            save_button.setVisible(index == 0)
            for action in saves.actions():
                action.setEnabled(index == 0)

        window.tabs.currentChanged.connect(offer_saves)
        corner = QWidget()
        layout = row(open_button, save_button, spacing=2)
        layout.setContentsMargins(0, 0, 12, 0)
        corner.setLayout(layout)
        window.tabs.setCornerWidget(corner)

    def ask_and_open(self) -> None:
        patterns = " ".join(f"*.{ending} *.{ending.upper()}" for ending in _ENDINGS)
        if path := ask_what_to_open(
            self._window, self._window.preferences, "Open", f"Sound and MIDI ({patterns})"
        ):
            self._window.open(path)

    def remember(self, path: Path) -> None:
        if path != SAMPLE and path.exists():
            recent = dict.fromkeys([str(path.resolve()), *self._window.preferences.texts("recent")])
            self._window.preferences.set("recent", list(recent)[:_RECENT_FILES])

    def _list_recent(self) -> None:
        self.recent.clear()
        for name in self._window.preferences.texts("recent"):
            add_action(self.recent, name.replace("&", "&&"), partial(self._window.open, Path(name)))
        self.recent.addSeparator()
        add_action(self.recent, "The &sample", partial(self._window.open, SAMPLE))

    def _set_theme(self, name: str) -> None:
        self._window.preferences.set("theme", name)
        theme.apply(name)

    def _tell(self, title: str, text: Callable[[], str]) -> None:
        QMessageBox.about(self._window, title, text())


def add_action(menu: QMenu, text: str, act: Callable[[], object], keys: str = "") -> QAction:
    action = QAction(text, menu)
    action.setShortcut(QKeySequence(keys))

    def run() -> None:  # without Qt's `checked` argument
        act()

    action.triggered.connect(run)
    menu.addAction(action)
    return action


def _keys() -> str:
    rows = []
    for title, keys in _KEYS.items():
        rows.append(f"<tr><td style='padding-top: 8px; color: {theme.colors().accent}'><b>{title}</b></tr>")
        rows += [f"<tr><td><b>{html.escape(key)}</b>&emsp;<td>{does}</tr>" for key, does in keys.items()]
    return f"<table cellpadding=2 style='white-space: pre'>{''.join(rows)}</table>"


def _about() -> str:
    from importlib.metadata import version

    return (
        f"LPC and MIDI Workbench {version('lpc-midi-workbench')}\nFree software under the GPL, version 3.\n\n"
        "The sample is a LibriVox reading, from CMU's PocketSphinx test data. "
        f"All credits are in {ASSETS / 'CREDITS.md'}"
    )
