"""Spectrograms of whatever is in view, reduced to what a screen can show. No Qt."""

from collections.abc import Iterator

import numpy as np

from dsp.arrays import Floats
from dsp.method import SEGMENT_SAMPLES
from workbench.audio.programme import Track, read_padded

WINDOW_SECONDS = 0.025
BANDS = 128
_MOST_FRAMES_PER_COLUMN = 4


def columns_of(
    original: Track, reconstruction: Track, view: tuple[float, float], columns: int
) -> Iterator[tuple[slice, Floats]]:
    """Yield runs of columns and their levels, shaped (3, BANDS, columns): original, reconstruction, error.

    Levels are in dB, where a sine at full scale reads 0. Bands rise from 0 Hz to half the sample rate.
    """
    rate = original.rate
    window = np.hanning(round(WINDOW_SECONDS * rate) + 2)[1:-1].astype(np.float32)
    window *= 2 / window.sum()
    bins_per_band = -(-len(window) // (2 * BANDS))
    width = (view[1] - view[0]) * rate / columns
    frames = int(np.clip(np.ceil(2 * width / len(window)), 1, _MOST_FRAMES_PER_COLUMN))
    centres = view[0] * rate + (np.arange(columns * frames) + 0.5) * width / frames
    starts = (centres - len(window) / 2).astype(int).reshape(columns, frames)
    # Short runs, so that a newer request is noticed soon and the GIL is never held for long.
    per_run = int(np.clip(SEGMENT_SAMPLES / width, 1, 128 // frames))
    for first in range(0, columns, per_run):
        run = starts[first : first + per_run]
        start, stop = int(run.min()), int(run.max()) + len(window)
        given, heard = (read_padded(track, start, stop) for track in (original, reconstruction))
        windows = np.lib.stride_tricks.sliding_window_view([given, heard, given - heard], len(window), axis=1)
        spectra = np.fft.rfft(windows[:, run - start] * window, 2 * BANDS * bins_per_band)[..., :-1]
        power = np.square(np.abs(spectra)).mean(axis=2).reshape(3, len(run), BANDS, -1).max(axis=3)
        yield slice(first, first + len(run)), 10 * np.log10(power.transpose(0, 2, 1) + 1e-30)
