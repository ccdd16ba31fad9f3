"""This jam and the earlier ones: replay them, or export them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt5.QtCore import Qt, QUrl
from PyQt5.QtGui import QDesktopServices, QShowEvent
from PyQt5.QtWidgets import QListWidget, QListWidgetItem, QWidget

from midi.recorder import Recording, recordings
from workbench.errors import describe
from workbench.jam import songs
from workbench.jam.model import JamModel
from workbench.speech.waveforms import clock
from workbench.ui import dialogs
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import button, column, label, row

_EMPTY = "Nothing yet. Recording starts with the first note."
_PATH = Qt.ItemDataRole.UserRole  # None stands for the jam in progress


class RecordingsPane(QWidget):
    def __init__(self, model: JamModel, replay: Callable[[Path], None]) -> None:
        super().__init__()
        self._model, self._open = model, replay
        self.list = QListWidget()
        self.list.setToolTip("Every jam is recorded by itself, and survives a crash")
        self.list.setStyleSheet("QListWidget::item { padding: 6px }")
        self.replay = button("Replay", "Play this jam on the display")
        self.midi = button("Export MIDI…", "Export this jam as a standard MIDI file")
        self.chart = button(
            "Export chart…", "Export this jam's chords as text, named as they are on the display"
        )
        self.new = button("New jam", "End this recording and clear the display; the next note starts another")
        folder = button("Show folder", "Open the folder of recordings, to copy, rename or delete them")
        self.outcome = label(role="muted")
        self.outcome.setWordWrap(True)
        self.setLayout(
            column(
                label("Recordings", "heading"),
                self.list,
                self.outcome,
                self.replay,
                row(self.midi, self.chart),
                row(self.new, folder),
            )
        )
        self.replay.clicked.connect(self._replay)
        self.list.itemActivated.connect(self._replay)
        self.midi.clicked.connect(lambda: self._export(".mid", songs.export_midi))
        self.chart.clicked.connect(self._export_chart)
        self.new.clicked.connect(lambda: model.new_jam())
        folder.clicked.connect(self._show_folder)
        self._show([])

    def refresh(self) -> None:
        if self.isVisible():
            when_done(
                self, in_thread(partial(recordings, self._model.recorder.folder)), self._show, self._say
            )

    def showEvent(self, event: QShowEvent | None) -> None:
        self.refresh()

    def _show(self, found: list[Recording]) -> None:
        recorder, chosen = self._model.recorder, self._chosen()
        rows: dict[Path | None, str] = {None: "This jam\nRecording now"} if recorder.started else {}
        rows |= {each.path: _describe(each) for each in found if each.path != recorder.path}
        self.list.clear()
        for path, text in rows.items():
            item = QListWidgetItem(text, self.list)
            item.setData(_PATH, path)
        self.list.setCurrentRow(list(rows).index(chosen) if chosen in rows else 0)
        for each in (self.replay, self.midi, self.chart):
            each.setEnabled(bool(rows))
        if not rows or self.outcome.text() == _EMPTY:
            self._say("" if rows else _EMPTY)

    def _say(self, text: str) -> None:
        self.outcome.setText(text)
        self.outcome.setVisible(bool(text))

    def _chosen(self) -> Path | None:
        item = self.list.currentItem()
        return item.data(_PATH) if item else None

    def _replay(self) -> None:
        if path := self._chosen() or self._model.recorder.path:
            self._open(path)

    def _export_chart(self) -> None:
        options = self._model.options
        key = None if self._chosen() else options.fixed_key
        self._export(".txt", partial(songs.export_chart, notation=options.notation, key=key))

    def _export(self, suffix: str, write: Callable[..., None]) -> None:
        recorder, earlier = self._model.recorder, self._chosen()
        source = earlier or recorder.path
        name = f"Jam {source.stem}" if source else "Jam"
        output = dialogs.ask_where_to_save(self, self._model.preferences, "Export the jam", name + suffix)
        if not output:
            return
        try:
            jam = earlier.read_bytes() if earlier else recorder.contents()
        except OSError as error:
            self._say(describe(error))
            return
        self._say("Exporting…")
        done = songs.beside_window(len(jam), partial(write, jam, name, output, source))
        when_done(self, done, lambda _: self._say(f"Saved {output.name}."), self._say)

    def _show_folder(self) -> None:
        if (folder := self._model.recorder.folder).is_dir():
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
        self._say(f"Recordings are kept in {folder}")


def _describe(recording: Recording) -> str:
    when = f"{recording.started:%a} {recording.started.day} {recording.started:%b %Y, %H:%M}"
    title = when if recording.path.stem.startswith(f"{recording.started:%Y-%m-%d}") else recording.path.stem
    return f"{title}\n{clock(recording.seconds, 0)}" + ("" if recording.finished else ", recovered")
