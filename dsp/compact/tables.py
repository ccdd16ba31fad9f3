"""The trained tables, which `tools/train_compact.py` makes. They are part of the format.

Each sample rate has an envelope quantizer and a post-filter. All else is stored for a few bit rates and
interpolated, so that quality has no steps.
"""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import entropy
from dsp.compact.tuning import Tuning

FOLDER = Path(__file__).parent / "trained"
ANCHORS = {8000: (22, 42, 90, 260), 16000: (28, 60, 120, 300)}  # in tenths of a kbit/s


@dataclass(frozen=True, eq=False)
class Tables:
    rate: int
    kbps: float
    predictor: Floats
    """(1 + order, order): the mean line spectral frequencies, then the matrix that predicts them."""
    books: Floats
    """(STAGES, order, STAGE_SIZE)"""
    cumulative: Integers
    tuning: Tuning
    levels: Floats
    unpredicted: Floats
    """For each pitch gain, the share of the level that is left for the pulses."""
    steps: Floats
    """For each fineness, the step as a share of that."""
    taps: Floats
    """(PITCH_GAINS, PHASES, TAPS)"""
    recent_scales: Integers
    """For each fineness, from the sum of recent magnitudes to their class, in 256ths."""

    @cached_property
    def bits(self) -> Floats:
        """What each cell of the entropy model costs, with the plain bits that follow a pulse."""
        shares = np.mod(np.diff(self.cumulative.astype(np.int64), prepend=0), 1 << entropy.PRECISION)
        bits = (entropy.PRECISION - np.log2(shares)).astype(np.float32)
        ranks = by_field(bits)["rank"]
        ranks[..., 1:] += 1
        ranks[..., -1] += 10
        return bits

    @cached_property
    def prices(self) -> dict[str, Floats]:
        return by_field(self.bits)

    @cached_property
    def pulse_prices(self) -> Floats:
        """The prices of ranks as the search wants them: (fineness, voiced, 4, context)."""
        bits = self.prices["rank"]
        ranks, odds = np.arange(entropy.RANKS - 3), np.exp2(-bits[..., 2:-1])
        slope = (odds * (bits[..., 2:-1] - bits[..., 2:3])).sum(-1) / (odds * ranks).sum(-1)
        slope = np.maximum(slope, np.minimum(bits[..., 3] - bits[..., 2], 3))
        return np.stack([bits[..., 0], bits[..., 1], bits[..., 2], slope], axis=2).astype(np.float32)


def by_field(cells: np.ndarray) -> dict[str, np.ndarray]:
    """Views of a flat array that has a value for each cell of the entropy model."""
    parts = np.split(cells, entropy.STARTS[1:-1])
    return {
        name: part.reshape(shape) for (name, shape), part in zip(entropy.SHAPES.items(), parts, strict=True)
    }


def between_anchors(rate: int, kbps: float) -> tuple[int, int]:
    """The anchor at or below a bit rate, and the next one's share in 64ths. Only integers decide them."""
    anchors = ANCHORS[rate]
    tenths = min(max(int(kbps * 10), anchors[0]), anchors[-1])
    lower = min(bisect_right(anchors, tenths), len(anchors) - 1) - 1
    return lower, 64 * (tenths - anchors[lower]) // (anchors[lower + 1] - anchors[lower])


def interpolate(stored: Mapping[str, np.ndarray], rate: int, kbps: float) -> Tables:
    lower, share = between_anchors(rate, kbps)

    def mixed(values: np.ndarray) -> np.ndarray:
        weighted = values[lower] * (64 - share) + values[lower + 1] * share
        return weighted // 64 if values.dtype.kind == "i" else weighted / 64

    frequencies = stored["frequencies"].astype(np.int64)
    # Each row's frequencies add up to the same power of two, so one running sum serves them all.
    cumulative = (mixed(np.cumsum(frequencies, axis=1)) - 1) % (1 << entropy.PRECISION) + 1
    scales = {
        name: mixed(stored[name]) for name in ("levels", "unpredicted", "steps", "taps", "recent_scales")
    }
    return Tables(
        rate, kbps, stored["predictor"], stored["books"], cumulative.astype(np.uint16),
        Tuning(*mixed(stored["tuning"]).tolist()), **scales,
    )  # fmt: skip


@lru_cache(maxsize=8)
def load(rate: int, kbps: float) -> Tables:
    return interpolate(read(f"coder-{rate}"), rate, kbps)


@cache
def read(name: str) -> dict[str, np.ndarray]:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return {
            key: values.astype(np.float32) if values.dtype == np.float16 else values
            for key, values in stored.items()
        }
