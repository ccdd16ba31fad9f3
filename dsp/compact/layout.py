"""The shape of the format: its time grid, its alphabets, and one segment's coded values."""

from dataclasses import dataclass

import numpy as np

from dsp.arrays import Integers

RATES = (8000, 16000)
ORDERS = {8000: 10, 16000: 16}

# A frame (20 ms) has one envelope. A slot (10 ms) has a level, a pitch and a fineness. The filter is
# interpolated for each subframe (5 ms), and the pitch lag for each block (2.5 ms).
FRAMES_PER_SECOND = 50
SLOTS = 2
SUBFRAMES = 4
BLOCKS = 8
PER_SLOT, PER_SUBFRAME = BLOCKS // SLOTS, BLOCKS // SUBFRAMES
SEGMENT_FRAMES = 256
HISTORY = 320  # samples: more than the longest period and its taps

STAGES = 8
STAGE_SIZE = 64
HELD = STAGES + 1  # in place of a number of stages: the frame keeps the last one's envelope
LEVELS = 48
LAGS = 224
PITCH_GAINS = 8
FINENESSES = 24
RATIOS = np.exp(0.6 * np.arange(FINENESSES) - 3)  # of signal to noise, for which each fineness is meant
MAX_PULSE = 2000
CEILING = 16.0  # where the filters saturate, in units of the segment's peak
LOWEST_EXPONENT = -30
EXPONENT_BITS = 6


@dataclass(frozen=True)
class Coded:
    """A full segment holds one frame more than its share, over which it fades into the next."""

    count: int
    """The samples that are the segment's share."""
    exponent: int
    """The samples were divided by 2**exponent, which brought their peak to between a half and one."""
    envelope: Integers
    """(frames, 1 + STAGES): how many stages are used, or HELD, then each one's entry."""
    levels: Integers
    gains: Integers
    """Of the pitch predictor, for each slot; 0 is unvoiced."""
    lags: Integers
    fineness: Integers
    """For each slot, how finely the residual is quantized; 0 sends none of it."""
    pulses: Integers
    """The quantized residual, in steps."""


def frame_length(rate: int) -> int:
    return rate // FRAMES_PER_SECOND


def frame_count(count: int, rate: int) -> int:
    """The frames that are coded for a segment of `count` samples."""
    frame = frame_length(rate)
    return -(-count // frame) + (count == SEGMENT_FRAMES * frame)
