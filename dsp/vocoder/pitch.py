"""Pitch and voicing: peaks of the normalised cross-correlation, joined by dynamic programming.

The outline is that of Talkin's RAPT. The search runs at half the rate and refines each peak by a parabola.
"""

import math

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel
from dsp.vocoder.frames import HOP, MARGIN

SHORTEST_LAG, LONGEST_LAG = 8, 72  # at 4 kHz: 500 Hz down to 56 Hz
WINDOW = 64
CANDIDATES = 5
UNVOICED = CANDIDATES  # the state after the candidates

# Costs along a track. A candidate itself costs 1 less its correlation.
PER_OCTAVE_DOWN = 0.04  # every multiple of the period correlates too
PER_OCTAVE_JUMPED = 0.8
UNVOICED_COST = 0.62
VOICING_CHANGE = 0.2

# A low-pass for halving the rate, tilted up so that the first formant does not pass for the pitch.
_TAPS = np.convolve(np.sinc(0.35 * np.arange(-7, 8)) * np.hanning(17)[1:-1], [1, 0, -0.8]).astype(np.float32)


def track(signal: Floats, frames: int) -> Floats:
    """Each frame's pitch period in samples, or 0 where it is unvoiced."""
    halved = np.zeros(len(signal) // 2, np.float32)
    _halve_rate(signal[::2].copy(), signal[1::2].copy(), _TAPS, halved)
    energy = np.cumsum(np.square(halved, dtype=np.float64))
    lags = np.ones((frames, CANDIDATES + 1), np.float32)
    costs = np.full((frames, CANDIDATES + 1), 9, np.float32)
    costs[:, UNVOICED] = UNVOICED_COST
    _find_candidates(halved, energy, np.empty((2, LONGEST_LAG + 2), np.float32), lags, costs)
    path = np.empty(frames, np.int64)
    _cheapest_path(np.log2(lags), costs, np.zeros(costs.shape, np.int64), path)
    return np.where(path == UNVOICED, 0, 2 * lags[np.arange(frames), path])


@kernel(fastmath=True)
def _halve_rate(even: Floats, odd: Floats, taps: Floats, out: Floats) -> None:
    delay = len(taps) // 4
    inner = out[delay:-delay]
    for k in range(len(taps)):
        weight, source = taps[len(taps) - 1 - k], (odd if k % 2 else even)[k // 2 :]
        for n in range(len(inner)):
            inner[n] += weight * source[n]


@kernel(fastmath=True)
def _find_candidates(signal: Floats, energy: Floats, scratch: Floats, lags: Floats, costs: Floats) -> None:
    match, scale = scratch[0], scratch[1]
    for frame in range(len(lags)):
        centre = (MARGIN + frame * HOP) // 2
        for lag in range(SHORTEST_LAG - 1, LONGEST_LAG + 2):
            # Unsigned indices spare the test for wrap-around, which would stop the loop from vectorising.
            early = np.uint64(centre - (WINDOW + lag) // 2)
            late, length = early + np.uint64(lag), np.uint64(WINDOW)
            total = np.float32(0)
            for n in range(length):
                total += signal[early + n] * signal[late + n]
            match[lag] = total
            scale[lag] = (energy[early + length] - energy[early]) * (energy[late + length] - energy[late])
        for lag in range(SHORTEST_LAG - 1, LONGEST_LAG + 2):
            match[lag] /= np.sqrt(scale[lag] + np.float32(1e-14))
        for lag in range(SHORTEST_LAG, LONGEST_LAG + 1):
            before, peak, after = match[lag - 1], match[lag], match[lag + 1]
            if (peak > 0.2) & (peak > before) & (peak >= after):
                shift = 0.5 * (before - after) / min(before - 2 * peak + after, -1e-6)
                height = min(peak - 0.25 * (before - after) * shift, 1.0)
                cost = 1 - height * (1 - PER_OCTAVE_DOWN * math.log2(lag / SHORTEST_LAG))
                worst = 0
                for k in range(1, CANDIDATES):
                    if costs[frame, k] > costs[frame, worst]:
                        worst = k
                if cost < costs[frame, worst]:
                    costs[frame, worst], lags[frame, worst] = cost, lag + shift


@kernel(fastmath=True)
def _cheapest_path(octaves: Floats, costs: Floats, came_from: Integers, path: Integers) -> None:
    for frame in range(1, len(path)):
        for state in range(UNVOICED + 1):
            best, origin = 1e9, 0
            for last in range(UNVOICED + 1):
                if state == UNVOICED or last == UNVOICED:
                    move = 0.0 if state == last else VOICING_CHANGE
                else:
                    move = PER_OCTAVE_JUMPED * abs(octaves[frame, state] - octaves[frame - 1, last])
                if costs[frame - 1, last] + move < best:
                    best, origin = costs[frame - 1, last] + move, last
            costs[frame, state] += best
            came_from[frame, state] = origin
    state = 0
    for last in range(UNVOICED + 1):
        if costs[-1, last] < costs[-1, state]:
            state = last
    for frame in range(len(path) - 1, -1, -1):
        path[frame] = state
        state = came_from[frame, state]
