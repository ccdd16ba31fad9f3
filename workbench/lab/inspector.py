"""The pane that shows the inside of the block under the playhead."""

from functools import partial

import numpy as np
from PyQt5.QtWidgets import QAbstractSpinBox, QSpinBox, QWidget

from workbench.lab import block_charts
from workbench.lab.block import Block, read_block
from workbench.lab.refresher import Refresher
from workbench.speech.model import SpeechModel
from workbench.speech.rendering import Rendering
from workbench.ui.widgets import IconButton, column, give_key, label, row
from workbench.worker import Job

_REFRESH_MILLISECONDS = 70


class Inspector(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model = model
        self.block: Block | None = None
        self._seconds = model.timeline.position
        self._planned: tuple[Rendering, int] | None = None
        self._refresher = Refresher(self, self._plan, _REFRESH_MILLISECONDS)

        self.number = QSpinBox()
        self.number.setPrefix("Block ")
        self.number.setButtonSymbols(QAbstractSpinBox.NoButtons)
        self.number.setStyleSheet(
            "QSpinBox { font-size: 12pt; font-weight: 600; border: none; background: transparent; }"
        )
        self.number.setKeyboardTracking(False)
        self.number.setToolTip("The block under the playhead; type a number to go to another")
        self.number.valueChanged.connect(self.go_to)
        self.number.editingFinished.connect(self.number.clearFocus)  # gives the keys back to the tab
        self.earlier = _stepper("mdi6.chevron-left", "The block before", ",")
        self.later = _stepper("mdi6.chevron-right", "The next block", ".")
        self.earlier_repair = _stepper("mdi6.chevron-double-left", "The repaired block before", "<")
        self.later_repair = _stepper("mdi6.chevron-double-right", "The next repaired block", ">")
        for button, direction in ((self.earlier, -1), (self.later, 1)):
            button.clicked.connect(partial(self._step, direction))
        for button, direction in ((self.earlier_repair, -1), (self.later_repair, 1)):
            button.clicked.connect(partial(self._step_to_repair, direction))
        self.hold = _stepper("mdi6.lock-outline", "Stay on this block while the sound plays on", "/", False)
        self.hold.setCheckable(True)
        self.hold.toggled.connect(self._follow)
        self.repairs = label(
            role="muted", tooltip="Blocks whose filter was unstable, and had its poles shrunk"
        )

        self.charts = samples, quantizer, spectrum, coefficients, poles, bits = (
            block_charts.SamplesChart(),
            block_charts.QuantizerChart(),
            block_charts.SpectrumChart(),
            block_charts.CoefficientsChart(),
            block_charts.PolesChart(),
            block_charts.BitsChart(),
        )
        side = QWidget()
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 27))
        place = row(self.number, self.hold, self.earlier, self.later, spacing=0)
        place.setStretch(0, 1)
        repairs = row(self.repairs, None, self.earlier_repair, self.later_repair, spacing=0)
        side.setLayout(column(place, repairs, bits, spacing=2))
        layout = row(
            side, column(samples, quantizer, spacing=4), column(spectrum, coefficients, spacing=4), poles
        )
        layout.setSpacing(16)
        for index, share in ((1, 8), (2, 6), (3, 5)):
            layout.setStretch(index, share)
        self.setLayout(layout)

        model.timeline.moved.connect(self._follow)
        model.clip_changed.connect(self._forget)
        for signal in (model.rendering_changed, model.measures_changed):
            signal.connect(self._refresher.request)

    def go_to(self, index: int) -> None:
        if rendering := self._model.rendering:
            first = min(max(index, 0), rendering.blocks - 1) * rendering.block_length
            seconds = (first + min(first + rendering.block_length, rendering.length)) / 2 / rendering.rate
            if not self.hold.isChecked():
                self._model.timeline.pause()
                self._model.timeline.seek(seconds)
            self._seconds = seconds
            self._refresher.request()

    def _index(self) -> int:
        if (rendering := self._model.rendering) is None:
            return 0
        return min(int(self._seconds * rendering.rate) // rendering.block_length, rendering.blocks - 1)

    def _step(self, direction: int) -> None:
        self.go_to(self._index() + direction)

    def _step_to_repair(self, direction: int) -> None:
        """Past the last one comes the first."""
        if self._model.measures and len(repaired := self._model.measures.repaired):
            place = np.searchsorted(repaired, self._index() + (direction > 0)) - (direction < 0)
            self.go_to(int(repaired[place % len(repaired)]))

    def _follow(self) -> None:
        if not self.hold.isChecked():
            self._seconds = self._model.timeline.position
            self._refresher.request()

    def _forget(self) -> None:
        self.hold.setChecked(False)
        self._follow()

    def _plan(self) -> Job | None:
        rendering, index = self._model.rendering, self._index()
        self._show_repairs()
        if rendering is None or self._planned == (rendering, index):
            return None
        self._planned = rendering, index
        return lambda _: self._model.post(partial(self._show, read_block(rendering, index), rendering.blocks))

    def _show(self, block: Block, count: int) -> None:
        self.block = block
        self.number.blockSignals(True)
        if self.number.maximum() != count - 1:
            self.number.setMaximum(count - 1)
        if not (self.number.hasFocus() and self._model.timeline.playing):  # not over what is being typed
            self.number.setValue(block.number)
        self.number.blockSignals(False)
        for chart in self.charts:
            chart.show_block(block)

    def _show_repairs(self) -> None:
        repaired = self._model.measures.repaired if self._model.measures else np.zeros(0, int)
        text = f"{len(repaired) or 'None'} repaired"
        if len(places := np.flatnonzero(repaired == self._index())):
            text = f"Repair {places[0] + 1} of {len(repaired)}"
        self.repairs.setText(text)
        for button in (self.earlier_repair, self.later_repair):
            button.setEnabled(len(repaired) > 0)


def _stepper(icon: str, tooltip: str, key: str, repeats: bool = True) -> IconButton:
    button = IconButton(icon, f"{tooltip} ( {key} )")
    give_key(button, key, repeats)
    button.setStyleSheet("QToolButton { padding: 2px; }")
    return button
