"""Play, loop, what is heard, zoom, and the sound output."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QScrollBar, QWidget

from workbench.speech.model import SpeechModel
from workbench.speech.timeline import Timeline
from workbench.speech.waveforms import clock
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import IconButton, PopupButton, Slider, Switch, column, combo, give_key, label, row

_FRAME_MILLISECONDS = 33
_HEARD = {
    "original": "The clip as the codec gets it",
    "reconstruction": "What the decoder makes of the coded values",
    "residual": "The coded signal that drives the decoder's filter",
    "error": "Original minus reconstruction",
}


class Transport(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model, self._timeline, timeline = model, model.timeline, model.timeline
        self.play = IconButton("mdi6.play", "Play or pause (Space)", primary=True)
        self.play.setMinimumWidth(52)
        self.play.clicked.connect(timeline.toggle)
        self.loop = IconButton("mdi6.repeat", "Repeat the clip, or the part that you drag over (L)")
        self.loop.setCheckable(True)
        give_key(self.loop, "L")
        self.loop.clicked.connect(timeline.set_looping)
        self._time = label(role="muted", tooltip="The playhead's place, and the clip's length")
        self._time.setFixedWidth(self.fontMetrics().horizontalAdvance("000:00.0 / 000:00.0"))
        options = {
            name: (name.capitalize(), f"{tip} ({key})") for key, (name, tip) in enumerate(_HEARD.items(), 1)
        }
        self.heard = Switch("listening", options)
        self.heard.chosen.connect(model.listen)
        self.limited = label(
            "", "warning", "It plays at most 3 dB above the original. Meters and files are not affected."
        )
        self.limited.setFixedWidth(self.fontMetrics().horizontalAdvance(" Turned down "))
        zoom_out = IconButton("mdi6.magnify-minus-outline", "Zoom out (-); 0 shows the whole clip")
        zoom_out.clicked.connect(lambda: timeline.zoom(0.5))
        zoom_in = IconButton("mdi6.magnify-plus-outline", "Zoom in (+)")
        zoom_in.clicked.connect(lambda: timeline.zoom(2))

        self.volume = Slider()
        self.volume.setObjectName("volume")
        self.volume.setToolTip("Volume")
        self.volume.setRange(0, 100)
        self.volume.setValue(round(100 * model.engine.volume))
        self.volume.valueChanged.connect(self._set_volume)
        self.devices = combo("The device to play on")
        self.devices.activated.connect(self._choose_device)
        panel = column(
            label("Volume", "muted"), self.volume, label("Output", "muted"), self.devices, margin=14
        )
        self.output = PopupButton("mdi6.volume-high", "Volume and output device", "", panel)
        self.output.pressed.connect(self._find_devices)
        parts = (
            self.play,
            self.loop,
            self._time,
            None,
            self.heard,
            self.limited,
            None,
            zoom_out,
            zoom_in,
            self.output,
        )
        self.setLayout(row(*parts, spacing=6))

        self._follower = QTimer(self)
        self._follower.setInterval(_FRAME_MILLISECONDS)
        self._follower.timeout.connect(timeline.follow)
        timeline.playing_changed.connect(self._show_playing)
        for signal in (
            timeline.moved,
            timeline.loop_changed,
            timeline.playing_changed,
            model.listening_changed,
        ):
            signal.connect(self._show_state)

    def _show_playing(self) -> None:
        self.play.set_icon("mdi6.pause" if self._timeline.playing else "mdi6.play")
        (self._follower.start if self._timeline.playing else self._follower.stop)()

    def _show_state(self) -> None:
        self._time.setText(f"{clock(self._timeline.position, 1)} / {clock(self._timeline.duration, 1)}")
        self.loop.setChecked(self._timeline.looping)
        self.heard.show_value(self._model.listening if self._model.auditioned is None else None)
        limiting = self._model.engine.player.limiting and not self._model.blind
        self.limited.setText(" Turned down" if limiting else "")

    def _set_volume(self, percent: int) -> None:
        self._model.engine.volume = percent / 100
        self._model.preferences.set("sound.volume", percent / 100)

    def _find_devices(self) -> None:
        self._list_devices()
        when_done(self, in_thread(self._model.engine.rescan), lambda _: self._list_devices(), lambda _: None)

    def _list_devices(self) -> None:
        self.devices.clear()
        self.devices.addItems(["The system's default", *self._model.engine.devices()])
        self.devices.setCurrentText(self._model.engine.device or "")

    def _choose_device(self, index: int) -> None:
        device = self.devices.currentText() if index else ""
        self._model.preferences.set("sound.device", device)
        self._model.engine.select(device or None)


class ViewScroller(QScrollBar):
    """Shows, and moves, the part of the clip that is in view. It counts in milliseconds."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._timeline = timeline
        self.setToolTip("Scroll along the clip")
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.hide()
        self.actionTriggered.connect(self._scroll)
        timeline.view_changed.connect(self._follow)
        timeline.loop_changed.connect(self._follow)

    def _scroll(self) -> None:
        start, stop = self._timeline.view
        self._timeline.show(self.sliderPosition() / 1000, stop - start)

    def _follow(self) -> None:
        start, stop = self._timeline.view
        self.setRange(0, round(1000 * (self._timeline.duration - (stop - start))))
        self.setPageStep(round(1000 * (stop - start)))
        self.setValue(round(1000 * start))
        self.setVisible(self.maximum() > 0)
