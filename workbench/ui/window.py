"""The main window: two tabs, their models, and what belongs to neither."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import QByteArray, QSize, Qt, QTimer
from PyQt5.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PyQt5.QtWidgets import QMainWindow, QMessageBox, QTabWidget, QWidget

from workbench import compiling
from workbench.audio.engine import Engine
from workbench.errors import USER_ERRORS, describe
from workbench.knobs.learn import Knobs
from workbench.paths import ASSETS
from workbench.preferences import Preferences
from workbench.speech.model import SAMPLE, SpeechModel
from workbench.speech.tab import SpeechTab
from workbench.talkbox.model import TalkBoxModel
from workbench.ui.menus import Menus
from workbench.ui.panes import add_panes
from workbench.ui.threads import OnUiThread, in_thread, when_done
from workbench.ui.widgets import Banner, column

if TYPE_CHECKING:
    from workbench.jam.model import JamModel
    from workbench.jam.tab import JamTab

TITLE = "LPC and MIDI Workbench"
JAM_ENDINGS = (".mid", ".midi", ".kar", ".jam")
_POLL_MILLISECONDS = 500
_FIRST_SIZE, _ROOM_FOR_FRAME = QSize(1180, 700), QSize(4, 32)


class MainWindow(QMainWindow):
    """Making it is quick; `start` begins what may take time."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.guards: list[Callable[[], bool]] = []
        """Asked before the open sound is replaced or the window closes; one that returns False stops that."""
        self.engine = Engine()
        self.engine.volume = preferences.number("sound.volume", 1.0, 0, 1)
        self.speech = SpeechModel(self.engine, preferences, OnUiThread(self, lambda action: action()))
        self.speech_tab = SpeechTab(self.speech)

        self.banner, self.tabs, self._jam_page = Banner(), QTabWidget(), QWidget()
        self.tabs.addTab(self.speech_tab, "Speech")
        self.tabs.addTab(self._jam_page, "Jam")
        self.tabs.setTabToolTip(0, "Hear and see what a speech codec does (Ctrl+Tab)")
        self.tabs.setTabToolTip(1, "Show the band what the keyboard is playing (Ctrl+Tab)")
        self.tabs.currentChanged.connect(self._enter_tab)
        body = QWidget()
        body.setLayout(column(self.banner, self.tabs, spacing=0))
        self.setCentralWidget(body)
        self.menus = Menus(self)
        self.talkbox, self.knobs = TalkBoxModel(self.speech), Knobs(self, preferences)
        add_panes(self)

        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        screen = self.screen()
        assert screen is not None
        self.resize(_FIRST_SIZE.boundedTo(screen.availableSize() - _ROOM_FOR_FRAME))
        self.restoreGeometry(
            QByteArray.fromBase64(preferences.get("window.geometry", "").encode(errors="ignore"))
        )
        self._problem = ""
        self._closed = self._leaving = self._forgetful = False
        self.speech_tab.saver.finished.connect(self._leave_if_asked)
        self._poller = QTimer(self)
        self._poller.timeout.connect(self._poll)
        self.speech_tab.setFocus()

    def start(self, path: Path | None = None) -> None:
        if path is None or path.suffix.lower() in JAM_ENDINGS:
            self.speech.open(SAMPLE)
        if path is not None:
            self.open(path)
        elif self.preferences.get("window.tab", "") == "Jam":
            self.tabs.setCurrentWidget(self._jam_page)
        self.jam.listeners.append(self.knobs.hear)  # making the model starts listening and recording
        self.speech_tab.restore_panes()
        when_done(self, in_thread(self._start_sound), lambda _: self._poll(), self.banner.say)
        self._poller.start(_POLL_MILLISECONDS)

    @cached_property
    def jam(self) -> JamModel:
        from workbench.jam.model import JamModel

        return JamModel(self.preferences, self.engine.instrument)

    @cached_property
    def jam_tab(self) -> JamTab:
        from workbench.jam.tab import JamTab

        tab = JamTab(self.jam)
        self._jam_page.setLayout(column(tab))
        return tab

    def open(self, path: Path) -> None:
        """Audio or .lpcw in the Speech tab; MIDI or a recorded jam in the Jam tab."""
        if path.suffix.lower() in JAM_ENDINGS:
            self.tabs.setCurrentWidget(self._jam_page)
            self.jam_tab.open_file(path)
        elif self.may_discard():
            self.tabs.setCurrentWidget(self.speech_tab)
            self.speech.open(path)
        self.menus.remember(path)

    def may_discard(self) -> bool:
        return all(guard() for guard in self.guards)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event is not None and _dropped_file(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event is not None and (path := _dropped_file(event)):
            # As a copy, or a file manager might take it for a move and delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.speech.post(lambda: self.open(path))

    def closeEvent(self, event: QCloseEvent | None) -> None:
        assert event is not None
        if self._closed:
            return
        self._leaving = self.speech_tab.saver.unfinished > 0
        if self._leaving:
            self.banner.say("The window will close once the file has been saved.")
        if self._leaving or not self.may_discard() or ("jam" in vars(self) and not self._may_end_jam()):
            event.ignore()
            return
        self._closed = True
        self._poller.stop()
        self.preferences.set("window.geometry", self.saveGeometry().toBase64().data().decode())
        self._save_preferences()
        self.speech.timeline.pause()
        self.speech.close()
        if "jam" in vars(self):
            self.jam.close()
        self.talkbox.close()
        self.engine.close()

    def _may_end_jam(self) -> bool:
        self.jam.recorder.flush()
        if not self.jam.recorder.problem:
            return True
        text = "The jam could not be saved. Unless you have exported it from Recordings, it will be lost."
        buttons = QMessageBox.Discard | QMessageBox.Cancel
        return (
            QMessageBox.warning(self, "Unsaved jam", text, buttons, QMessageBox.Cancel) == QMessageBox.Discard
        )

    def _leave_if_asked(self, saved: bool) -> None:
        if self._leaving:
            self._leaving = False
            self.banner.say(self._problem)
            if saved:
                self.close()

    def _start_sound(self) -> None:
        compiling.load(compiling.SOUND)
        self.engine.start(self.preferences.get("sound.device", "") or None)

    def _enter_tab(self, index: int) -> None:
        self.preferences.set("window.tab", self.tabs.tabText(index))
        (self.jam_tab if self.tabs.widget(index) is self._jam_page else self.speech_tab).setFocus()

    def _poll(self) -> None:
        self.engine.poll()
        self.talkbox.poll()
        # The Jam tab reports its own troubles while it is in front.
        problem = self.engine.problem or (
            "" if self._jam_page.isVisible() else self.jam.troubles(urgent=True)
        )
        if problem != self._problem:
            self._problem = problem
            self.banner.say(problem)
        self._save_preferences()

    def _save_preferences(self) -> None:
        try:
            self.preferences.save()
        except USER_ERRORS as error:
            if not self._forgetful:  # once, and not at every move of a slider
                self.banner.say(f"Settings will not be remembered. {describe(error)}")
            self._forgetful = True


def _dropped_file(event: QDropEvent) -> Path | None:
    data = event.mimeData()
    files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
    return Path(files[0]) if files else None
