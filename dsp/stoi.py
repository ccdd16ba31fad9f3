"""STOI, for scoring many reconstructions of one original.

Taal, Hendriks, Heusdens and Jensen, "An Algorithm for Intelligibility Prediction of Time-Frequency Weighted
Noisy Speech", 2011. It agrees with pystoi, but does the work that depends on the original only once.
"""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dsp.kernel import kernel

_RATE = 10_000
_HOP = 128  # half a frame
_FFT_SIZE = 512
_SPAN = 30  # frames in each correlation: 384 ms
_SPEECH_RANGE = 10 ** (-40 / 10)
_CEILING = 1 + 10 ** (15 / 20)  # limits the signal-to-distortion ratio to -15 dB
_ROWS_AT_ONCE = 256
_WINDOW = np.hanning(2 * _HOP + 2)[1:-1].astype(np.float32)
# Fifteen third-octave bands, centred from 150 Hz up, as FFT bins.
_BAND_EDGES = np.rint(150 * 2 ** ((np.arange(16) - 0.5) / 3) * _FFT_SIZE / _RATE).astype(int)


class Stoi:
    """An original, analysed once."""

    def __init__(self, reference: np.ndarray, rate: int) -> None:
        self._rate = rate
        halves = self._half_frames(reference)
        rising, falling = (np.einsum("ij,ij,j->i", halves, halves, w**2) for w in np.split(_WINDOW, 2))
        energies = rising[:-1] + falling[1:]
        self._speech = np.flatnonzero(energies > _SPEECH_RANGE * energies.max(initial=0))
        self._envelopes = self._band_envelopes(halves) if len(self._speech) > _SPAN else None

    def score(self, other: np.ndarray) -> float:
        """NaN if the original has less than 0.4 s of sound."""
        if self._envelopes is None:
            return math.nan
        return _mean_correlation(self._envelopes, self._band_envelopes(self._half_frames(other)))

    def _half_frames(self, samples: np.ndarray) -> np.ndarray:
        resampled = _at_analysis_rate(np.asarray(samples, np.float32), self._rate)
        return resampled[: max(len(resampled) - 1, 0) // _HOP * _HOP].reshape(-1, _HOP)

    def _band_envelopes(self, halves: np.ndarray) -> np.ndarray:
        """Magnitudes of shape (frames, bands), after the original's pauses have been spliced out."""
        spliced = halves[self._speech] * _WINDOW[:_HOP]
        spliced[1:] += halves[self._speech[:-1] + 1] * _WINDOW[_HOP:]
        frames = sliding_window_view(spliced.ravel(), 2 * _HOP)[::_HOP]
        powers = np.empty((len(frames), len(_BAND_EDGES) - 1))
        for start in range(0, len(frames), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            spectra = np.fft.rfft(frames[rows] * _WINDOW, _FFT_SIZE)[:, : _BAND_EDGES[-1]]
            powers[rows] = np.add.reduceat(spectra.real**2 + spectra.imag**2, _BAND_EDGES[:-1], axis=1)
        return np.sqrt(powers)


def _at_analysis_rate(samples: np.ndarray, rate: int) -> np.ndarray:
    if rate == _RATE:
        return samples
    matrix, step, lead = _resampling_matrix(rate)
    windows = sliding_window_view(np.pad(samples, (lead, len(matrix))), len(matrix))[::step]
    result = np.empty((len(windows), matrix.shape[1]), np.float32)
    for start in range(0, len(windows), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        np.matmul(np.ascontiguousarray(windows[rows]), matrix, out=result[rows])
    return result.ravel()[: -(-len(samples) * _RATE // rate)]


@cache
def _resampling_matrix(rate: int) -> tuple[np.ndarray, int, int]:
    """The published score's resampler, a 60 dB Kaiser filter, as a matrix from inputs to a run of outputs.

    Also returns how far the inputs advance for each run, and how many of them precede its first output.
    Another filter would move the score, because at 8 kHz the top band straddles its edge.
    """
    common = math.gcd(_RATE, rate)
    up, down = _RATE // common, rate // common
    zero_spacing = max(up, down)
    half = math.ceil((60 - 8) * 20 * zero_spacing / 28.714)
    taps = np.kaiser(2 * half + 1, 0.1102 * (60 - 8.7)) * np.sinc(np.arange(-half, half + 1) / zero_spacing)
    taps = np.append(taps * up / taps.sum(), 0).astype(np.float32)

    periods = -(-64 // up)
    lead = half // up
    inputs = np.arange(-lead, periods * down + lead + 1, dtype=np.int32)
    offsets = np.arange(periods * up, dtype=np.int32) * down - inputs[:, None] * up
    return taps[np.where(np.abs(offsets) <= half, offsets + half, -1)], periods * down, lead


@kernel
def _mean_correlation(clean: np.ndarray, degraded: np.ndarray) -> float:
    """Equations 3 to 6: scale, clip and correlate each band over every span of frames."""
    frames, bands = clean.shape
    total = 0.0
    for start in range(frames - _SPAN + 1):
        for band in range(bands):
            x_sum = xx = yy = 0.0
            for frame in range(start, start + _SPAN):
                x_sum += clean[frame, band]
                xx += clean[frame, band] ** 2
                yy += degraded[frame, band] ** 2
            if yy == 0:
                continue
            scale = math.sqrt(xx / yy)
            y_sum = yy = xy = 0.0
            for frame in range(start, start + _SPAN):
                y = min(scale * degraded[frame, band], _CEILING * clean[frame, band])
                y_sum += y
                yy += y * y
                xy += y * clean[frame, band]
            spread = (xx - x_sum**2 / _SPAN) * (yy - y_sum**2 / _SPAN)
            if spread > 0:
                total += max(-1.0, min(1.0, (xy - x_sum * y_sum / _SPAN) / math.sqrt(spread)))
    return total / ((frames - _SPAN + 1) * bands)
