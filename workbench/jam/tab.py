"""The Jam tab: a bar of controls over the stage, with a drawer for sources and recordings."""

from functools import partial
from pathlib import Path

from mido import Message
from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QCloseEvent, QHideEvent, QKeySequence, QShowEvent
from PyQt5.QtWidgets import QMenu, QShortcut, QWidget

from midi.recorder import SUFFIX, Recording, recordings
from midi.sources.link import State
from midi.sources.replay import Song
from workbench.jam import songs
from workbench.jam.choices import Choices
from workbench.jam.computer_keys import ComputerKeys
from workbench.jam.drawer import Drawer
from workbench.jam.inputs import COMPUTER
from workbench.jam.model import JamModel
from workbench.jam.stage import Stage
from workbench.jam.transport import Transport
from workbench.ui.threads import OnUiThread, in_thread, when_done
from workbench.ui.widgets import Banner, IconButton, column, row

_LONGEST_NAME = 170  # pixels of a source's name on its button


class JamTab(QWidget):
    def __init__(self, model: JamModel) -> None:
        super().__init__()
        self.model = model
        self.stage, self.banner = Stage(model), Banner()
        self.choices, self.transport = Choices(model), Transport(model.inputs)
        self.drawer = Drawer(model, self.open_file)
        self.demo = IconButton(
            "mdi6.play-circle-outline", "Play a short tune, to see what the display does", "Demo"
        )
        self.stage_button = IconButton(
            "mdi6.fullscreen", "Fill the screen, for the band to read (F11)", "Stage"
        )
        self.full_screen = FullScreen(self)
        self._keys = ComputerKeys(self, self._play, self.isVisible)
        self._troubles = ""
        self._wanted_file: Path | None = None
        self._lay_out()
        self._connect()
        self.drawer.open(model.preferences.get("jam.drawer", ""))
        self._refresh()
        when_done(
            self, in_thread(partial(recordings, model.recorder.folder)), self._mention_crash, self.banner.say
        )

    def open_file(self, path: Path | str) -> None:
        """Replay a MIDI file or a recorded jam. One that cannot be read leaves things as they were."""
        path = self._wanted_file = Path(path)
        reading = songs.beside_window(
            path.stat().st_size if path.is_file() else 0, partial(songs.read_song, path)
        )

        def start(song: Song) -> None:
            if path == self._wanted_file:
                self.banner.say(self._troubles)
                name = "Open Door (demo)" if path == songs.DEMO else path.name
                self.model.replay(name, song, record=path.suffix.lower() != SUFFIX)
                self.stage.setFocus()  # so that Space pauses

        when_done(self, reading, start, self.banner.say)

    def toggle_stage(self) -> None:
        if self.full_screen.isVisible():
            self.full_screen.close()
        else:
            self.full_screen.take(self._display)

    def showEvent(self, event: QShowEvent | None) -> None:
        if window := self.window():
            window.installEventFilter(self._keys)
        self.choices.refresh()
        self.stage.setFocus()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._keys.release()

    def _lay_out(self) -> None:
        self._display = QWidget()
        self._display.setLayout(column(self.banner, self.stage))
        self._middle = row(self.drawer, self._display)
        bar = row(*self.drawer.buttons.values(), self.demo, None, self.choices, self.stage_button, spacing=4)
        layout = column(bar, self._middle, self.transport, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.stage.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.stage)

    def _connect(self) -> None:
        self.demo.clicked.connect(lambda: self.open_file(songs.DEMO))
        self.stage_button.clicked.connect(self.toggle_stage)
        self.stage.keyboard.played.connect(self._play)
        self.stage.keyboard.split_chosen.connect(self._split)
        self.full_screen.left.connect(self._leave_stage)
        self.full_screen.installEventFilter(self._keys)
        for menu in self.findChildren(QMenu):
            menu.aboutToShow.connect(self._keys.release)
        QShortcut(QKeySequence("F11"), self, self.toggle_stage)
        space = QShortcut(QKeySequence("Space"), self.stage, self.transport.toggle)
        space.setContext(Qt.ShortcutContext.WidgetShortcut)  # on a button, Space presses it
        self._relay = OnUiThread(self, self._refresh, merge=True)
        self.model.inputs.changed.connect(self._relay)
        self.model.recorder_changed.connect(self._relay)

    def _mention_crash(self, found: list[Recording]) -> None:
        preferences = self.model.preferences
        last = next((each for each in found if each.path != self.model.recorder.path), None)
        if last and not last.finished and last.path.name != preferences.get("jam.recovered", ""):
            preferences.set("jam.recovered", last.path.name)
            self.banner.say("The last jam was interrupted, but nothing is lost: it is under Recordings.")

    def _leave_stage(self) -> None:
        self._middle.addWidget(self._display)
        self.activateWindow()
        self.stage.setFocus()

    def _play(self, note: int, velocity: int) -> None:
        self.model.inputs.receive(COMPUTER, Message("note_on", note=note, velocity=velocity))

    def _split(self, note: int) -> None:
        self.model.set_options(split=None if note == self.model.options.split else note)

    def _refresh(self) -> None:
        inputs = self.model.inputs
        if (troubles := self.model.troubles()) != self._troubles:
            self._troubles = troubles
            self.banner.say(troubles)
        replay = inputs.replay.name if inputs.replay else None
        live = [
            name for name, status in inputs.statuses.items() if status.state is State.OPEN and name != replay
        ]
        title = live[0] if len(live) == 1 else f"{len(live)} sources" if live else "Sources"
        title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
        self.drawer.buttons["sources"].setText(title.replace("&", "&&"))
        keyboard = "Your keyboard is connected." if live else "Plug in a MIDI keyboard, and it is picked up."
        first = keyboard if live or not inputs.ports.problem else inputs.ports.problem
        self.stage.show_hint(
            ("Play something", first, "Try the computer's keys from A to L, the mouse, or Demo.")
        )
        self.drawer.refresh()
        self.transport.refresh()


class FullScreen(QWidget):
    """The stage alone, on the screen where the window is. F11 or Esc leaves it."""

    left = pyqtSignal()

    def __init__(self, tab: QWidget) -> None:
        super().__init__(tab, Qt.WindowType.Window)
        self._tab = tab
        self._layout = column(margin=12)
        self.setLayout(self._layout)
        self.setWindowTitle("Stage")
        for key in ("F11", "Esc"):
            QShortcut(QKeySequence(key), self, self.close)

    def take(self, display: QWidget) -> None:
        self._layout.addWidget(display)
        if screen := self._tab.screen():
            self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()
        if stage := display.findChild(Stage):
            stage.setFocus()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.left.emit()
