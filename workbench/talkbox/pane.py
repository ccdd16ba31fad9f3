"""The talk box's pane. While it is open, notes play the talk box, whatever sound the Jam tab has."""

from concurrent.futures import Future
from pathlib import Path

from mido import Message
from PyQt5.QtCore import QTimer
from PyQt5.QtGui import QHideEvent, QShowEvent
from PyQt5.QtWidgets import QComboBox, QSizePolicy, QWidget

from workbench.audio.devices import device_names
from workbench.jam.computer_keys import ComputerKeys
from workbench.jam.inputs import COMPUTER
from workbench.jam.model import JamModel
from workbench.jam.views.keyboard import KeyboardView
from workbench.speech.waveforms import clock
from workbench.talkbox import FORMANTS
from workbench.talkbox.model import TalkBoxModel
from workbench.talkbox.views import FilterChart, SpeechStrip
from workbench.ui.dialogs import ask_where_to_save
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import IconButton, SettingSlider, column, combo, give_key, label, plain_tooltip, row

_FRAME_MILLISECONDS = 40
_HINT = "Play a MIDI keyboard, click the keys, or type A to K."
_HEADPHONES = "Wear headphones: with speakers, the microphone can howl."


class TalkBoxPane(QWidget):
    def __init__(self, model: TalkBoxModel, jam: JamModel) -> None:
        super().__init__()
        self.model, self._jam = model, jam
        self._jam_sound = jam.instrument.sound
        self._charted: object = None
        self.sources = combo("What gives the notes their words: the clip or its loop, or a microphone")
        self.sources.addItems(["The clip", "The microphone"])
        self.sources.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.sources.setMinimumContentsLength(12)
        self.sources.activated.connect(self._choose_source)
        self.freeze = IconButton("mdi6.snowflake", "Stay on this moment, to play one vowel (V)", "Freeze")
        self.freeze.setCheckable(True)
        give_key(self.freeze, "V")
        self.freeze.clicked.connect(lambda frozen: setattr(model.instrument, "frozen", frozen))
        self.formants = SettingSlider(FORMANTS)
        self.formants.show_value(model.instrument.formant_shift)
        self.formants.moved.connect(model.shift_formants)
        self.formants.setFixedWidth(300)
        self.record = IconButton("mdi6.record", "Record what you play; it is saved when you stop", "Record")
        self.record.clicked.connect(self._toggle_take)
        self.save = IconButton("mdi6.content-save-outline", "Save the last take as a WAV file of your naming")
        self.save.clicked.connect(self._ask_and_save)
        self.note = label(role="muted")
        self.note.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.strip, self.chart, self.keyboard = SpeechStrip(model), FilterChart(model), KeyboardView()
        self.keyboard.setToolTip("Click to play. Z and X move the typed notes by an octave.")
        self.keyboard.setMinimumHeight(36)
        self.keyboard.setMaximumHeight(80)
        self.keyboard.played.connect(self._play)
        self._keys = ComputerKeys(self, self._play, self.isVisible)

        bar = row(self.sources, self.freeze, self.formants, self.note, self.record, self.save, spacing=10)
        bar.setStretchFactor(self.note, 1)
        views = row(self.strip, self.chart, spacing=20)
        views.setStretch(0, 3)
        views.setStretch(1, 2)
        layout = column(bar, views, self.keyboard)
        layout.setStretch(1, 5)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._follow)
        model.changed.connect(self._show)
        when_done(self, in_thread(lambda: device_names("input")), self.sources.addItems, lambda _: None)
        self._show()

    def showEvent(self, event: QShowEvent | None) -> None:
        if event and not event.spontaneous():
            self._jam_sound, self._jam.instrument.sound = self._jam.instrument.sound, "talkbox"
            if window := self.window():
                window.installEventFilter(self._keys)
        self._timer.start(_FRAME_MILLISECONDS)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._timer.stop()
        self._keys.release()
        if event and not event.spontaneous():
            self._jam.instrument.sound = self._jam_sound

    def _play(self, note: int, velocity: int) -> None:
        self._jam.inputs.receive(COMPUTER, Message("note_on", note=note, velocity=velocity))

    def _choose_source(self, index: int) -> None:
        self.model.instrument.frozen = False
        self.model.use_microphone(index > 0, self.sources.currentText() if index > 1 else None)

    def _toggle_take(self) -> None:
        if self.model.take and self.model.recording:
            self.model.take.stop()
        else:
            self._report(self.model.start_take().kept)

    def _ask_and_save(self) -> None:
        take, preferences = self.model.take, self.model.speech.preferences
        if take and (path := ask_where_to_save(self, preferences, "Save the take", f"{take.name}.wav")):
            self._report(take.save_as(path))

    def _report(self, saving: Future[Path]) -> None:
        say = self.model.speech.message.emit
        when_done(self, saving, lambda path: say(f"The take is saved as {path}"), say)

    def _follow(self) -> None:
        model, instrument, take = self.model, self.model.instrument, self.model.take
        self.strip.follow()
        self.keyboard.present(self._jam.scene, self._jam.options)
        self.freeze.setChecked(instrument.frozen)
        charted = instrument.shape.tobytes(), instrument.pitches.tobytes(), instrument.formant_shift
        if charted != self._charted:
            self._charted = charted
            self.chart.update()
        text = f"Stop {clock(take.seconds, 0)}" if take and model.recording else "Record"
        if text != self.record.text():
            self.record.setText(text)
            self.record.set_icon("mdi6.stop" if model.recording else "mdi6.record")
        self.save.setEnabled(take is not None and take.samples is not None)

    def _show(self) -> None:
        model = self.model
        if not model.microphone_wanted:
            self.sources.setCurrentIndex(0)
        self.strip.setEnabled(not model.microphone_wanted)
        self.strip.update()
        warning = model.problem or (_HEADPHONES if model.microphone_wanted else "")
        self.note.setText(warning or ("Analysing the clip…" if model.loading else _HINT))
        self.note.setToolTip(plain_tooltip(self.note.text()))
        self.note.setProperty("role", "warning" if warning else "muted")
        if style := self.note.style():
            style.polish(self.note)
