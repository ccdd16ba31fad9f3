import math
from dataclasses import astuple

import numpy as np
import pytest
import soxr

from dsp import scores


def noisy(samples, deviation):
    return samples + np.random.default_rng(0).normal(0, deviation, len(samples)).astype(np.float32)


def test_scores_of_a_known_error():
    ones = np.ones(480)
    other = ones + np.repeat([0.1, 0.0, 10.0], 160)
    assert scores.mse(ones, other) == pytest.approx(100.01 / 3)
    assert scores.snr_db(ones, other) == pytest.approx(10 * math.log10(3 / 100.01))
    assert scores.segmental_snr_db(ones, other, 8000) == pytest.approx((20 + 35 - 10) / 3)


def test_sums_of_segments_add_up_to_the_whole(speech):
    speech = np.tile(speech, 4)[:-7]
    other = noisy(speech, 0.01)
    parts = [
        scores.error_sums(speech[i : i + 8000], other[i : i + 8000]) for i in range(0, len(speech), 8000)
    ]
    assert astuple(sum(parts, scores.ErrorSums())) == pytest.approx(astuple(scores.error_sums(speech, other)))


def test_undefined_scores_are_nan(speech):
    silence = np.zeros(8000)
    assert scores.snr_db(speech, speech) == math.inf
    assert math.isnan(scores.snr_db(silence, silence))
    for score in (scores.segmental_snr_db, scores.stoi, scores.pesq):
        assert math.isnan(score(silence, silence, 8000))
    for score in (scores.stoi, scores.pesq):
        assert math.isnan(score(speech[:1], speech[:1], 8000))


@pytest.mark.parametrize("rate", [8000, 10000, 16000, 44100])
def test_stoi_equals_pystoi(speech, rate):
    import pystoi

    paused = soxr.resample(np.insert(speech[:30000], 9000, np.zeros(4000)), 8000, rate)
    for other in (noisy(paused, 0.003), noisy(paused, 0.2), np.sign(paused), paused * 0):
        assert scores.stoi(paused, other, rate) == pytest.approx(pystoi.stoi(paused, other, rate), abs=1e-5)


@pytest.mark.skipif(not scores.has_pesq(), reason="pesq is optional")
def test_pesq_falls_with_noise_also_on_long_input(speech):
    assert scores.pesq(speech, speech, 8000) > 4.5
    long = np.tile(speech, 3)
    assert scores.pesq(long, noisy(long, 0.02), 8000) < 2.5
