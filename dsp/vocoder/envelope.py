"""The filter and its gain, to and from the form in which they are sent.

That form is the filter's power spectrum, on an ear-like frequency scale and raised to the power 1/8, as a
cosine series: its *shape*. Equal errors in a shape are about equally audible, which is not so for predictor
coefficients, and any shape at all gives back a stable filter.
"""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel
from dsp.levinson import levinson_columns
from dsp.matrices import multiply
from dsp.vocoder.frames import HOP, MARGIN, WINDOWS, cosine_basis, powers, reaches

ORDER = 24
TERMS = 32
POINTS = 64
WARP = 0.35  # the all-pass coefficient that comes close to the mel scale at 8 kHz
SMOOTHING = 0.2  # of the pitch: keeps the poles off single harmonics
NOISE_PERIOD = 40.0  # unvoiced frames are smoothed as if they had this period
FLOOR = 0.2  # of a shape's mean: 56 dB down
SHARPENING = 0.15  # deepens the valleys between formants, as a post-filter would


def _unwarp(points: Floats) -> Floats:
    angle = points * np.pi / POINTS
    return angle - 2 * np.arctan(WARP * np.sin(angle) / (1 + WARP * np.cos(angle)))


_PHASES = np.outer(_unwarp(np.arange(POINTS) + 0.5), np.arange(ORDER + 1))
_WIDTHS = np.diff(_unwarp(np.arange(POINTS + 1.0))) / np.pi
_COSINES, _SINES = np.cos(_PHASES).astype(np.float32), np.sin(_PHASES).astype(np.float32)
_TO_CORRELATION = np.ascontiguousarray(_COSINES.T * _WIDTHS, np.float32)
_TO_SHAPE = cosine_basis(POINTS)[:TERMS]
_FROM_SHAPE = np.ascontiguousarray(_TO_SHAPE.T)


def fit(signal: Floats, periods: Floats) -> Floats:
    """Each frame's A(z) as a column, by the autocorrelation method."""
    correlation = np.empty((ORDER + 1, len(periods)), np.float32)
    _correlate(signal, reaches(periods, 3, 60), WINDOWS, np.empty(2 * MARGIN + 64, np.float32), correlation)
    width = (2 * np.pi * SMOOTHING / np.where(periods > 0, periods, NOISE_PERIOD)).astype(np.float32)
    correlation *= np.exp(-0.5 * np.square(np.arange(ORDER + 1, dtype=np.float32)[:, None] * width))
    return _solve(correlation, 1e-4)[0]


def measure(signal: Floats, periods: Floats) -> Floats:
    """Each frame's shape, (TERMS, frames)."""
    polynomials = fit(signal, periods)
    spectrum = 1 / (np.square(multiply(_COSINES, polynomials)) + np.square(multiply(_SINES, polynomials)))
    spectrum *= powers(signal, periods) / multiply(_TO_CORRELATION[:1], spectrum)
    for _ in range(3):
        np.sqrt(spectrum, out=spectrum)
    return multiply(_TO_SHAPE, spectrum)


def filters(shapes: Floats) -> tuple[Floats, Floats, Floats]:
    """Each frame's A(z) as a column, the power that it should give out, and the power that drives it."""
    lifter = (1 + SHARPENING * np.clip((np.arange(TERMS) - 1) / 4, 0, 1)).astype(np.float32)
    spectrum = multiply(_FROM_SHAPE * lifter, shapes)
    # Past these bounds lie only inaudible frames and forged files, and float32 would not hold the result.
    np.clip(spectrum, np.clip(FLOOR * shapes[0] / POINTS**0.5, 1e-3, 1), 4, out=spectrum)
    for _ in range(3):
        np.square(spectrum, out=spectrum)
    correlation = multiply(_TO_CORRELATION, spectrum)
    polynomials, missed = _solve(correlation, 1e-5)
    return polynomials, correlation[0], correlation[0] * missed


def _solve(correlation: Floats, white_noise: float) -> tuple[Floats, Floats]:
    """The predictors for these autocorrelations, and the share of the power that each fails to predict."""
    normalised = correlation / (correlation[0].astype(np.float64) * (1 + white_noise) + 1e-30)
    normalised[0] = 1
    polynomials, missed = levinson_columns(normalised)
    return polynomials.astype(np.float32), missed.astype(np.float32)


@kernel(fastmath=True)
def _correlate(signal: Floats, reach: Integers, windows: Floats, windowed: Floats, out: Floats) -> None:
    for frame in range(len(reach)):
        window, length = windows[reach[frame]], 2 * reach[frame] + 1
        part = signal[MARGIN + frame * HOP - reach[frame] :]
        for n in range(length):
            windowed[n] = window[n] * part[n]
        for n in range(length, length + 64):
            windowed[n] = 0
        for lag in range(ORDER + 1):
            total = np.float32(0)
            for n in range(np.uint64((length + 31) // 32 * 32)):  # whole vectors: the rest is zeros
                total += windowed[n] * windowed[n + np.uint64(lag)]
            out[lag, frame] = total
