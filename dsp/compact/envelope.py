"""The spectral envelope: line spectral frequencies, predicted from the last frame's.

What the prediction misses goes through a multi-stage vector quantizer. Each frame uses as many stages as
are worth their bits. The prediction drifts towards average speech, so steady sound holds its envelope.
"""

import math

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact.layout import HELD, STAGE_SIZE, STAGES, SUBFRAMES
from dsp.compact.lsf import lsf_from_polynomial, predictors_from_cosines, space_apart
from dsp.compact.tracks import index_of_least
from dsp.kernel import kernel
from dsp.lanes import LANES, if_less, load, smaller, spread, store

_BEAM = 4
_HOLDING_MARGIN = 4  # bits: a held envelope is stale, and makes the next frame's prediction worse
_GAP = 0.2  # the least distance between frequencies, in radians times the order


@kernel
def to_frequencies(polynomials: Floats) -> Floats:
    """(frames, order) line spectral frequencies, from (frames, order + 1) polynomials."""
    frames, order = len(polynomials), polynomials.shape[1] - 1
    frequencies = np.empty((frames, order))
    for frame in range(frames):
        if not lsf_from_polynomial(polynomials[frame], frequencies[frame]):
            for k in range(order):
                frequencies[frame, k] = frequencies[frame - 1, k] if frame else np.pi * (k + 1) / (order + 1)
    return frequencies


def sensitivities(frequencies: Floats, emphasis: Floats) -> Floats:
    """How much an error in each frequency matters: most where two lie close, which is at a formant."""
    closeness = 1 / np.maximum(np.diff(frequencies, prepend=0, append=np.pi), 0.01)
    return (closeness[:, 1:] + closeness[:, :-1]) * emphasis


@kernel(_nrt=False)
def _predict(predictor: Floats, last: Floats, expected: Floats) -> None:
    """Rows of `predictor`: the mean, then the matrix that acts on the last frame's distance from it."""
    for k in range(len(last)):
        expected[k] = predictor[0, k]
    for j in range(len(last)):
        for k in range(len(last)):
            expected[k] += predictor[j + 1, k] * (last[j] - predictor[0, j])


@kernel(_nrt=False)
def _rebuild(codes: Integers, predictor: Floats, books: Floats, last: Floats, frequencies: Floats) -> None:
    if codes[0] == HELD:
        for k in range(len(last)):
            frequencies[k] = last[k]
        return
    _predict(predictor, last, frequencies)
    for stage in range(codes[0]):
        for k in range(len(frequencies)):
            frequencies[k] += books[stage, k, codes[stage + 1]]
    space_apart(frequencies, _GAP / len(frequencies))


@kernel
def dequantize(codes: Integers, predictor: Floats, books: Floats) -> Floats:
    frequencies = np.empty((len(codes), predictor.shape[1]))
    for frame in range(len(codes)):
        last = frequencies[frame - 1] if frame else predictor[0]
        _rebuild(codes[frame], predictor, books, last, frequencies[frame])
    return frequencies


@kernel
def quantize(
    frequencies: Floats,
    weights: Floats,
    predictor: Floats,
    books: Floats,
    depth_bits: Floats,
    entry_bits: Floats,
) -> tuple[Integers, Floats]:
    """The codes with the least weighted squared error plus bits, and the frequencies that they stand for.

    A beam search goes through the stages.
    """
    frames, order = frequencies.shape
    codes = np.zeros((frames, STAGES + 1), np.int64)
    rebuilt, expected = np.empty((frames, order)), np.empty(order)
    missed, paths = np.empty((2, _BEAM, order), np.float32), np.zeros((2, _BEAM, STAGES), np.int64)
    spent, costs = np.zeros((2, _BEAM), np.float32), np.empty(LANES, np.float32)
    starts = np.empty(LANES, np.float32)
    for frame in range(frames):
        last = rebuilt[frame - 1] if frame else predictor[0]
        _predict(predictor, last, expected)
        weight, price = weights[frame], depth_bits[codes[frame - 1, 0] if frame else 0]
        best, holding, alive, spent[0, 0] = price[0], price[HELD], 1, 0
        for k in range(order):
            missed[0, 0, k] = frequencies[frame, k] - expected[k]
            best += weight[k] * missed[0, 0, k] ** 2
            holding += weight[k] * (frequencies[frame, k] - last[k]) ** 2
        for stage in range(STAGES):
            old, new = stage & 1, ~stage & 1
            # Only the best in each lane competes for the beam, which rarely loses anything.
            least, which = spread(np.inf), spread(0)
            for start in range(0, alive * STAGE_SIZE, LANES):
                beam, entry = start // STAGE_SIZE, start % STAGE_SIZE
                cost = load(entry_bits, stage * STAGE_SIZE + entry) + spent[old, beam]
                for k in range(order):
                    error = load(books, (stage * order + k) * STAGE_SIZE + entry) - missed[old, beam, k]
                    cost += error * error * weight[k]
                least, which = smaller(cost, least), if_less(cost, least, start, which)
            store(costs, 0, least)
            store(starts, 0, which)
            alive, cost_here = _BEAM, costs[index_of_least(costs)] + price[stage + 1]
            for beam in range(_BEAM):
                lane = index_of_least(costs)
                costs[lane], index = np.inf, int(starts[lane]) + lane
                parent, entry = index // STAGE_SIZE, index % STAGE_SIZE
                for k in range(order):
                    missed[new, beam, k] = missed[old, parent, k] - books[stage, k, entry]
                for k in range(stage):
                    paths[new, beam, k] = paths[old, parent, k]
                paths[new, beam, stage] = entry
                spent[new, beam] = spent[old, parent] + entry_bits[stage, entry]
            if cost_here < best:
                best, codes[frame, 0] = cost_here, stage + 1
                for k in range(stage + 1):
                    codes[frame, k + 1] = paths[new, 0, k]
            elif stage > codes[frame, 0]:
                break
        if holding + _HOLDING_MARGIN < best:
            codes[frame] = 0
            codes[frame, 0] = HELD
        _rebuild(codes[frame], predictor, books, last, rebuilt[frame])
    return codes, rebuilt


@kernel
def filters(frequencies: Floats) -> Floats:
    """Predictor coefficients for each subframe, interpolated between the centres of the frames."""
    (frames, order), known = frequencies.shape, frequencies.copy().ravel()
    for n in range(len(known)):
        known[n] = math.cos(known[n])  # numba's `np.cos` imports all its ufuncs at every start
    cosines = np.empty((order, frames * SUBFRAMES))
    for subframe in range(frames * SUBFRAMES):
        place = min(max((subframe + 0.5) / SUBFRAMES - 0.5, 0), frames - 1)
        earlier, later = int(place), min(int(place) + 1, frames - 1)
        for k in range(order):
            before, after = known[earlier * order + k], known[later * order + k]
            cosines[k, subframe] = before + (place - earlier) * (after - before)
    return predictors_from_cosines(cosines)
