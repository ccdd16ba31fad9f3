"""Play, pause and position of the file being replayed."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QSlider, QWidget

from workbench.jam.inputs import Inputs
from workbench.speech.waveforms import clock
from workbench.ui.widgets import IconButton, label, row

_TICK_MS = 250
_STEPS_A_SECOND = 4


class Transport(QWidget):
    """Hidden while there is nothing to replay."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__()
        self._inputs = inputs
        self.play = IconButton("mdi6.pause", "Play or pause (Space)")
        self.eject = IconButton("mdi6.close", "Stop, and put this file away")
        self.name, self._time = label(), label(role="muted")
        self.name.setMaximumWidth(320)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setObjectName("replay-position")
        self.slider.setToolTip("Position in the file")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setSingleStep(2 * _STEPS_A_SECOND)
        self.slider.setPageStep(10 * _STEPS_A_SECOND)
        self.slider.setTracking(False)
        self.setLayout(row(self.play, self.name, self.slider, self._time, self.eject, spacing=10))
        self._timer = QTimer(self, interval=_TICK_MS, timeout=self._tick)  # type: ignore[call-arg]
        self.play.clicked.connect(self.toggle)
        self.eject.clicked.connect(lambda: inputs.stop_replay())
        self.slider.valueChanged.connect(self._seek)

    def toggle(self) -> None:
        if replay := self._inputs.replay:
            (replay.pause if replay.playing else replay.play)()

    def refresh(self) -> None:
        replay = self._inputs.replay
        self.setVisible(replay is not None)
        (self._timer.start if replay and replay.playing else self._timer.stop)()
        if replay:
            self.name.setText(replay.name)
            self.play.set_icon("mdi6.pause" if replay.playing else "mdi6.play")
            self._tick()

    def _tick(self) -> None:
        if (replay := self._inputs.replay) and not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setMaximum(int(replay.length * _STEPS_A_SECOND))
            self.slider.setValue(int(replay.position * _STEPS_A_SECOND))
            self.slider.blockSignals(False)
            self._time.setText(f"{clock(replay.position, 0)} / {clock(replay.length, 0)}")

    def _seek(self, step: int) -> None:
        if replay := self._inputs.replay:
            replay.seek(step / _STEPS_A_SECOND)
            self._tick()
