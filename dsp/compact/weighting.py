"""Where the quantizing noise should go: how much of it each band of each slot can bear.

A formula gives that from the levels around, and a small network corrects it. The search sees the result as a
weighting filter, which would turn exactly that noise white. One number, the `sharpness`, lowers the noise
everywhere at once (in natural logarithms of power), and so sets the bit rate.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from dsp.arrays import Floats
from dsp.compact import network
from dsp.compact.analysis import BANDS, Analysis, band_shapes, cosine_transform
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from dsp.lanes import LANES
from dsp.levinson import levinson_columns
from dsp.matrices import multiply

FEATURES = 2 * BANDS + 3
_KNOTS = (150, 400, 1000, 2200, 3800, 7000)  # Hz


@dataclass(frozen=True)
class Weighting:
    filters: Floats
    """(slots, LANES + 1): the taps of an FIR filter, for a sharpness of zero."""
    ratios: Floats
    """(BANDS, slots): the power of the signal over that of the noise, for a sharpness of zero."""
    widths: Floats
    """(BANDS, 1): each band's share of the spectrum."""

    def wanted(self, scale: Floats | float) -> Floats:
        """(BANDS, slots): the same ratios, with the noise divided by `scale`."""
        return self.ratios * np.asarray(scale, np.float32)

    def share_heard(self, sharpness: float) -> Floats:
        """For each slot, how much of the spectrum stands above the noise."""
        wanted = self.wanted(math.exp(sharpness))
        return self.mean(wanted / (1 + wanted))

    def mean(self, by_band: Floats) -> Floats:
        return (by_band * self.widths).sum(0)


def weigh(analysis: Analysis, tables: Tables) -> Weighting:
    hertz, widths, spreading, cosines = _geometry(tables.rate)
    slots, power, tuning = analysis.slots, analysis.power, tables.tuning
    masking = power + math.exp(tuning.spreading) * multiply(spreading, power)
    masking = masking + (math.exp(tuning.threshold) * (500 / (hertz + 500)) ** 2).astype(np.float32)
    heard = np.sqrt(np.sqrt(masking))
    tilt = np.interp(np.log(hertz), np.log(_KNOTS), [getattr(tuning, f"noise_{knot}") for knot in _KNOTS])
    noise = np.exp(
        tuning.own_band * np.log(masking)
        + tuning.own_slot * 4 * np.log(heard.mean(0))
        + tuning.syllable * 2 * np.log(_smoothed(heard * heard, slots, 0.9))
        + tilt.astype(np.float32)
    )
    if tuning.learned:
        sensitivity = network.run(f"weighting-{tables.rate}", features(analysis, tables.kbps))
        noise *= np.exp(-tuning.learned * np.maximum(sensitivity, -2))
    correlations = multiply(cosines, noise)[:, :slots].astype(np.float64)
    correlations[0] *= 1 + 2e-5
    polynomials, missed = levinson_columns(correlations)
    filters = np.ascontiguousarray((polynomials / np.sqrt(missed * analysis.loudness)).T, np.float32)
    return Weighting(filters, (power / noise)[:, :slots], widths)


def features(analysis: Analysis, kbps: float) -> Floats:
    """What the network sees: the shape of the spectrum, its flatness and its level, and the bit rate."""
    levels = np.log(analysis.power + 1e-6) / 3
    mean = levels.mean(0)
    constants = np.full((2, len(mean)), [[math.log(kbps / 6)], [1]], np.float32)
    return np.vstack([levels - mean, analysis.flatness * 8 - 5.5, mean + 1, constants])


@cache
def _geometry(rate: int) -> tuple[Floats, Floats, Floats, Floats]:
    shapes = band_shapes(rate)
    hertz = (shapes * np.linspace(0, rate / 2, shapes.shape[1])).sum(1) / shapes.sum(1)
    above = np.subtract.outer(np.arange(BANDS), np.arange(BANDS))
    spreading = np.where(above > 0, 0.35, 0.2) ** np.abs(above)  # masking reaches further upwards
    cosines = np.einsum("lk,bk->lb", cosine_transform(shapes.shape[1], LANES), shapes)
    widths = cosines[0][:, None]
    return hertz[:, None], widths.astype(np.float32), spreading.astype(np.float32), cosines.astype(np.float32)


@kernel
def _smoothed(values: Floats, slots: int, memory: float) -> Floats:
    """Averaged over time, forwards and then backwards."""
    smooth = values.copy()
    for slot in range(1, slots):
        for band in range(len(values)):
            smooth[band, slot] += memory * (smooth[band, slot - 1] - smooth[band, slot])
    for slot in range(slots - 2, -1, -1):
        for band in range(len(values)):
            smooth[band, slot] += memory * (smooth[band, slot + 1] - smooth[band, slot])
    return smooth
