"""Recording from the microphone. A take becomes the open clip, and is never dropped without asking."""

import math
from concurrent.futures import Future

from PyQt5.QtCore import QEventLoop, QRectF, QTimer
from PyQt5.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PyQt5.QtWidgets import QMessageBox, QSizePolicy, QWidget

from workbench.audio.devices import device_names
from workbench.audio.microphone import Microphone
from workbench.errors import USER_ERRORS, describe
from workbench.files.clip import Clip
from workbench.lab.recorder import Recorder
from workbench.speech.model import SpeechModel
from workbench.speech.waveforms import clock
from workbench.ui import theme
from workbench.ui.dialogs import ask_where_to_save
from workbench.ui.threads import OnUiThread, in_thread, when_done
from workbench.ui.widgets import IconButton, column, combo, give_key, label, row

_METER_DB = 60
_TOO_LOUD = 0.98
_POLL_MILLISECONDS = 40


class LevelMeter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.level = 0.0
        self.setFixedHeight(12)
        self.setToolTip(
            f"The microphone's peak level, from −{_METER_DB} dB to full scale; aim for the amber part"
        )

    def show_level(self, level: float) -> None:
        self.level = level
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors, lamps = theme.colors(), 30
        lit, pitch = lamps * (1 + 20 * math.log10(self.level + 1e-9) / _METER_DB), (self.width() + 2) / lamps
        with QPainter(self) as painter:
            for lamp in range(lamps):
                color = (
                    colors.error
                    if lamp == lamps - 1
                    else colors.warning
                    if lamp >= lamps - 6
                    else colors.accent
                )
                box = QRectF(lamp * pitch, 0, pitch - 2, self.height())
                painter.fillRect(box, QColor(color if lamp < lit else colors.raised))


class RecordPanel(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model, self.recorder = model, Recorder()
        self._given_up: Clip | None = None
        self._clipped = False
        self.devices = combo("The microphone to record from")
        self.devices.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.devices.addItem("The default microphone")
        self.devices.activated.connect(self._choose_device)
        self.meter, self._time, self.note = LevelMeter(), label(role="figure"), label(role="muted")
        self.note.setWordWrap(True)
        self.record = IconButton("mdi6.microphone", "Start or stop recording (R)", "Record", primary=True)
        give_key(self.record, "R")
        self.record.clicked.connect(self._toggle)
        self.save = IconButton(
            "mdi6.content-save-outline", "Save the recording itself as a WAV file", "Save…"
        )
        self.save.clicked.connect(self.ask_and_save)
        buttons = row(self.record, self.save, None, spacing=4)
        self.setLayout(column(self.devices, self._time, self.meter, buttons, self.note, None, spacing=12))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        model.clip_changed.connect(self._drop_if_replaced)
        self._show()

    def may_discard(self) -> bool:
        """Asks, if a recording would be lost. It is only let go once something has really taken its place."""
        self._stop()
        if not self.recorder.unsaved:
            return True
        answer = QMessageBox.question(
            self,
            "Unsaved recording",
            "Your recording has not been saved. Save it first?",
            QMessageBox.Save | QMessageBox.Discard | QMessageBox.Cancel,
            QMessageBox.Save,
        )
        if answer == QMessageBox.Discard:
            self._given_up = self.recorder.take
            return True
        if answer == QMessageBox.Save:
            self.ask_and_save()
        return not self.recorder.unsaved

    def ask_and_save(self) -> None:
        if path := ask_where_to_save(self, self._model.preferences, "Save the recording", "recording.wav"):
            try:
                _wait_for(self, in_thread(lambda: self.recorder.save(path)))
            except USER_ERRORS as error:
                self._model.message.emit(describe(error))
            self._show()

    def showEvent(self, event: QShowEvent | None) -> None:
        when_done(self, in_thread(lambda: device_names("input")), self._list_devices, self.note.setText)

    def hideEvent(self, event: QHideEvent | None) -> None:
        """The microphone is never on without a sign of it."""
        if event is not None and not event.spontaneous():
            self._stop()

    def _list_devices(self, names: list[str]) -> None:
        first = self.devices.itemText(0)
        self.devices.clear()
        self.devices.addItems([first, *names])
        self.devices.setCurrentText(self._model.preferences.get("listening.microphone", ""))

    def _device(self) -> str:
        return self.devices.currentText() if self.devices.currentIndex() > 0 else ""

    def _choose_device(self) -> None:
        self._model.preferences.set("listening.microphone", self._device())

    def _toggle(self) -> None:
        if self.recorder.microphone:
            self._stop()
        elif self.may_discard():
            microphone = Microphone(self._device() or None)
            self._model.timeline.pause()
            self.record.setEnabled(False)
            when_done(self, in_thread(microphone.start), lambda _: self._begin(microphone), self._fail)

    def _begin(self, microphone: Microphone) -> None:
        self.recorder.start(microphone)
        self._clipped = False
        self._timer.start(_POLL_MILLISECONDS)
        self._show()
        if not self.isVisible():
            self._stop()

    def _fail(self, cause: str) -> None:
        self._show()
        self._model.message.emit(cause)

    def _poll(self) -> None:
        assert self.recorder.microphone is not None
        self._clipped |= self.recorder.microphone.level >= _TOO_LOUD
        if cause := self.recorder.poll():
            self._stop(cause)
        self._show()

    def _stop(self, cause: str = "") -> None:
        if self.recorder.microphone:
            self._timer.stop()
            if take := self.recorder.stop(cause):
                self._model.open(take)
            elif cause:
                self._model.message.emit(cause)
            self._show()

    def _drop_if_replaced(self) -> None:
        take, source = self.recorder.take, self._model.source
        if source and source.origin is not take and (self.recorder.saved or take is self._given_up):
            self.recorder.take = self._given_up = None
            self._show()

    def _show(self) -> None:
        recorder, microphone = self.recorder, self.recorder.microphone
        text, icon = ("Stop", "mdi6.stop") if microphone else ("Record", "mdi6.microphone")
        if self.record.text() != text:
            self.record.setText(text)
            self.record.set_icon(icon)
        self.record.setEnabled(True)
        self.save.setEnabled(recorder.take is not None and not microphone)
        self.devices.setEnabled(not microphone)
        self.meter.show_level(microphone.level if microphone else 0)
        self._time.setText(clock(recorder.seconds, 1))
        if microphone:
            note = "Too loud: move back, or turn the microphone down." if self._clipped else "Recording…"
        elif recorder.take:
            note = "Saved." if recorder.saved else "Not saved yet."
        else:
            note = "What you record becomes the clip."
        self.note.setText(note)


def _wait_for(parent: QWidget, saving: "Future[None]") -> None:
    """Keeps the window painted, but deaf to the user, until the file is written."""
    loop = QEventLoop(parent)
    quit_loop = OnUiThread(loop, loop.quit)
    saving.add_done_callback(lambda _: quit_loop())
    loop.exec(QEventLoop.ProcessEventsFlags(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents))
    loop.deleteLater()
    saving.result()
