"""Finds the pulses: trellis-coded quantization, with one surviving path for each state in a vector lane.

The cost of a path is its weighted squared error plus its bits. At these bit rates a pulse pays for itself
only over the next few milliseconds, while the synthesis filter rings, so a path is also charged for the
best that it can hope to do from here on. That is the cost-to-go of a linear-quadratic regulator: later
pulses are taken to be unquantized and to cost `penalty` times their square. It is a quadratic in the last
LANES output errors, found by running backwards in time.
"""

from typing import NamedTuple

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact.entropy import NEXT_STATE, RECENT_CLASSES, RECENT_DECAY
from dsp.compact.lanes import (
    LANES,
    first,
    floor,
    if_less,
    larger,
    load,
    magnitude,
    pick,
    shifted,
    smaller,
    spread,
    store,
)
from dsp.compact.layout import BLOCKS, MAX_PULSE, SLOTS, SUBFRAMES
from dsp.compact.matrices import aligned
from dsp.compact.pitch import PHASES, TAPS, delay
from dsp.compact.synthesis import HISTORY
from dsp.kernel import kernel

_PER_SLOT, _PER_SUBFRAME = BLOCKS // SLOTS, BLOCKS // SUBFRAMES
_CHUNK = 40  # blocks for which the quadratic part is found at once
_LOOK_AHEAD = 3  # blocks
_SETTLING = 3  # blocks
_RING = 512

_STATES = np.arange(LANES)
# Rows: each state, whether it is odd, and the state that leads to it by an even and by an odd rank.
_TRELLIS = np.array([_STATES, _STATES & 1, *np.argsort(NEXT_STATE.T)], np.float32)


class Target(NamedTuple):
    """What to match, and at what price. All floats have 32 bits."""

    residual: Floats
    filters: Floats
    """By subframe: LANES predictor coefficients."""
    periods: Integers
    """By block, as are `taps`. The rest are by slot."""
    taps: Floats
    weighting: Floats
    """LANES + 1 taps. The square of the error through them counts as bits."""
    steps: Floats
    penalties: Floats
    prices: Floats
    """(4, LANES): in each context, the bits of ranks 0, 1 and 2, and of each rank more."""
    recent_scales: Floats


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


class _Outlook(NamedTuple):
    """At each sample, the best error is `aims` less `feedback` times the last errors, and missing it costs
    `curvature` times the square."""

    feedback: Floats
    curvature: Floats
    aims: Floats
    slopes: Floats
    """How far the cost-to-go's gradient is from what the last block foresaw; then what this one foresees."""
    guess: Floats
    work: Floats


@kernel
def find_pulses(target: Target) -> Integers:
    """The quantized residual, in steps."""
    residual = target.residual
    size = len(residual) // len(target.periods)
    room = (_CHUNK + _LOOK_AHEAD + _SETTLING) * size
    outlook = _Outlook(
        aligned(room * LANES), aligned(room), aligned(size), aligned(2 * LANES),
        aligned(HISTORY + (_LOOK_AHEAD + 2) * size + LANES), aligned((2 * LANES + 2) * LANES),
    )  # fmt: skip
    paths = _Paths(
        aligned(LANES), aligned(LANES), aligned(LANES * LANES), aligned(_RING * LANES), aligned(size * LANES),
        aligned(size * LANES), np.empty(len(residual) * LANES, np.int16), _TRELLIS.copy(),
    )  # fmt: skip
    paths.costs[1:] = 1e9  # the decoder starts in state 0
    lane = _search(target, paths, outlook)
    pulses = np.empty(len(residual), np.int16)
    for n in range(len(residual) - 1, -1, -1):
        step = paths.trail[np.uint64(n * LANES + lane)]
        pulses[n], lane = step >> 4, step & LANES - 1
    return pulses


@kernel(_nrt=False)
def _search(target: Target, paths: _Paths, outlook: _Outlook) -> int:
    """Returns the lane in which the best path ends."""
    blocks, size, best = len(target.periods), len(outlook.aims), 0
    for block in range(blocks):
        if block % _CHUNK == 0:
            _quadratic_part(target, block, outlook)
        ahead = min(_LOOK_AHEAD + 1, blocks - block)
        _guess_predictions(target, block, ahead, paths.ring, best, outlook.guess)
        _linear_part(target, block, ahead, outlook)
        _predict(paths.ring, block * size, size, target.periods[block], target.taps[block], paths.values)
        _extend(target, block, paths, outlook)
        _rewrite_history(paths.ring, block * size, size, paths.sources, paths.values)
        for lane in range(LANES):
            best = lane if paths.costs[lane] < paths.costs[best] else best
        store(paths.costs, 0, load(paths.costs, 0) - paths.costs[best])
    return best


