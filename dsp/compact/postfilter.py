"""The post-filter: takes quantizing noise out of the decoded speech, and fills in what got no bits.

Each short-time spectrum is remade from five ingredients: the speech; the speech one pitch period earlier,
and one later; those of its bins that stand above the envelope; and noise in the shape of the envelope. A
small convolutional network, which also sees the coded values, sets the amount of each in every band.

The network knows speech, and would take a pure tone for a fault. So it may change no bin by much more than
the noise that quantizing can have left there.
"""

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.compact import network, spectra
from dsp.compact.ingredients import BANDS, band_places, noise, prepare, windows
from dsp.compact.layout import RATIOS, SLOTS, Coded, frame_length
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from dsp.lanes import LANES, load, root, smaller, store

INGREDIENTS = 5
_FULL_STRENGTH_KBPS = {8000: 9, 16000: 13}
_MOST_CHANGE = 40  # in power, over the noise


def enhance(speech: Floats, coded: Coded, filters: Floats, tables: Tables) -> Floats:
    parts, hop = prepare(speech, coded, filters, tables), frame_length(tables.rate) // SLOTS
    outputs = network.run(f"postfilter-{tables.rate}", parts.features) * np.float32(strength(tables))
    gain, earlier, later, peaks, fill = outputs.reshape(INGREDIENTS, BANDS, -1)
    gain = np.exp(np.clip(gain, -5, 1.25))
    amounts = np.stack(
        [gain * (1 - (earlier + later) / 2), gain * earlier / 2, gain * later / 2, gain * peaks, fill]
    )
    places, hiss = band_places(tables.rate), noise(tables.rate)
    # That noise lies halfway, in decibels, between the excitation's and the same through the filter.
    limits = _MOST_CHANGE * tables.levels[coded.levels] / (1 + RATIOS[coded.fineness])
    limits = stretch(limits, 0, amounts.shape[2], np.float32)
    mixed = _mix(amounts, limits, places, parts.speech, parts.earlier, parts.later, parts.envelope, hiss)
    return spectra.overlap_add(mixed, hop, windows(tables.rate)[1])[: len(speech)]


def strength(tables: Tables) -> float:
    """The finer the quantizing, the less there is to mend."""
    return min(1.0, (_FULL_STRENGTH_KBPS[tables.rate] / tables.kbps) ** 1.5)


@kernel
def _mix(
    amounts: Floats,
    limits: Floats,
    places: Floats,
    now: Floats,
    earlier: Floats,
    later: Floats,
    envelope: Floats,
    noise: Floats,
) -> Floats:
    """In place of `now`. The power of a bin's change stays under its column's limit times the envelope."""
    bins, columns = envelope.shape
    for k in range(bins):
        band = int(places[k])
        upper = places[k] - np.float32(band)
        for column in range(0, columns, LANES):
            at, apart = band * columns + column, BANDS * columns
            real, imaginary = k * columns + column, (bins + k) * columns + column
            level, x, y = load(envelope, real), load(now, real), load(now, imaginary)
            power = x * x + y * y
            peak = power / (power + level * level * 0.5) - 0.5
            own = _between(amounts, at, upper) + _between(amounts, at + 3 * apart, upper) * peak - 1
            before, after = _between(amounts, at + apart, upper), _between(amounts, at + 2 * apart, upper)
            dx = x * own + load(earlier, real) * before + load(later, real) * after
            dy = y * own + load(earlier, imaginary) * before + load(later, imaginary) * after
            share = root(smaller(load(limits, column) * level / (dx * dx + dy * dy), 1))
            fill = _between(amounts, at + 4 * apart, upper) * level
            store(now, real, x + dx * share + load(noise, k * noise.shape[2] + column) * fill)
            store(now, imaginary, y + dy * share + load(noise, (bins + k) * noise.shape[2] + column) * fill)
    return now


@kernel(_nrt=False)
def _between(amounts: Floats, at: int, upper: float) -> Floats:
    lower = load(amounts, at)
    return lower + (load(amounts, at + amounts.shape[2]) - lower) * upper
