"""Short-time Fourier transforms, many slots at a time.

Every array has a column for each slot, padded to a multiple of COLUMNS, so that the same arithmetic runs in
all lanes. That is several times faster than numpy's FFT at these sizes.
"""

from functools import cache

import numpy as np

from dsp.arrays import Floats, Integers, stretch
from dsp.kernel import kernel
from dsp.lanes import LANES, load, store
from dsp.matrices import COLUMNS, aligned, scratch

_SPAN = 4  # a window reaches into this many hops


def columns_for(slots: int) -> int:
    return -(-slots // COLUMNS) * COLUMNS


def window_length(hop: int) -> int:
    """32 ms, for a hop of 10 ms."""
    return hop * 16 // 5


def analyse(signal: Floats, start: int, hop: int, columns: int, window: Floats) -> Floats:
    """Real and imaginary parts, (2, bins, columns), of windows centred on the hops from `start` on."""
    start -= (len(window) - hop) // 2
    rows = stretch(signal, start, start + (columns + _SPAN) * hop, np.float32).reshape(-1, hop)
    return _forward(np.ascontiguousarray(rows.T), window, *_plan(len(window)))


def overlap_add(spectrum: Floats, hop: int, window: Floats) -> Floats:
    """The inverse of `analyse`, given the window that complements the one used there."""
    rows = _backward(spectrum, hop, window, *_plan(len(window)))
    return rows.T.ravel()[(len(window) - hop) // 2 :]


def triangular_bands(centres: Floats, bins: int) -> Floats:
    """(bands, bins) weights that add up to one in each bin. Centres are in bins."""
    shapes = [np.interp(np.arange(bins), centres, peak) for peak in np.eye(len(centres))]
    return np.array(shapes, np.float32)


def band_centres(rate: int, bands: int, knee: float) -> Floats:
    """In bins of 31.25 Hz, evenly spaced below `knee` Hz and logarithmically above."""
    return np.expm1(np.linspace(0, np.log1p(rate / 2 / knee), bands)) * knee / 31.25


@cache
def _plan(size: int) -> tuple[Floats, Integers]:
    angles = -2 * np.pi * np.arange(size // 2) / size
    reversed_bits = [int(f"{index:0{size.bit_length() - 1}b}"[::-1], 2) for index in range(size)]
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32), np.array(reversed_bits)


@kernel(_nrt=False)
def _butterflies(work: Floats, twiddles: Floats) -> None:
    """A complex FFT in each lane, in place, from bit-reversed order. `work` is (size, 2, LANES)."""
    size, half = len(work), 1
    while half < size:
        for k in range(half):
            cosine, sine = twiddles[k * (size // (2 * half)), 0], twiddles[k * (size // (2 * half)), 1]
            for low in range(k * COLUMNS, size * COLUMNS, 2 * half * COLUMNS):
                high = low + half * COLUMNS
                x, y = load(work, high), load(work, high + LANES)
                x, y = x * cosine - y * sine, x * sine + y * cosine
                real, imaginary = load(work, low), load(work, low + LANES)
                store(work, low, real + x)
                store(work, low + LANES, imaginary + y)
                store(work, high, real - x)
                store(work, high + LANES, imaginary - y)
        half *= 2


@kernel
def _forward(phases: Floats, window: Floats, twiddles: Floats, order: Integers) -> Floats:
    # Two sets of real windows share one complex transform, and are told apart by its symmetry.
    (hop, width), size = phases.shape, len(window)
    columns, bins = width - _SPAN, size // 2 + 1
    spectrum = scratch(2 * bins * columns).reshape(2, bins, columns)
    work = aligned(size * COLUMNS).reshape(size, 2, LANES)
    for column in range(0, columns, COLUMNS):
        for hops in range(_SPAN):
            for n in range(hops * hop, min(size, (hops + 1) * hop)):
                at = (n - hops * hop) * width + column + hops
                store(work, order[n] * COLUMNS, load(phases, at) * (window[n] / 2))
                store(work, order[n] * COLUMNS + LANES, load(phases, at + LANES) * (window[n] / 2))
        _butterflies(work, twiddles)
        for k in range(bins):
            mirror, at = (-k & size - 1) * COLUMNS, k * columns + column
            x, y = load(work, k * COLUMNS), load(work, k * COLUMNS + LANES)
            u, v = load(work, mirror), load(work, mirror + LANES)
            store(spectrum, at, x + u)
            store(spectrum, at + bins * columns, y - v)
            store(spectrum, at + LANES, y + v)
            store(spectrum, at + LANES + bins * columns, u - x)
    return spectrum


@kernel
def _backward(spectrum: Floats, hop: int, window: Floats, twiddles: Floats, order: Integers) -> Floats:
    (_, bins, columns), size = spectrum.shape, len(window)
    phases = np.zeros((hop, columns + _SPAN), np.float32)
    work = aligned(size * COLUMNS).reshape(size, 2, LANES)
    for column in range(0, columns, COLUMNS):
        for k in range(bins):
            at, inner = k * columns + column, int(0 < k < bins - 1)
            x, y = load(spectrum, at), load(spectrum, at + bins * columns) * inner
            u, v = load(spectrum, at + LANES), load(spectrum, at + LANES + bins * columns) * inner
            # The forward transform of the mirrored spectrum is the inverse.
            here, mirror = order[k] * COLUMNS, order[-k & size - 1] * COLUMNS
            store(work, mirror, x - v)
            store(work, mirror + LANES, u + y)
            store(work, here, x + v)
            store(work, here + LANES, u - y)
        _butterflies(work, twiddles)
        for hops in range(_SPAN):
            for n in range(hops * hop, min(size, (hops + 1) * hop)):
                for part in (0, LANES):
                    at = (n - hops * hop) * (columns + _SPAN) + column + hops + part
                    store(phases, at, load(phases, at) + load(work, n * COLUMNS + part) * (window[n] / size))
    return phases