@kernel(_nrt=False)
def _extend(target: Target, block: int, paths: _Paths, outlook: _Outlook) -> None:
    """Take every path through one block."""
    size, slot, errors, prices = len(outlook.aims), block // _PER_SLOT, paths.errors, target.prices
    start, within = block * size, block % _CHUNK * size
    step, penalty, coefficients = (
        target.steps[slot],
        target.penalties[slot],
        target.filters[block // _PER_SUBFRAME],
    )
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
            ringing, control = (
                ringing + past * coefficients[k],
                control + past * feedback[np.uint64(following + k)],
            )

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
            two, more = (
                pick(load(prices, at + 2 * LANES), context),
                pick(load(prices, at + 3 * LANES), context),
            )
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
def _quadratic_part(target: Target, first_block: int, outlook: _Outlook) -> None:
    """The Riccati recursion, which fills in `curvature` and `feedback` for a chunk."""
    size, work = len(outlook.aims), outlook.work
    running, column = (
        (LANES + 1) * LANES,
        (2 * LANES + 1) * LANES,
    )  # where these follow the cost-to-go's matrix
    for k in range(LANES):
        store(work, k * LANES, spread(0))
    for block in range(
        min(first_block + _CHUNK + _LOOK_AHEAD + _SETTLING, len(target.periods)) - 1, first_block - 1, -1
    ):
        taps, coefficients = target.weighting[block // _PER_SLOT], target.filters[block // _PER_SUBFRAME]
        penalty = target.penalties[block // _PER_SLOT]
        weights, pull = load(taps, 1), load(coefficients, 0) * penalty
        for k in range(LANES):
            store(work, running + k * LANES, weights * taps[k + 1] + pull * coefficients[k])
        own, cross = taps[0] * taps[0] + penalty, weights * taps[0] - pull
        for n in range((block - first_block + 1) * size - 1, (block - first_block) * size - 1, -1):
            top = load(work, 0)
            curvature = outlook.curvature[np.uint64(n)] = max(first(top), np.float32(0)) + own
            coupling = shifted(top) + cross
            gains = coupling * (np.float32(1) / curvature)
            store(outlook.feedback, n * LANES, gains)
            store(work, column, coupling)
            for k in range(LANES):
                row = shifted(load(work, (k + 1) * LANES)) + load(work, running + k * LANES)
                store(work, k * LANES, row - gains * work[column + k])


@kernel(_nrt=False)
def _linear_part(target: Target, block: int, ahead: int, outlook: _Outlook) -> None:
    """Fills in `aims` and `slopes` for a block, given what is coming."""
    size, slope, foreseen = len(outlook.aims), spread(0), load(outlook.slopes, LANES)
    within = block % _CHUNK * size
    for later in range(ahead - 1, -1, -1):
        penalty = target.penalties[(block + later) // _PER_SLOT]
        coefficients = load(target.filters, (block + later) // _PER_SUBFRAME * LANES)
        store(outlook.slopes, LANES, slope)
        for n in range((later + 1) * size - 1, later * size - 1, -1):
            pull = penalty * (
                target.residual[np.uint64(block * size + n)] - outlook.guess[np.uint64(HISTORY + n)]
            )
            gains, lead = load(outlook.feedback, (within + n) * LANES), first(slope)
            slope = shifted(slope) - (coefficients + gains) * pull - gains * lead
            if later == 0:
                outlook.aims[np.uint64(n)] = (lead + pull) / outlook.curvature[np.uint64(within + n)]
    store(outlook.slopes, 0, slope - foreseen)


@kernel(_nrt=False)
def _guess_predictions(
    target: Target, block: int, ahead: int, ring: Floats, lane: int, guess: Floats
) -> None:
    """The pitch prediction for the next blocks, after the path in `lane` and no more pulses."""
    size, reach = len(target.residual) // len(target.periods), 0
    for later in range(ahead):
        reach = max(reach, target.periods[block + later] // PHASES + TAPS // 2 - later * size)
    for back in range(1, reach + 1):
        guess[np.uint64(HISTORY - back)] = ring[np.uint64((block * size - back & _RING - 1) * LANES + lane)]
    for later in range(ahead):
        at = HISTORY + later * size
        delay(guess, at, target.periods[block + later], target.taps[block + later], guess, at, size)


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
