"""The spectral envelope: line spectral frequencies, predicted from the last frame's.

What the prediction misses goes through a multi-stage vector quantizer. Each frame uses as many stages as
are worth their bits.
"""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact.lanes import LANES, if_less, load, smaller, spread, store
from dsp.compact.layout import STAGE_SIZE, STAGES, SUBFRAMES
from dsp.compact.lsf import levinson, lsf_from_polynomial, predictors_from_cosines, space_apart
from dsp.compact.tracks import index_of_least
from dsp.kernel import kernel

_BEAM = 4
_GAP = 0.2  # the least distance between frequencies, in radians times the order


@kernel
def fit_frequencies(correlations: Floats) -> Floats:
    """(frames, order) line spectral frequencies, from (frames, order + 1) autocorrelations."""
    frames, order = len(correlations), correlations.shape[1] - 1
    frequencies, polynomial = np.empty((frames, order)), np.empty(order + 1)
    for frame in range(frames):
        levinson(correlations[frame], polynomial)
        if not lsf_from_polynomial(polynomial, frequencies[frame]):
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
def _rebuild(codes: Integers, books: Floats, frequencies: Floats) -> None:
    for stage in range(codes[0]):
        for k in range(len(frequencies)):
            frequencies[k] += books[stage, k, codes[stage + 1]]
    space_apart(frequencies, _GAP / len(frequencies))


@kernel
def dequantize(codes: Integers, predictor: Floats, books: Floats) -> Floats:
    frequencies = np.empty((len(codes), predictor.shape[1]))
    for frame in range(len(codes)):
        _predict(predictor, frequencies[frame - 1] if frame else predictor[0], frequencies[frame])
        _rebuild(codes[frame], books, frequencies[frame])
    return frequencies


@kernel
def quantize(
    frequencies: Floats,
    weights: Floats,
    predictor: Floats,
    books: Floats,
    depth_bits: Floats,
    entry_bits: Floats,
) -> Integers:
    """The codes with the least weighted squared error plus bits, by a beam search through the stages."""
    frames, order = frequencies.shape
    codes = np.zeros((frames, STAGES + 1), np.int64)
    last, expected = predictor[0].copy(), np.empty(order)
    missed, paths = np.empty((2, _BEAM, order), np.float32), np.zeros((2, _BEAM, STAGES), np.int64)
    spent, costs = np.zeros((2, _BEAM), np.float32), np.empty(LANES, np.float32)
    starts = np.empty(LANES, np.float32)
    for frame in range(frames):
        _predict(predictor, last, expected)
        weight, price = weights[frame], depth_bits[codes[frame - 1, 0] if frame else 0]
        best, alive, spent[0, 0] = price[0], 1, 0
        for k in range(order):
            missed[0, 0, k] = frequencies[frame, k] - expected[k]
            best += weight[k] * missed[0, 0, k] ** 2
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
                lane = 0
                for other in range(LANES):
                    lane = other if costs[other] < costs[lane] else lane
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
        _rebuild(codes[frame], books, expected)
        last, expected = expected, last
    return codes


def filters(frequencies: Floats) -> Floats:
    """Predictor coefficients for each subframe, interpolated between the centres of the frames."""
    return predictors_from_cosines(_interpolated_cosines(frequencies))


@kernel
def _interpolated_cosines(frequencies: Floats) -> Floats:
    (frames, order), known = frequencies.shape, np.cos(frequencies)
    cosines = np.empty((order, frames * SUBFRAMES))
    for subframe in range(frames * SUBFRAMES):
        place = min(max((subframe + 0.5) / SUBFRAMES - 0.5, 0), frames - 1)
        earlier, later = int(place), min(int(place) + 1, frames - 1)
        for k in range(order):
            cosines[k, subframe] = known[earlier, k] + (place - earlier) * (
                known[later, k] - known[earlier, k]
            )
    return cosines
