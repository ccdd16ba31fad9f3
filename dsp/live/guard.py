"""Keeps a reconstruction from playing much louder than its original."""

import numpy as np

from dsp.kernel import kernel

BLOCK_SECONDS = 0.02
_SPAN = 2  # blocks on each side that a short-term level takes in: 100 ms in all
REACH_SECONDS = (2 * _SPAN + 3) * BLOCK_SECONDS  # how far away a sample can affect the gain
_ALLOWED_RATIO = 10 ** (3 / 10)
_INAUDIBLE_POWER = 1e-7  # -70 dB: faint noise in the original's digital silence is left alone


@kernel
def block_powers(samples: np.ndarray, first: int, rate: int, first_block: int, powers: np.ndarray) -> None:
    """Mean squares of a track's blocks from `first_block` on, given its samples from `first` on."""
    size = rate * BLOCK_SECONDS
    for block in range(len(powers)):
        start, stop = round((first_block + block) * size), round((first_block + block + 1) * size)
        total = 0.0
        for n in range(max(start - first, 0), min(stop - first, len(samples))):
            total += np.float64(samples[n]) ** 2
        powers[block] = total / max(stop - start, 1)


@kernel
def hold_down(
    samples: np.ndarray, first: int, rate: int, first_block: int, reference_powers: np.ndarray
) -> np.ndarray:
    """Turn `samples` down in place to 3 dB above the reference's short-term level; gives each block's gain.

    Blocks lie on the track's own grid, so excerpts that overlap agree except within reach of their ends.
    """
    count = len(reference_powers)
    powers, limits, gains = np.empty(count), np.empty(count), np.empty(count)
    block_powers(samples, first, rate, first_block, powers)
    for block in range(count):
        power, allowed = 0.0, 0.0
        for near in range(max(block - _SPAN, 0), min(block + _SPAN + 1, count)):
            power += powers[near]
            allowed += _ALLOWED_RATIO * reference_powers[near] + _INAUDIBLE_POWER
        limits[block] = np.sqrt(allowed / power) if power > allowed else 1.0
    for block in range(count):
        gains[block] = 1.0
        for near in range(max(block - _SPAN - 1, 0), min(block + _SPAN + 2, count)):
            gains[block] = min(gains[block], limits[near])
    for n in range(len(samples)):
        place = min(max((first + n) / (rate * BLOCK_SECONDS) - first_block - 0.5, 0.0), count - 1.0)
        block = int(place)
        samples[n] *= gains[block] + (place - block) * (gains[min(block + 1, count - 1)] - gains[block])
    return gains
