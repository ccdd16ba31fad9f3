"""One block of a rendering, with all that the inspector shows of it worked out. No Qt."""

from dataclasses import dataclass

import numpy as np

from dsp.arrays import Floats
from dsp.method import BlockDetail
from workbench.speech.rendering import Rendering

_FFT_SIZE = 384
_WIDEST_FORMANT_HZ = 400
_LOWEST_FORMANT_HZ = 150
_FORMANTS = 4


@dataclass(frozen=True)
class Block:
    number: int
    """Counted from 0, as in the report."""
    rate: float
    """Of the detail's arrays, which is not the clip's where a method resamples."""
    detail: BlockDetail
    bits: dict[str, float]
    poles: dict[str, np.ndarray]
    """Of the detail's fitted, unrepaired and used coefficients."""

    @property
    def repaired(self) -> bool:
        return len(self.detail.unrepaired) > 0

    @property
    def predicts(self) -> bool:
        return len(self.detail.used) > 0

    def milliseconds(self) -> Floats:
        return np.arange(len(self.detail.samples)) * 1000 / self.rate

    def hertz(self) -> Floats:
        return np.fft.rfftfreq(_FFT_SIZE, 1 / self.rate)

    def spectrum(self) -> Floats:
        """In dB, where white noise at full scale reads 0."""
        window = np.hanning(len(self.detail.samples) + 2)[1:-1]
        thinning = -(-len(window) // _FFT_SIZE)
        spectrum = np.fft.rfft(self.detail.samples * window, _FFT_SIZE * thinning)[::thinning]
        return _decibels(np.abs(spectrum) ** 2 / np.square(window).sum())

    def envelope(self, coefficients: Floats) -> Floats:
        """The response of 1/A(z) in dB, raised to the block's own mean level."""
        response = -_decibels(np.abs(np.fft.rfft(_polynomial(coefficients), _FFT_SIZE)) ** 2)
        # The mean of an exponential variable's logarithm lies 2.5 dB below the logarithm of its mean.
        return response + (self.spectrum() - response).mean() + 2.5

    def formants(self) -> Floats:
        """The sharpest resonances of the fitted filter, in Hz."""
        poles = self.poles["fitted"][self.poles["fitted"].imag > 0]
        hertz, width = np.angle(poles) * self.rate / (2 * np.pi), -np.log(np.abs(poles)) * self.rate / np.pi
        width[hertz < _LOWEST_FORMANT_HZ] = np.inf
        sharpest = np.argsort(width)[:_FORMANTS]
        return np.sort(hertz[sharpest[width[sharpest] < _WIDEST_FORMANT_HZ]])


def read_block(rendering: Rendering, index: int) -> Block:
    detail, bits = rendering.inspect(index)
    names = ("fitted", "unrepaired", "used")
    poles = {name: np.roots(_polynomial(getattr(detail, name))).astype(complex) for name in names}
    return Block(index, detail.rate or rendering.rate, detail, bits, poles)


def _polynomial(coefficients: Floats) -> Floats:
    return np.concatenate([[1.0], -coefficients])


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(power + 1e-20)
