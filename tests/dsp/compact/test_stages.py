"""Each fast stage against a plain reference."""

import itertools

import numpy as np
import pytest
from scipy import linalg, signal

from dsp.compact import (
    analysis,
    decoder,
    encoder,
    envelope,
    ingredients,
    lsf,
    pitch,
    search,
    spectra,
    synthesis,
    tables,
    tracks,
)
from dsp.compact.layout import RATES
from dsp.compact.outlook import Target
from dsp.compact.rate import Segment, estimate
from dsp.levinson import levinson_columns
from dsp.scores import stoi


@pytest.mark.parametrize("rate", RATES)
def test_spectra_match_numpy_and_invert(rate):
    hop, (window, complement) = rate // 100, ingredients.windows(rate)
    samples = np.random.default_rng(0).normal(size=64 * hop).astype(np.float32)
    spectrum = spectra.analyse(samples, 0, hop, 64, window)
    for slot in (2, 17, 40):
        start = slot * hop - (len(window) - hop) // 2
        expected = np.fft.rfft(samples[start : start + len(window)] * window)
        np.testing.assert_allclose(spectrum[0, :, slot] + 1j * spectrum[1, :, slot], expected, atol=1e-5)
    inside = slice(2 * hop, 62 * hop)
    np.testing.assert_allclose(
        spectra.overlap_add(spectrum, hop, complement)[inside], samples[inside], atol=1e-5
    )


@pytest.mark.parametrize("order", [10, 16])
def test_line_spectral_frequencies_give_back_the_predictor(speech, order):
    windowed = speech[8000:8256] * np.hanning(256)
    correlation = np.correlate(windowed, windowed, "full")[255 : 256 + order] * np.append(
        1.001, np.ones(order)
    )
    frequencies = envelope.to_frequencies(levinson_columns(correlation[:, None])[0].T.copy())
    assert (np.diff(frequencies, prepend=0, append=np.pi) > 0).all()
    expected = linalg.solve_toeplitz(correlation[:-1], correlation[1:])
    np.testing.assert_allclose(envelope.filters(frequencies)[0], expected, atol=0.01)


def test_any_frequencies_give_a_stable_filter_once_spaced():
    for frequencies in np.random.default_rng(0).uniform(-1, 4, (20, 10)) * 0.3 + np.linspace(0, 2.5, 10):
        lsf.space_apart(frequencies, 0.05)
        assert np.abs(np.roots([1, *-envelope.filters(frequencies[None])[0]])).max() < 1 + 1e-9


def test_the_envelope_gets_closer_as_it_is_worth_more(speech):
    used, frequencies = tables.load(8000, 8), analysis.analyse(speech, range(24000), 8000).frequencies
    errors = []
    for worth in (100, 1e3, 1e4, 1e5):
        weights = np.full(frequencies.shape, worth, np.float32)
        codes, sent = envelope.quantize(
            frequencies, weights, used.predictor, used.books, used.prices["depth"], used.prices["entry"]
        )
        np.testing.assert_array_equal(sent, envelope.dequantize(codes, used.predictor, used.books))
        errors.append(np.std(frequencies - sent))
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[0] / 4


def test_a_track_is_the_cheapest_of_all():
    random = np.random.default_rng(0)
    ideal, weights, contexts = random.uniform(0, 4, 5), random.uniform(0, 2, 5), random.integers(0, 2, 5)
    bits = random.uniform(0, 5, (2, 5, 5)).astype(np.float32)

    def cost(track):
        return (weights * (track - ideal) ** 2).sum() + bits[contexts, (0, *track[:-1]), track].sum()

    assert tuple(tracks.follow(ideal, weights, contexts, bits)) == min(
        itertools.product(range(5), repeat=5), key=cost
    )


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("hertz", [70, 123, 290])
def test_the_pitch_is_a_whole_number_of_periods_and_noise_has_none(rate, hertz):
    time = np.arange(rate) / rate
    buzz = sum(np.cos(2 * np.pi * hertz * k * time) / k for k in range(1, 3500 // hertz)) / 8
    clip = np.concatenate([buzz, np.random.default_rng(0).normal(0, 0.02, rate)])
    coded = estimate(clip, range(len(clip)), tables.load(rate, 8))
    periods = pitch.periods(coded.lags, coded.gains, rate)[40:360] / pitch.PHASES * hertz / rate
    assert np.mean(np.abs(periods / np.rint(periods) - 1) < 0.01) > 0.95
    assert np.median(coded.gains[10:90]) >= 5
    assert np.mean(coded.gains[110:] > 0) < 0.2


def test_the_trellis_gains_a_decibel_over_a_scalar_quantizer_of_the_same_rate():
    slots, step, noise = 200, 0.15, np.random.default_rng(0).normal(size=16000).astype(np.float32)

    def filled(value, *shape):
        return np.full(shape, value, np.float32)

    target = Target(
        residual=noise,
        filters=filled(0, 2 * slots, 16),
        periods=np.full(4 * slots, 400),
        taps=filled(0, 4 * slots, 8),
        weighting=np.tile(np.eye(1, 17, dtype=np.float32), (slots, 1)),
        steps=filled(step, slots),
        penalties=filled(0, slots),
        prices=filled(0, slots, 4, 16),
        recent_scales=filled(0, slots),
    )
    error = noise - step * search.find_pulses(target)
    assert 10 * np.log10((2 * step) ** 2 / 12 / np.mean(error**2)) > 1.0


@pytest.mark.parametrize("rate", RATES)
def test_the_noise_follows_the_weighting(speech, rate):
    clip, used = signal.resample_poly(speech[:32000], rate // 8000, 1), tables.load(rate, 24)
    segment = Segment(clip, used, range(len(clip)))
    weighted_errors = []
    for sharpness in (5, 7):
        plan = encoder.make_plan(segment.analysis, segment.weighting, 5, 1, used)
        coded = encoder.quantize(plan, sharpness, False, used)
        plain = synthesis.speech(synthesis.excitation(coded, used), synthesis.filters(coded.envelope, used))
        error = np.pad(clip / 2.0**coded.exponent - plain, (16, 0))
        windows = np.lib.stride_tricks.sliding_window_view(error, 17).reshape(400, -1, 17)[..., ::-1]
        weighted_errors.append(
            np.mean(np.einsum("snk,sk->sn", windows, segment.weighting.filters) ** 2, axis=1)
        )
    coarse, fine = np.log(weighted_errors)
    assert np.median(coarse - fine) == pytest.approx(2, abs=0.6)
    assert fine.std() < np.log(np.mean(error[16:].reshape(400, -1) ** 2, axis=1)).std() / 2


def test_the_post_filter_helps(speech):
    clip, used = speech[:32000], tables.load(8000, 3)
    coded = estimate(clip, range(len(clip)), used)
    plain = synthesis.speech(synthesis.excitation(coded, used), synthesis.filters(coded.envelope, used))
    assert stoi(clip, decoder.render(coded, used), 8000) > stoi(clip, plain, 8000) + 0.005
