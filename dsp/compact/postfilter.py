"""The post-filter: takes quantizing noise out of the decoded speech, and fills in what got no bits.

Each short-time spectrum is remade from five ingredients: the speech; the speech one pitch period earlier,
and one later; those of its bins that stand above the envelope; and noise in the shape of the envelope. A
small convolutional network, which also sees the coded values, sets the amount of each in every band.
"""

import numpy as np

from dsp.arrays import Floats
from dsp.compact import network, spectra
from dsp.compact.ingredients import BANDS, band_places, noise, prepare, windows
from dsp.compact.lanes import LANES, load, store
from dsp.compact.layout import SLOTS, Coded, frame_length
from dsp.compact.tables import Tables
from dsp.kernel import kernel

INGREDIENTS = 5
_FULL_STRENGTH_KBPS = {8000: 9, 16000: 13}


def enhance(speech: Floats, coded: Coded, filters: Floats, tables: Tables) -> Floats:
    parts, hop = prepare(speech, coded, filters, tables), frame_length(tables.rate) // SLOTS
    outputs = network.run(f"postfilter-{tables.rate}", parts.features) * np.float32(strength(tables))
    gain, earlier, later, peaks, fill = outputs.reshape(INGREDIENTS, BANDS, -1)
    gain = np.exp(np.clip(gain, -5, 1.25))
    amounts = np.stack(
        [gain * (1 - (earlier + later) / 2), gain * earlier / 2, gain * later / 2, gain * peaks, fill]
    )
    places, hiss = band_places(tables.rate), noise(tables.rate)
    mixed = _mix(amounts, places, parts.speech, parts.earlier, parts.later, parts.envelope, hiss)
    return spectra.overlap_add(mixed, hop, windows(tables.rate)[1])[: len(speech)]


def strength(tables: Tables) -> float:
    """The finer the quantizing, the less there is to mend."""
    return min(1.0, (_FULL_STRENGTH_KBPS[tables.rate] / tables.kbps) ** 1.5)


@kernel
def _mix(
    amounts: Floats,
    places: Floats,
    now: Floats,
    earlier: Floats,
    later: Floats,
    envelope: Floats,
    noise: Floats,
) -> Floats:
    """In place of `now`."""
    bins, columns = envelope.shape
    for k in range(bins):
        band = int(places[k])
        upper = places[k] - np.float32(band)
        for column in range(0, columns, LANES):
            at, apart, real = band * columns + column, BANDS * columns, k * columns + column
            level, x, y = load(envelope, real), load(now, real), load(now, real + bins * columns)
            power = x * x + y * y
            peak = power / (power + level * level * 0.5) - 0.5
            own = _between(amounts, at, upper) + _between(amounts, at + 3 * apart, upper) * peak
            before, after = _between(amounts, at + apart, upper), _between(amounts, at + 2 * apart, upper)
            fill = _between(amounts, at + 4 * apart, upper) * level
            for part in range(2):
                here = real + part * bins * columns
                hiss = load(noise, (part * bins + k) * noise.shape[2] + column)
                neighbours = load(earlier, here) * before + load(later, here) * after
                store(now, here, load(now, here) * own + neighbours + hiss * fill)
    return now


@kernel(_nrt=False)
def _between(amounts: Floats, at: int, upper: float) -> Floats:
    lower = load(amounts, at)
    return lower + (load(amounts, at + amounts.shape[2]) - lower) * upper
