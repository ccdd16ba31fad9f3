"""The vocoder's time grid, and measurements through windows that follow the pitch.

Frame f is centred on sample f × HOP. Signals carry MARGIN extra samples at each end for the windows.
"""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel

RATE = 8000
HOP = 80
MARGIN = 3 * HOP
NOISE_REACH = 80  # half the window of an unvoiced frame


def frame_count(length: int) -> int:
    """Frames that span `length` samples, with one on each edge."""
    return -(-length // HOP) + 1


def reaches(periods: Floats, cycles: float, least: int) -> Integers:
    """Half a window of `cycles` pitch periods, which reads the same wherever the pulses fall."""
    voiced = np.clip(periods * (cycles / 2), least, MARGIN - 1)
    return np.where(periods > 0, voiced, NOISE_REACH).astype(np.int64)


def powers(signal: Floats, periods: Floats) -> Floats:
    """The mean square around each frame."""
    out = np.empty(len(periods), np.float32)
    _measure_powers(signal, reaches(periods, 2, 40), WINDOWS, out)
    return out


def _hann_windows() -> Floats:
    """Row r starts with the Hann window of 2r + 1 samples."""
    reach = np.arange(MARGIN, dtype=np.float32)[:, None]
    offset = np.arange(2 * MARGIN, dtype=np.float32) - reach
    return 0.5 + 0.5 * np.cos(np.pi * offset / (reach + 1))


WINDOWS = _hann_windows()


@kernel(fastmath=True)
def _measure_powers(signal: Floats, reach: Integers, windows: Floats, out: Floats) -> None:
    for frame in range(len(out)):
        window = windows[reach[frame]]
        part = signal[MARGIN + frame * HOP - reach[frame] :]
        total = np.float32(0)
        for n in range(2 * reach[frame] + 1):
            total += window[n] * part[n] * part[n]
        out[frame] = total / (reach[frame] + 1)


def cosine_basis(size: int) -> Floats:
    """The orthonormal DCT-II, one cosine per row."""
    basis = np.cos(np.outer(np.arange(size), np.arange(size) + 0.5) * np.pi / size)
    return (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)
