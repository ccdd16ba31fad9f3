"""The pitch predictor: the excitation is expected to repeat, a little weaker and duller, one period on.

Its track is chosen over the whole segment, for the most bits saved after the bits that it costs.
"""

from functools import cache

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import spectra
from dsp.compact.analysis import MARGIN
from dsp.compact.layout import CEILING, LAGS, PER_SLOT
from dsp.compact.tracks import index_of_least
from dsp.kernel import kernel
from dsp.lanes import LANES, larger, load, root, smaller, spread, store
from dsp.matrices import multiply
from dsp.predictor import dot

TAPS = 8
PHASES = 8  # periods are counted in eighths of a sample
GAINS = np.array([0, 0.3, 0.45, 0.6, 0.72, 0.84, 0.95, 1.1])
NEAR = 12  # lags up to this far apart continue a track: they are cheap to code, and are interpolated

_SLOT, _WINDOW = 80, 96  # the analysis runs at 8 kHz
_CHANCE = 0.06  # the share of a slot's power that some lag predicts even in noise
_NEAREST, _WHOLE_LAGS = 20, 8 * LANES + LANES
_PERIODS = np.rint(25 * PHASES * 1.008 ** np.arange(LAGS)).astype(np.int64)


def periods(lags: Integers, gains: Integers, rate: int) -> Integers:
    """For each block, in PHASES of a sample. Even the shortest reaches back past the block's start."""
    return _glide(lags, gains, _PERIODS * (rate // 8000))


@kernel
def _glide(lags: Integers, gains: Integers, table: Integers) -> Integers:
    each = PER_SLOT
    by_block = np.empty(len(lags) * each, np.int64)
    for block in range(len(by_block)):
        slot, place = block // each, 2 * (block % each) + 1 - each
        other = min(max(slot + (1 if place > 0 else -1), 0), len(lags) - 1)
        by_block[block] = table[lags[slot]]
        if gains[other] and abs(lags[other] - lags[slot]) <= NEAR:
            by_block[block] += ((table[lags[other]] - table[lags[slot]]) * abs(place) + each) // (2 * each)
    return by_block


def track(
    residual: Floats, smoothing: Floats, worth: Floats, lag_bits: Floats, switch_bits: Floats
) -> tuple[Integers, Floats]:
    """Each slot's lag (-1 where unvoiced) and least-squares gain.

    Periods are compared through the FIR filter `smoothing`. `worth` is how many bits each slot saves when
    the power of its residual falls by a factor of e.
    """
    slots = len(worth)
    similarity, ratio = _correlate(residual, smoothing, slots, spectra.columns_for(slots))
    fine, every = multiply(_interpolation(), similarity), np.arange(slots)
    lags = _best_path(fine, worth.astype(np.float32), lag_bits, switch_bits)
    whole = (_PERIODS[lags] + PHASES // 2) // PHASES - _NEAREST
    return lags, fine[lags, every] * np.minimum(ratio[every, whole], 2)


@cache
def _interpolation() -> Floats:
    distance = _PERIODS[:, None] / PHASES - _NEAREST - np.arange(_WHOLE_LAGS)
    return (np.sinc(distance) * np.sinc(distance / 4) * (np.abs(distance) < 4)).astype(np.float32)


@kernel
def _correlate(residual: Floats, smoothing: Floats, slots: int, columns: int) -> tuple[Floats, Floats]:
    """By whole lag: the normalised correlation (lags, columns), and the ratio of levels (slots, lags)."""
    signal = _smooth_and_thin(residual, smoothing, len(residual) // (slots * _SLOT))
    similarity = np.zeros((_WHOLE_LAGS, columns), np.float32)
    ratio = np.empty((slots, _WHOLE_LAGS), np.float32)
    backwards, found = signal[::-1].copy(), np.empty(_WHOLE_LAGS, np.float32)
    levels, energy = np.empty(len(signal), np.float32), 0.0
    for n in range(len(signal) - 1, -1, -1):
        leaving = backwards[n + _WINDOW] if n + _WINDOW < len(signal) else 0
        energy += np.float64(backwards[n]) ** 2 - np.float64(leaving) ** 2
        levels[n] = max(energy, 1e-12)
    for slot in range(slots):
        start = len(signal) - MARGIN - slot * _SLOT - (_SLOT + _WINDOW) // 2
        for lag in range(0, _WHOLE_LAGS, 3 * LANES):
            c0 = c1 = c2 = d0 = d1 = d2 = spread(0)
            for n in range(start, start + _WINDOW, 2):
                at, now, then = n + _NEAREST + lag, backwards[np.uint64(n)], backwards[np.uint64(n + 1)]
                c0, d0 = c0 + load(backwards, at) * now, d0 + load(backwards, at + 1) * then
                c1, d1 = c1 + load(backwards, at + 16) * now, d1 + load(backwards, at + 17) * then
                c2, d2 = c2 + load(backwards, at + 32) * now, d2 + load(backwards, at + 33) * then
            at = lag
            for cross in (c0 + d0, c1 + d1, c2 + d2):
                rise = root(levels[start] / load(levels, start + _NEAREST + at))
                store(found, at, cross * rise * (1 / levels[start]))
                store(ratio, slot * _WHOLE_LAGS + at, rise)
                at += LANES
        for lag in range(_WHOLE_LAGS):
            similarity[lag, slot] = found[lag]
    return similarity, ratio


@kernel
def _best_path(similarity: Floats, worth: Floats, lag_bits: Floats, switch_bits: Floats) -> Integers:
    """Viterbi. `lag_bits` prices changes from -NEAR to NEAR, then a jump; `switch_bits` [was, is] voiced."""
    slots, width, likeness = len(worth), LAGS + 2 * NEAR, np.empty(LAGS, np.float32)
    voiced, unvoiced = np.full((slots + 1, width), np.inf, np.float32), np.zeros(slots + 1, np.float32)
    leader, jump = np.zeros(slots + 1, np.int64), lag_bits[-1]
    for slot in range(slots):
        best = voiced[slot, leader[slot]]
        fresh = min(best + switch_bits[1, 1], unvoiced[slot] + switch_bits[0, 1]) + jump
        unvoiced[slot + 1] = min(best + switch_bits[1, 0], unvoiced[slot] + switch_bits[0, 0])
        for lag in range(LAGS):
            likeness[lag] = similarity[lag, slot]
        least = spread(np.inf)
        for lag in range(0, LAGS, LANES):
            like = smaller(larger(load(likeness, lag), 0), 1)
            share = like * like
            saved = (share - _CHANCE) * worth[slot] / (1.25 - share * 0.6)  # about -log(1 - 0.8 * share)
            reached = spread(np.inf)
            for change in range(2 * NEAR + 1):
                reached = smaller(
                    load(voiced, slot * width + lag + 2 * NEAR - change) + lag_bits[change], reached
                )
            reached = smaller(reached + switch_bits[1, 1], fresh) - saved
            store(voiced, (slot + 1) * width + NEAR + lag, reached)
            least = smaller(reached, least)
        store(likeness, 0, least)
        leader[slot + 1] = NEAR + index_of_least(likeness[:LANES])
        for lag in range(leader[slot + 1], NEAR + LAGS, LANES):
            if voiced[slot + 1, lag] < voiced[slot + 1, leader[slot + 1]]:
                leader[slot + 1] = lag
    lags = np.empty(slots, np.int64)
    lag = leader[slots] - NEAR if voiced[slots, leader[slots]] < unvoiced[slots] else -1
    for slot in range(slots - 1, -1, -1):
        lags[slot], now = lag, int(lag >= 0)
        cheapest, source = unvoiced[slot] + switch_bits[0, now] + jump * now, -1
        if voiced[slot, leader[slot]] + switch_bits[1, now] + jump * now < cheapest:
            cheapest = voiced[slot, leader[slot]] + switch_bits[1, now] + jump * now
            source = leader[slot] - NEAR
        for change in range((2 * NEAR + 1) * now):
            cost = voiced[slot, lag + 2 * NEAR - change] + lag_bits[change] + switch_bits[1, 1]
            if cost < cheapest:
                cheapest, source = cost, lag + NEAR - change
        lag = source
    return lags


@kernel
def _smooth_and_thin(signal: Floats, taps: Floats, factor: int) -> Floats:
    """Filter, keep every `factor`th sample, and add MARGIN zeros either side."""
    thinned, half = np.zeros(len(signal) // factor + 2 * MARGIN, np.float32), len(taps) // 2
    for n in range(half, len(signal) // factor - half):
        thinned[MARGIN + n] = dot(signal[n * factor - half : n * factor + half + 1], taps)
    return thinned


@kernel(_nrt=False)
def delay(signal: Floats, start: int, period: int, taps: Floats, delayed: Floats, at: int, size: int) -> None:
    """The block one period before `start`, through `taps`. It writes up to LANES samples too many."""
    oldest = start - period // PHASES - TAPS // 2
    for n in range(0, size, LANES):
        block = spread(0)
        for k in range(TAPS):
            block += load(signal, oldest + n + k) * taps[k]
        store(delayed, at + n, smaller(larger(block, -CEILING), CEILING))
