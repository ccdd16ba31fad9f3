"""The search's look ahead: the best that a path can hope to do from here on.

At these bit rates a pulse pays for itself only over the next few milliseconds, while the synthesis filter
rings. So each path is also charged the cost-to-go of a linear-quadratic regulator: later pulses are taken to
be unquantized and to cost `penalty` times their square. That is a quadratic in the last LANES errors of the
output, found by running backwards in time.
"""

from typing import NamedTuple

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact.layout import HISTORY, PER_SLOT, PER_SUBFRAME
from dsp.compact.pitch import PHASES, TAPS, delay
from dsp.kernel import kernel
from dsp.lanes import LANES, first, load, shifted, spread, store, total
from dsp.matrices import aligned

# In blocks.
CHUNK = 40  # for which the quadratic part is found at once
_LOOK_AHEAD = 3
_SETTLING = 3
# Where two more things follow the cost-to-go's matrix in `Outlook.work`.
_RUNNING, _COLUMN = (LANES + 1) * LANES, (2 * LANES + 1) * LANES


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


class Outlook(NamedTuple):
    """At each sample, the best error is `aims` less `feedback` times the last errors, and missing it costs
    `curvature` times the square."""

    feedback: Floats
    curvature: Floats
    aims: Floats
    slopes: Floats
    """How far the cost-to-go's gradient is from what the last block foresaw; then what this one foresees."""
    guess: Floats
    """HISTORY samples of excitation, then the pitch prediction that is taken for the coming blocks."""
    work: Floats


@kernel
def new_outlook(size: int) -> Outlook:
    """For blocks of `size` samples."""
    room, guess = (
        (CHUNK + _LOOK_AHEAD + _SETTLING) * size,
        aligned(HISTORY + (_LOOK_AHEAD + 2) * size + LANES),
    )
    slopes, work = aligned(2 * LANES), aligned(_COLUMN + LANES)
    return Outlook(aligned(room * LANES), aligned(room), aligned(size), slopes, guess, work)


@kernel(_nrt=False)
def look_ahead(target: Target, block: int, ring: Floats, lane: int, outlook: Outlook) -> None:
    """Bring `outlook` up to a block, given that the best excitation so far is in that lane of `ring`."""
    if block % CHUNK == 0:
        _quadratic_part(target, block, outlook)
    ahead = min(_LOOK_AHEAD + 1, len(target.periods) - block)
    _guess_predictions(target, block, ahead, ring, lane, outlook.guess)
    _linear_part(target, block, ahead, outlook)


@kernel(_nrt=False)
def _quadratic_part(target: Target, first_block: int, outlook: Outlook) -> None:
    """The Riccati recursion, which fills in `curvature` and `feedback` for a chunk."""
    size, work = len(outlook.aims), outlook.work
    work[:_RUNNING] = 0
    stop = min(first_block + CHUNK + _LOOK_AHEAD + _SETTLING, len(target.periods))
    for block in range(stop - 1, first_block - 1, -1):
        taps, coefficients = target.weighting[block // PER_SLOT], target.filters[block // PER_SUBFRAME]
        penalty = target.penalties[block // PER_SLOT]
        weights, pull = load(taps, 1), load(coefficients, 0) * penalty
        for k in range(LANES):
            store(work, _RUNNING + k * LANES, weights * taps[k + 1] + pull * coefficients[k])
        # A trace of unweighted error keeps the matrix positive, in spite of rounding.
        own, cross = taps[0] * taps[0] + penalty, weights * taps[0] - pull
        own += np.float32(2e-6) * total(weights * weights + pull * load(coefficients, 0))
        for n in range((block - first_block + 1) * size - 1, (block - first_block) * size - 1, -1):
            if not work[0] > -own / 4:  # where the weights fall by a great deal, it may fail all the same
                work[:_RUNNING] = 0
            top = load(work, 0)
            curvature = outlook.curvature[np.uint64(n)] = first(top) + own
            coupling = shifted(top) + cross
            gains = coupling * (np.float32(1) / curvature)
            store(outlook.feedback, n * LANES, gains)
            store(work, _COLUMN, coupling)
            for k in range(LANES):
                row = shifted(load(work, (k + 1) * LANES)) + load(work, _RUNNING + k * LANES)
                store(work, k * LANES, row - gains * work[_COLUMN + k])


@kernel(_nrt=False)
def _linear_part(target: Target, block: int, ahead: int, outlook: Outlook) -> None:
    """Fills in `aims` and `slopes` for a block, given what is coming."""
    size, slope, foreseen = len(outlook.aims), spread(0), load(outlook.slopes, LANES)
    within = block % CHUNK * size
    for later in range(ahead - 1, -1, -1):
        penalty = target.penalties[(block + later) // PER_SLOT]
        coefficients = load(target.filters, (block + later) // PER_SUBFRAME * LANES)
        store(outlook.slopes, LANES, slope)
        for n in range((later + 1) * size - 1, later * size - 1, -1):
            unpredicted = target.residual[np.uint64(block * size + n)] - outlook.guess[np.uint64(HISTORY + n)]
            pull = penalty * unpredicted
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
        guess[np.uint64(HISTORY - back)] = ring[
            np.uint64((block * size - back & len(ring) // LANES - 1) * LANES + lane)
        ]
    for later in range(ahead):
        at = HISTORY + later * size
        delay(guess, at, target.periods[block + later], target.taps[block + later], guess, at, size)
