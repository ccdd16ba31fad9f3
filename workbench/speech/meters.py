"""What the settings cost and what they do to the clip, in figures."""

import math

from PyQt5.QtWidgets import QGridLayout, QWidget

from workbench.speech.model import SpeechModel
from workbench.ui.widgets import column, label

_METERS = {
    "kbps": ("kbit/s", "The saved file's size over its duration, with everything in it counted"),
    "ratio": ("Compression", "Against 16-bit samples at the same sample rate"),
    "repaired": (
        "Repaired blocks",
        "Blocks whose filter was unstable and had its poles shrunk: the amber marks",
    ),
    "snr": ("SNR", "Signal-to-noise ratio of the whole clip"),
    "segmental": (
        "Segmental SNR",
        "The mean SNR of 20 ms frames, in which quiet sounds count as much as loud",
    ),
    "mse": ("MSE", "Mean squared error, with full scale 1.0"),
}


class Meters(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model = model
        self.figures = {name: label("–", "figure", tooltip) for name, (_, tooltip) in _METERS.items()}
        self._captions = {name: label(text, "muted", tooltip) for name, (text, tooltip) in _METERS.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        for place, name in enumerate(_METERS):
            self.figures[name].setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 15))
            grid.addLayout(column(self.figures[name], self._captions[name], spacing=0), *divmod(place, 3))
        model.measures_changed.connect(self._show)

    def _show(self) -> None:
        texts = dict.fromkeys(_METERS, "–")
        if measures := self._model.measures:
            texts = {
                "kbps": f"{measures.kbps:.{2 if measures.kbps < 10 else 1}f}",
                "ratio": f"{measures.ratio:.{1 if measures.ratio < 100 else 0}f} : 1",
                "repaired": f"{len(measures.repaired)}",
                "snr": _decibels(measures.sums.snr_db),
                "segmental": _decibels(measures.sums.segmental_snr_db),
                "mse": f"{measures.sums.mse:.1e}",
            }
        for name, figure in self.figures.items():
            figure.setText(texts[name])
            figure.setEnabled(not self._model.pending)
        self._captions["kbps"].setText("kbit/s (pending)" if self._model.pending else "kbit/s")


def _decibels(value: float) -> str:
    return "–" if math.isnan(value) else "exact" if math.isinf(value) else f"{value:.1f} dB"
