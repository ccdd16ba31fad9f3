"""A segment's parameters as integers: pitch on a log scale, and shapes as a cosine series over time as well.

Shapes change slowly, so over a group of 16 frames most terms of that series round to zero.
"""

from dataclasses import dataclass

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.matrices import multiply
from dsp.vocoder.envelope import TERMS
from dsp.vocoder.frames import cosine_basis

GROUP = 16
STEPS = 256
STEPS_PER_OCTAVE = 32
FINEST_STEP = 2.0**-6
ROUNDING = 0.4  # below a half, since a zero costs far fewer bits than a one

PITCHES = 112
SHORTEST_PERIOD = 16.0
PITCHES_PER_OCTAVE = 35

_OVER_TIME = cosine_basis(GROUP)
_BACK_FROM_TIME = np.ascontiguousarray(_OVER_TIME.T)


@dataclass(frozen=True)
class Voiced:
    """One segment's coded values."""

    count: int
    """Samples, at the clip's own rate."""
    level: int
    """The segment was divided by 2**level, which brought its peak near 1."""
    step: int
    pitches: Integers
    """For each frame, 0 if it is unvoiced, or from 1 to PITCHES."""
    terms: Integers
    """(GROUP, TERMS, groups): from slow to fast, and from smooth to detailed."""

    def periods(self) -> Floats:
        return np.where(
            self.pitches > 0, SHORTEST_PERIOD * np.exp2((self.pitches - 1) / PITCHES_PER_OCTAVE), 0
        )

    def shapes(self) -> Floats:
        frames = multiply(_BACK_FROM_TIME * np.float32(step_size(self.step)), self.terms.reshape(GROUP, -1))
        return frames.reshape(self.terms.shape).transpose(1, 2, 0).reshape(TERMS, -1)[:, : len(self.pitches)]


def group_count(frames: int) -> int:
    return -(-frames // GROUP)


def step_size(step: int) -> float:
    return float(FINEST_STEP * 2 ** (step / STEPS_PER_OCTAVE))


def round_periods(periods: Floats) -> Integers:
    steps = np.rint(PITCHES_PER_OCTAVE * np.log2(np.maximum(periods / SHORTEST_PERIOD, 1))) + 1
    return np.where(periods > 0, np.minimum(steps, PITCHES), 0).astype(np.int32)


def series_over_time(shapes: Floats) -> Floats:
    """Shapes, (TERMS, frames), to the unrounded `Voiced.terms`."""
    frames = np.minimum(np.arange(group_count(shapes.shape[1]) * GROUP), shapes.shape[1] - 1)
    grouped = shapes[:, frames].reshape(TERMS, -1, GROUP).transpose(2, 0, 1)
    return multiply(_OVER_TIME, grouped.reshape(GROUP, -1)).reshape(grouped.shape)


def round_terms(series: Floats, step: int) -> Integers:
    scaled = series / np.float32(step_size(step))
    return (scaled + np.copysign(np.float32(ROUNDING), scaled)).astype(np.int32)
