"""The level of the excitation, which sets the size of the pulses and of the noise that fills in for them."""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import entropy, tracks
from dsp.compact.layout import LEVELS
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from dsp.stability import to_reflection

_SPAN = 7  # slots, over which the residual is compared with white noise
_USUAL_MISMATCH = 4  # in power, either way: speech stays within it
_TONE_MISMATCH = 3  # what is left of a greater one, since pulses in step with a tone add up better than noise
_TOLERATED_LOSS = 1.8  # in power
_TOLERATED_EXCESS = 3  # in power, in any one slot
_MOST_STEPS = 2  # of level, that make up for a loss


def slot_powers(signal: Floats, slots: int) -> Floats:
    """The mean square of each slot, and a little of its neighbours'."""
    halves = signal.reshape(2 * slots, -1)
    power = np.pad(np.einsum("ij,ij->i", halves, halves) / halves.shape[1], 1, "edge")
    return 0.375 * (power[1:-1:2] + power[2::2]) + 0.125 * (power[:-2:2] + power[3::2])


def excitation_powers(speech: Floats, residual: Floats, filters: Floats) -> Floats:
    """For each slot, given the powers of the speech and of its residual.

    Sparse pulses are nearly white, and the residual of speech is too. That of a tone lies where the filter
    is loudest, so pulses of its size would give only a whisper of the tone.
    """
    white = speech * _unpredicted_shares(filters).reshape(len(speech), -1).mean(1)
    sums = [np.convolve(it + 1e-20, np.ones(_SPAN))[_SPAN // 2 : -(_SPAN // 2)] for it in (white, residual)]
    mismatch = sums[0] / sums[1]
    raised = np.clip((mismatch / _USUAL_MISMATCH) ** 2, 1, np.maximum(mismatch / _TONE_MISMATCH, 1))
    return residual * raised * np.minimum(mismatch * _USUAL_MISMATCH, 1)


@kernel
def _unpredicted_shares(filters: Floats) -> Floats:
    """For each filter, the power of white noise going in over the power coming out."""
    shares, reflections = np.ones(len(filters)), filters.copy()
    for n in range(len(filters)):
        to_reflection(reflections[n])
        for reflection in reflections[n]:
            shares[n] *= max(1 - reflection * reflection, 0)
    return shares


def quantize(powers: Floats, gains: Integers, worth: Floats, tables: Tables) -> Integers:
    logs = np.log(tables.levels)
    ideal = np.interp(0.5 * np.log(powers + 1e-20), logs, np.arange(len(logs)))
    weights = worth.astype(np.float64) * (logs[-1] - logs[-2]) ** 2
    weights[ideal == 0] = tracks.BINDING  # digital silence stays silent
    return tracks.follow(ideal, weights, entropy.level_contexts(gains), tables.prices["level"])


def runs_away(excitation: Floats, levels: Integers, tables: Tables) -> bool:
    """Whether the excitation ever stands 30 dB above the highest level around it."""
    stated = _highest_nearby(tables.levels[np.maximum(levels, 1)])
    return not (slot_powers(excitation, len(levels)) < 1000 * stated**2).all()


def make_up(levels: Integers, wanted: Floats, achieved: Floats, tables: Tables) -> Integers:
    """Raise every level alike, and so the whole segment, if its slots' powers fall short of those wanted.

    The least error leaves out what is not worth its bits. In dense music, that can be most of it.
    """
    loss = wanted.sum() / (achieved.sum() + 1e-30)
    excess = np.max(achieved / (_highest_nearby(wanted) + 1e-3 * wanted.mean() + 1e-30))
    gains = (tables.levels[-1] / tables.levels[-2]) ** (2 * np.arange(_MOST_STEPS + 1))
    steps = np.count_nonzero((gains[:-1] * _TOLERATED_LOSS < loss) & (gains[1:] * excess < _TOLERATED_EXCESS))
    return levels + (levels > 0) * min(steps, LEVELS - 1 - levels.max())


def _highest_nearby(values: Floats) -> Floats:
    """From 100 ms before each slot to 20 ms after."""
    padded = np.pad(values, (10, 2), "edge")
    return np.max([padded[start : start + len(values)] for start in range(13)], axis=0)
