"""The post-filter: takes quantizing noise out of the decoded speech, and fills in what got no bits.

Each short-time spectrum is remade from five ingredients: the speech; the speech one pitch period earlier,
and one later; those of its bins that stand above the envelope; and noise in the shape of the envelope. A
small convolutional network, which also sees the coded values, sets the amount of each in every band.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import pitch, spectra
from dsp.compact.lanes import LANES, load, root, store
from dsp.compact.layout import BLOCKS, FINENESSES, LAGS, SEGMENT_FRAMES, SLOTS, Coded, frame_length
from dsp.compact.matrices import accumulate, aligned, multiply, scratch
from dsp.compact.pitch import PHASES, TAPS
from dsp.compact.tables import Tables, read
from dsp.kernel import kernel

BANDS = 32
INGREDIENTS = 5
FEATURES = 4 * BANDS + 8
REACHES = (1, 2, 4, 1)  # of the network's layers, in slots
_FULL_STRENGTH_KBPS = {8000: 9, 16000: 13}


@dataclass(frozen=True)
class Ingredients:
    """Spectra are (2, bins, columns)."""

    speech: Floats
    earlier: Floats
    later: Floats
    envelope: Floats
    """(bins, columns): the magnitude that the coded level and filter imply."""
    features: Floats
    """(FEATURES, columns): what the network sees."""


def enhance(speech: Floats, coded: Coded, filters: Floats, tables: Tables) -> Floats:
    parts, hop = prepare(speech, coded, filters, tables), frame_length(tables.rate) // SLOTS
    outputs = _run(read(f"postfilter-{tables.rate}"), parts.features) * np.float32(strength(tables))
    gain, earlier, later, peaks, fill = outputs.reshape(INGREDIENTS, BANDS, -1)
    gain = np.exp(np.clip(gain, -5, 1.25))
    amounts = np.stack(
        [gain * (1 - (earlier + later) / 2), gain * earlier / 2, gain * later / 2, gain * peaks, fill]
    )
    mixed = _mix(
        amounts,
        band_places(tables.rate),
        parts.speech,
        parts.earlier,
        parts.later,
        parts.envelope,
        noise(tables.rate),
    )
    return spectra.overlap_add(mixed, hop, windows(tables.rate)[1])[: len(speech)]


def strength(tables: Tables) -> float:
    """The finer the quantizing, the less there is to mend."""
    return min(1.0, (_FULL_STRENGTH_KBPS[tables.rate] / tables.kbps) ** 1.5)


def prepare(speech: Floats, coded: Coded, filters: Floats, tables: Tables) -> Ingredients:
    rate, slots = tables.rate, len(coded.levels)
    hop, columns = frame_length(rate) // SLOTS, spectra.columns_for(slots)
    lags = _nearest_voiced(coded.lags, coded.gains)
    signals = _neighbouring_periods(speech, pitch.periods(lags, np.ones_like(lags), rate), _SHIFTS)
    now, earlier, later = (spectra.analyse(signal, 0, hop, columns, windows(rate)[0]) for signal in signals)

    polynomials, levels = (
        np.zeros((filters.shape[1] + 1, columns), np.float32),
        np.full(columns, 1e-7, np.float32),
    )
    polynomials[0], polynomials[1:, :slots] = 1, -(filters[::2] + filters[1::2]).T / 2
    levels[:slots] = tables.levels[coded.levels]
    envelope = _envelope(multiply(_fourier(rate, len(polynomials)), polynomials), levels)

    features = np.zeros((FEATURES, columns), np.float32)
    _band_features(now, earlier, later, envelope, levels, band_places(rate), features)
    features[: 2 * BANDS] = np.log(features[: 2 * BANDS])
    features[:BANDS] *= 0.5
    features[BANDS : 2 * BANDS] *= 0.25
    density = np.count_nonzero(coded.pulses.reshape(slots, -1), axis=1) / hop
    features[4 * BANDS :, :slots] = np.broadcast_arrays(
        np.log(levels[:slots]) / 2 + 2.5,
        coded.fineness * (4 / FINENESSES) - 1,
        coded.fineness == 0,
        pitch.GAINS[coded.gains] * 2 - 1,
        lags * (4 / LAGS) - 2,
        np.sqrt(density) * 3 - 1,
        np.log(tables.kbps / 6),
        1,
    )
    features[:, slots:] = 0
    return Ingredients(now, earlier, later, envelope, features)


def _run(network: dict[str, Floats], features: Floats) -> Floats:
    """The last feature is always one, and serves as the bias."""
    hidden = multiply(network["first"], features)
    for weights, reach in zip(network["middle"], REACHES, strict=True):
        accumulate(hidden, weights, hidden.copy(), reach, 0.0)
    outputs = multiply(network["direct"], features)
    accumulate(outputs, network["last"], hidden, 0, 0.0)
    return np.clip(outputs, -5, 2, out=outputs)


@cache
def windows(rate: int) -> tuple[Floats, Floats]:
    """For analysis, with unit energy, and for synthesis."""
    hop = frame_length(rate) // SLOTS
    size = spectra.window_length(hop)
    sine = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    analysis, synthesis = sine / np.sqrt(size / 2), sine**2
    synthesis /= np.bincount(np.arange(size) % hop, analysis * synthesis)[np.arange(size) % hop]
    return analysis.astype(np.float32), synthesis.astype(np.float32)


@cache
def band_places(rate: int) -> Floats:
    """For each bin, its place among the bands: 2.25 is three parts of band 2 and one of band 3."""
    bins = len(windows(rate)[0]) // 2 + 1
    centres = spectra.band_centres(rate, BANDS, 800 if rate == 8000 else 500)
    return np.minimum(np.interp(np.arange(bins), centres, np.arange(BANDS)), BANDS - 1.001).astype(np.float32)


@cache
def noise(rate: int) -> Floats:
    """The spectra of one segment of white noise, evened out so that it adds no flutter of its own."""
    hop, columns = frame_length(rate) // SLOTS, spectra.columns_for((SEGMENT_FRAMES + 1) * SLOTS)
    signal: Floats = np.random.RandomState(0).uniform(
        -1, 1, columns * hop
    )  # numpy never changes this generator
    for _ in range(2):
        spectrum = spectra.analyse(signal, 0, hop, columns, windows(rate)[0])
        spectrum /= np.sqrt(spectrum[0] ** 2 + spectrum[1] ** 2 + 1e-2)
        signal = spectra.overlap_add(spectrum, hop, windows(rate)[1])
    return spectrum


@cache
def _fourier(rate: int, terms: int) -> Floats:
    """Rows of cosines and sines in turn, for each bin and one more."""
    size = len(windows(rate)[0])
    angles = 2 * np.pi / size * np.outer(np.arange(size // 2 + 2), np.arange(terms))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, terms).astype(np.float32)


_DISTANCES = np.arange(TAPS) - TAPS // 2 + np.arange(PHASES)[:, None] / PHASES
_SHIFTS = (np.sinc(_DISTANCES) * np.sinc(_DISTANCES / 4.5)).astype(np.float32)


@kernel
def _nearest_voiced(lags: Integers, gains: Integers) -> Integers:
    """Voicing often starts before the encoder finds it worth coding, and outlasts that."""
    filled, last = np.full(len(lags), LAGS // 2), -1
    for slot in range(len(lags)):
        if gains[slot]:
            filled[(last + slot + 1) // 2 if last >= 0 else 0 : slot] = lags[slot]
            last = slot
        if last >= 0:
            filled[slot] = lags[last]
    return filled


@kernel
def _neighbouring_periods(speech: Floats, periods: Integers, shifts: Floats) -> Floats:
    """Rows: the speech, the speech one period earlier, and one period later."""
    size = len(speech) // len(periods)
    margin = (BLOCKS + 1) * size
    padded, signals = (
        np.zeros(len(speech) + 2 * margin, np.float32),
        np.zeros((3, len(speech) + LANES), np.float32),
    )
    for n in range(len(speech)):
        padded[margin + n] = signals[0, n] = speech[n]
    for block in range(len(periods)):
        next_block = min(block + (periods[block] // PHASES + size // 2) // size, len(periods) - 1)
        for row, delay in ((1, periods[block]), (2, -periods[next_block])):
            pitch.delay(
                padded, margin + block * size, delay, shifts[delay % PHASES], signals[row], block * size, size
            )
    signals[:, len(speech) :] = 0
    return signals


@kernel
def _envelope(response: Floats, levels: Floats) -> Floats:
    bins, columns = len(response) // 2 - 1, len(levels)
    envelope = scratch(bins * columns).reshape(bins, columns)
    for k in range(bins):
        for column in range(0, columns, LANES):
            real, imaginary = (
                load(response, 2 * k * columns + column),
                load(response, (2 * k + 1) * columns + column),
            )
            store(
                envelope,
                k * columns + column,
                load(levels, column) / root(real * real + imaginary * imaginary + 1e-5),
            )
    return envelope


@kernel
def _band_features(
    now: Floats,
    earlier: Floats,
    later: Floats,
    envelope: Floats,
    levels: Floats,
    places: Floats,
    features: Floats,
) -> None:
    """By band: power over the envelope's, the envelope's over the level's, and likeness to each neighbour."""
    bins, columns = envelope.shape
    sums, widths = aligned(6 * BANDS * columns), np.zeros(BANDS, np.float32)
    for k in range(bins):
        band = int(places[k])
        upper = places[k] - np.float32(band)
        widths[band], widths[band + 1] = widths[band] + 1 - upper, widths[band + 1] + upper
        for column in range(0, columns, LANES):
            real, imaginary = k * columns + column, (bins + k) * columns + column
            x, y, level = load(now, real), load(now, imaginary), load(envelope, real)
            a, b, c, d = (
                load(earlier, real),
                load(earlier, imaginary),
                load(later, real),
                load(later, imaginary),
            )
            at = band * 6 * columns + column
            for term in (
                x * x + y * y,
                level * level,
                x * a + y * b,
                a * a + b * b,
                x * c + y * d,
                c * c + d * d,
            ):
                share = term * upper
                store(sums, at, load(sums, at) + (term - share))
                store(sums, at + 6 * columns, load(sums, at + 6 * columns) + share)
                at += columns
    for band in range(BANDS):
        for column in range(0, columns, LANES):
            at, to, apart = band * 6 * columns + column, band * columns + column, BANDS * columns
            implied, level = load(sums, at + columns), load(levels, column)
            power = load(sums, at) + implied * 2e-3
            store(features, to, power / implied)
            store(features, to + apart, implied / (level * level * widths[band]))
            store(
                features,
                to + 2 * apart,
                load(sums, at + 2 * columns) * 3 / (power + load(sums, at + 3 * columns)),
            )
            store(
                features,
                to + 3 * apart,
                load(sums, at + 4 * columns) * 3 / (power + load(sums, at + 5 * columns)),
            )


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
                here, hiss = (
                    real + part * bins * columns,
                    load(noise, (part * bins + k) * noise.shape[2] + column),
                )
                store(
                    now,
                    here,
                    load(now, here) * own
                    + load(earlier, here) * before
                    + load(later, here) * after
                    + hiss * fill,
                )
    return now


@kernel(_nrt=False)
def _between(amounts: Floats, at: int, upper: float) -> Floats:
    lower = load(amounts, at)
    return lower + (load(amounts, at + amounts.shape[2]) - lower) * upper
