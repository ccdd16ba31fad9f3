"""Finds the pulses: trellis-coded quantization, with one surviving path for each state in a vector lane.

The cost of a path is its weighted squared error, plus its bits, plus its outlook. Each path predicts from
its own past, so no decision is forced before the end of the segment.
"""

from typing import NamedTuple

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact.entropy import NEXT_STATE, RECENT_CLASSES, RECENT_DECAY
from dsp.compact.layout import HISTORY, MAX_PULSE, PER_SLOT, PER_SUBFRAME
from dsp.compact.outlook import CHUNK, Outlook, Target, look_ahead, new_outlook
from dsp.compact.pitch import PHASES, TAPS
from dsp.compact.tracks import index_of_least
from dsp.kernel import kernel
from dsp.lanes import LANES, floor, if_less, larger, load, magnitude, pick, smaller, spread, store
from dsp.matrices import aligned

_RING = 512  # samples: a power of two, above HISTORY
_STATES = np.arange(LANES)
# Rows: each state, whether it is odd, and the state that leads to it by an even and by an odd rank.
_TRELLIS = np.array([_STATES, _STATES & 1, *np.argsort(NEXT_STATE.T)], np.float32)


class _Paths(NamedTuple):
    """Each row of each array has a lane for each path."""

    costs: Floats
    recent: Floats
    errors: Floats
    """The last errors in the output, newest first."""
    ring: Floats
    """The excitation before this block."""
    values: Floats
    """For each sample of this block: the pitch prediction, and then the excitation."""
    sources: Floats
    """For each sample of this block: the lane that the path came from."""
    trail: Integers
    """For every sample: pulse * LANES + source."""
    trellis: Floats


@kernel
def find_pulses(target: Target) -> Integers:
    """The quantized residual, in steps."""
    residual = target.residual
    size = len(residual) // len(target.periods)
    paths = _Paths(
        aligned(LANES), aligned(LANES), aligned(LANES * LANES), aligned(_RING * LANES), aligned(size * LANES),
        aligned(size * LANES), np.empty(len(residual) * LANES, np.int16), _TRELLIS.copy(),
    )  # fmt: skip
    paths.costs[1:] = np.inf  # the decoder starts in state 0
    lane = _search(target, paths, new_outlook(size))
    pulses = np.empty(len(residual), np.int16)
    for n in range(len(residual) - 1, -1, -1):
        step = paths.trail[np.uint64(n * LANES + lane)]
        pulses[n], lane = step >> 4, step & LANES - 1
    return pulses


@kernel(_nrt=False)
def _search(target: Target, paths: _Paths, outlook: Outlook) -> int:
    """Returns the lane in which the best path ends."""
    blocks, size, best = len(target.periods), len(outlook.aims), 0
    for block in range(blocks):
        look_ahead(target, block, paths.ring, best, outlook)
        _predict(paths.ring, block * size, size, target.periods[block], target.taps[block], paths.values)
        _extend(target, block, paths, outlook)
        _rewrite_history(paths.ring, block * size, size, paths.sources, paths.values)
        best = index_of_least(paths.costs)
        store(paths.costs, 0, load(paths.costs, 0) - paths.costs[best])
    return best


