"""What the post-filter works with: short-time spectra of the decoded speech, and their features by band."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import pitch, spectra
from dsp.compact.layout import BLOCKS, FINENESSES, LAGS, SEGMENT_FRAMES, SLOTS, Coded, frame_length
from dsp.compact.pitch import PHASES, TAPS
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from dsp.lanes import LANES, load, root, store
from dsp.matrices import aligned, multiply, scratch

BANDS = 32
FEATURES = 4 * BANDS + 8
_DISTANCES = np.arange(TAPS) - TAPS // 2 + np.arange(PHASES)[:, None] / PHASES
_SHIFTS = (np.sinc(_DISTANCES) * np.sinc(_DISTANCES / 4.5)).astype(np.float32)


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


def prepare(speech: Floats, coded: Coded, filters: Floats, tables: Tables) -> Ingredients:
    rate, slots = tables.rate, len(coded.levels)
    hop, columns = frame_length(rate) // SLOTS, spectra.columns_for(slots)
    lags = _nearest_voiced(coded.lags, coded.gains)
    signals = _neighbouring_periods(speech, pitch.periods(lags, np.ones_like(lags), rate), _SHIFTS)
    now, earlier, later = (spectra.analyse(signal, 0, hop, columns, windows(rate)[0]) for signal in signals)

    polynomials = np.zeros((filters.shape[1] + 1, columns), np.float32)
    levels = np.full(columns, 1e-7, np.float32)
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
    random = np.random.RandomState(0)  # numpy never changes this generator
    signal: Floats = random.uniform(-1, 1, columns * hop)
    for _ in range(2):
        spectrum = spectra.analyse(signal, 0, hop, columns, windows(rate)[0])
        spectrum /= np.sqrt(spectrum[0] ** 2 + spectrum[1] ** 2 + 1e-2)
        signal = spectra.overlap_add(spectrum, hop, windows(rate)[1])
    return spectrum


@cache
def _fourier(rate: int, terms: int) -> Floats:
    """Rows of cosines and sines in turn, for each bin."""
    size = len(windows(rate)[0])
    angles = 2 * np.pi / size * np.outer(np.arange(size // 2 + 1), np.arange(terms))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, terms).astype(np.float32)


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
    padded = np.zeros(len(speech) + 2 * margin, np.float32)
    signals = np.zeros((3, len(speech) + LANES), np.float32)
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
    bins, columns = len(response) // 2, len(levels)
    envelope = scratch(bins * columns).reshape(bins, columns)
    for k in range(bins):
        for column in range(0, columns, LANES):
            real = load(response, 2 * k * columns + column)
            imaginary = load(response, (2 * k + 1) * columns + column)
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
            a = load(earlier, real)
            b = load(earlier, imaginary)
            c = load(later, real)
            d = load(later, imaginary)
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
