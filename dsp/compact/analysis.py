"""The first look at a segment: its spectra, and from them its envelope and its power by band."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.compact import envelope, spectra
from dsp.compact.layout import LOWEST_EXPONENT, ORDERS, SLOTS, frame_count, frame_length
from dsp.levinson import levinson_columns
from dsp.matrices import multiply

BANDS = 24
MARGIN = 320  # samples kept before and after the segment, for windows and lags that reach outside it
_NEIGHBOURHOOD = 5  # seconds either side, over which the speaker's level is taken
_FAINTEST = 2.0**-18  # the least that is taken for a speaker's level


@dataclass(frozen=True)
class Analysis:
    count: int
    exponent: int
    signal: Floats
    """Divided by 2**exponent, with MARGIN samples either side."""
    power: Floats
    """(BANDS, columns): spectral density, in units of the power of the speech around the segment."""
    flatness: Floats
    """(BANDS, columns): near one for noise, and less where a band holds a few strong harmonics."""
    loudness: float
    """That power, in the units of `signal`."""
    frequencies: Floats

    @property
    def slots(self) -> int:
        return len(self.frequencies) * SLOTS


def analyse(clip: Floats, span: range, rate: int) -> Analysis:
    frames, hop = frame_count(len(span), rate), frame_length(rate) // SLOTS
    signal = stretch(clip, span.start - MARGIN, span.start + frames * SLOTS * hop + MARGIN, np.float32)
    peak = max(signal.max(), -signal.min(), 2.0**LOWEST_EXPONENT)
    exponent = int(np.frexp(peak)[1])
    signal *= 2.0**-exponent
    window, bands, cosines = transforms(rate)
    spectrum = spectra.analyse(signal, MARGIN, hop, spectra.columns_for(frames * SLOTS), window)
    density = np.einsum("pkc,pkc->kc", spectrum, spectrum) + 1e-20
    by_slot = multiply(cosines, density)[:, : frames * SLOTS].astype(np.float64)
    by_slot /= np.sqrt(by_slot[0])  # so that the louder slot of a frame does not decide its envelope alone
    correlations = by_slot[:, ::2] + by_slot[:, 1::2]
    correlations[0] = correlations[0] * (1 + 1e-5) + 1e-14
    frequencies = envelope.to_frequencies(levinson_columns(correlations)[0].T.copy())
    loudness = _speech_power(clip, span, rate) * 4.0**-exponent
    power = multiply(bands, density)
    flatness = multiply(bands, np.sqrt(density)) ** 2 / power
    return Analysis(len(span), exponent, signal, power * (1 / loudness), flatness, loudness, frequencies)


@cache
def band_shapes(rate: int) -> Floats:
    bins = spectra.window_length(frame_length(rate) // SLOTS) // 2 + 1
    return spectra.triangular_bands(spectra.band_centres(rate, BANDS, 700), bins)


def cosine_transform(bins: int, order: int) -> Floats:
    """From a power spectrum to lags 0 to `order` of its autocorrelation."""
    cosines = np.cos(np.pi * np.outer(np.arange(order + 1), np.linspace(0, 1, bins))) / (bins - 1)
    cosines[:, [0, -1]] /= 2
    return cosines


@cache
def transforms(rate: int) -> tuple[Floats, Floats, Floats]:
    """The window, and the matrices from a power spectrum to its bands and to its autocorrelation."""
    shapes = band_shapes(rate)
    size = 2 * shapes.shape[1] - 2
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    window /= np.sqrt(np.square(window).sum())
    # A lag window widens each peak by 25 Hz, so that the fit follows formants rather than harmonics.
    widening = np.exp(-0.5 * (2 * np.pi * 25 / rate * np.arange(ORDERS[rate] + 1)) ** 2)
    cosines = cosine_transform(shapes.shape[1], ORDERS[rate]) * widening[:, None]
    return window.astype(np.float32), shapes / shapes.sum(1, keepdims=True), cosines.astype(np.float32)


def _speech_power(clip: Floats, span: range, rate: int) -> float:
    """The mean power where there is speech: pauses hardly count, and one bang does not swamp it."""
    reach, frame = _NEIGHBOURHOOD * rate, frame_length(rate)
    start, stop = max(span.start - reach, 0), min(span.stop + reach, len(clip))
    frames = stretch(clip, start, stop + (start - stop) % frame, np.float32).reshape(-1, frame)
    levels = np.sqrt(np.einsum("ij,ij->i", frames, frames).astype(np.float64) / frame) + 1e-12
    return max(float((levels**1.5).sum() / np.sqrt(levels).sum()), _FAINTEST) ** 2