@kernel(_nrt=False)
def _extend(target: Target, block: int, paths: _Paths, outlook: Outlook) -> None:
    """Take every path through one block."""
    size, slot, errors, prices = len(outlook.aims), block // PER_SLOT, paths.errors, target.prices
    start, within = block * size, block % CHUNK * size
    step = target.steps[slot]
    penalty = target.penalties[slot]
    coefficients = target.filters[block // PER_SUBFRAME]
    per_step, scale = np.float32(0.25) / step, target.recent_scales[slot]
    identity, odd = load(paths.trellis, 0), load(paths.trellis, LANES)
    after_even, after_odd = load(paths.trellis, 2 * LANES), load(paths.trellis, 3 * LANES)
    cost, recent, origin, feedback = load(paths.costs, 0), load(paths.recent, 0), identity, outlook.feedback
    ringing = control = spread(0)
    for k in range(LANES):
        past = load(errors, k * LANES)
        cost -= past * (outlook.slopes[k] + outlook.slopes[k])
        ringing, control = ringing + past * coefficients[k], control + past * feedback[within * LANES + k]
    for n in range(size):
        predicted = pick(load(paths.values, n * LANES), origin)
        error = (target.residual[np.uint64(start + n)] - predicted) + ringing
        ideal = error + (control - outlook.aims[n])
        surprise, weight = predicted - outlook.guess[HISTORY + n], outlook.curvature[np.uint64(within + n)]

        # What the older errors give to the next sample need not wait for this one's decision.
        following = (within + n + 1) * LANES
        ringing = control = spread(0)
        for k in range(LANES - 1, 0, -1):
            past = load(errors, (k - 1) * LANES)
            ringing = ringing + past * coefficients[k]
            control = control + past * feedback[np.uint64(following + k)]

        if step == 0:
            cost += ideal * ideal * weight - surprise * surprise * penalty
            source, pulse, recent = identity, spread(0), spread(0)
        else:
            # Odd states offer the odd multiples of the step and zero, even states the even multiples.
            # Each tries its nearest magnitude of either parity, since parity picks the next state.
            quarter = smaller(magnitude(ideal) * per_step + odd * 0.25, MAX_PULSE / 4 - 1)
            even_rank, odd_rank = floor(quarter + 0.5) * 2, floor(quarter) * 2 + 1
            sign = if_less(ideal, 0, -1, 1)
            even_pulse, odd_pulse = larger(even_rank * 2 - odd, 0) * sign, (odd_rank * 2 - odd) * sign

            context, at = smaller(recent * scale, RECENT_CLASSES - 1) + odd * RECENT_CLASSES, slot * 4 * LANES
            zero, one = pick(load(prices, at), context), pick(load(prices, at + LANES), context)
            two = pick(load(prices, at + 2 * LANES), context)
            more = pick(load(prices, at + 3 * LANES), context)
            even_cost = cost + if_less(even_rank, 1, zero, two + more * (even_rank - 2))
            odd_cost = cost + if_less(odd_rank, 2, one, two + more * (odd_rank - 2))
            miss, push = ideal - even_pulse * step, surprise + even_pulse * step
            even_cost = pick(even_cost + (miss * weight * miss - push * penalty * push), after_even)
            miss, push = ideal - odd_pulse * step, surprise + odd_pulse * step
            odd_cost = pick(odd_cost + (miss * weight * miss - push * penalty * push), after_odd)

            source = if_less(even_cost, odd_cost, after_even, after_odd)
            pulse = if_less(even_cost, odd_cost, pick(even_pulse, after_even), pick(odd_pulse, after_odd))
            cost, origin = smaller(even_cost, odd_cost), pick(origin, source)
            recent = pick(recent, source) * (RECENT_DECAY / 16) + magnitude(pulse)
        error = pick(error, source) - pulse * step
        ringing = pick(ringing, source) + error * coefficients[0]
        control = pick(control, source) + error * feedback[np.uint64(following)]
        for k in range(LANES - 1, 0, -1):
            store(errors, k * LANES, pick(load(errors, (k - 1) * LANES), source))
        store(errors, 0, error)
        store(paths.values, n * LANES, pick(predicted, source) + pulse * step)
        store(paths.sources, n * LANES, source)
        store(paths.trail, (start + n) * LANES, pulse * LANES + source)
    store(paths.costs, 0, cost)
    store(paths.recent, 0, recent)


@kernel(_nrt=False)
def _predict(ring: Floats, start: int, size: int, period: int, taps: Floats, predictions: Floats) -> None:
    """`pitch.delay`, for each path's own past."""
    oldest = start - period // PHASES - TAPS // 2
    for n in range(size):
        predicted = spread(0)
        for k in range(TAPS):
            predicted += load(ring, (oldest + n + k & _RING - 1) * LANES) * taps[k]
        store(predictions, n * LANES, predicted)


@kernel(_nrt=False)
def _rewrite_history(ring: Floats, start: int, size: int, sources: Floats, values: Floats) -> None:
    """Leave in each lane of `ring` the excitation of the path that now ends in that lane."""
    lane = load(sources, (size - 1) * LANES)
    store(ring, (start + size - 1 & _RING - 1) * LANES, load(values, (size - 1) * LANES))
    for n in range(size - 2, -1, -1):
        store(ring, (start + n & _RING - 1) * LANES, pick(load(values, n * LANES), lane))
        lane = pick(load(sources, n * LANES), lane)
    for back in range(1, 7 * size):  # with this block, 20 ms: more than the longest period
        at = (start - back & _RING - 1) * LANES
        store(ring, at, pick(load(ring, at), lane))
