import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from dsp import predictor, stability
from dsp.arrays import stretch


def past_matrix(signal, order, start, stop):
    """Row n holds the `order` samples before sample n of the block, the newest first."""
    return toeplitz(signal[start + order - 1 : stop + order - 1], signal[start : start + order][::-1])


def radius(weights):
    return np.abs(np.roots([1, *-weights])).max(initial=0)


@pytest.mark.parametrize(("order", "block"), [(10, 160), (2, 40), (32, 1024), (17, 333)])
def test_the_fit_is_the_least_squares_solution_of_the_toeplitz_system(speech, order, block):
    signal = stretch(speech, -order, 40 * block + block // 2)
    fitted = predictor.fit(signal, order, block)
    assert len(fitted) == 41
    for index, weights in enumerate(fitted):
        start, stop = index * block, min((index + 1) * block, len(signal) - order)
        matrix = past_matrix(signal, order, start, stop)
        expected = np.linalg.lstsq(matrix, signal[start + order : stop + order])[0]
        np.testing.assert_allclose(weights, expected, atol=1e-6)


def test_the_fit_recovers_a_known_filter():
    noise = np.random.default_rng(1).normal(size=50_002)
    fitted = predictor.fit(lfilter([1], [1, -1.3, 0.6], noise), 2, 50_000)
    np.testing.assert_allclose(fitted[0], [1.3, -0.6], atol=0.01)


@pytest.mark.parametrize("signal", [np.zeros(330), np.ones(330), np.sin(0.3 * np.arange(330))])
def test_singular_blocks_are_still_predicted_exactly(signal):
    fitted = predictor.fit(signal, 10, 160)
    assert np.abs(fitted).max() < 3
    assert np.abs(predictor.residual(signal, fitted, 160)).max() < 1e-9


def test_the_matrix_residual_is_the_fir_residual(speech):
    signal = stretch(speech, -10, 9600)
    fitted = predictor.fit(signal, 10, 160)
    missed = predictor.residual(signal, fitted, 160).reshape(-1, 160)
    for index, weights in enumerate(fitted):
        part = signal[index * 160 : index * 160 + 170]
        by_matrix = part[10:] - past_matrix(part, 10, 0, 160) @ weights
        np.testing.assert_allclose(missed[index], by_matrix, atol=1e-14)
        np.testing.assert_allclose(missed[index], lfilter([1, *-weights], [1], part)[10:], atol=1e-14)


@pytest.mark.parametrize(("order", "block"), [(10, 160), (32, 40)])
def test_the_unquantized_round_trip_is_exact_to_rounding(speech, order, block):
    signal = stretch(speech, -order, len(speech) - 7)
    fitted = predictor.fit(signal, order, block)
    stable = stability.shrink(fitted, stability.shrink_amounts(fitted))
    rebuilt = np.concatenate([np.zeros(order), predictor.residual(signal, stable, block)])
    predictor.reconstruct(rebuilt, stable, block, np.inf)
    np.testing.assert_allclose(rebuilt, signal, atol=1e-11)


@given(st.integers(0, 10**6), st.integers(2, 16), st.floats(0.02, 30))
def test_repair_is_the_least_that_brings_the_poles_in(seed, order, spread):
    weights = np.random.default_rng(seed).normal(0, spread, (1, order))
    amounts = stability.shrink_amounts(weights)
    assert (amounts[0] > 0) == (radius(weights[0]) >= stability.UNSTABLE_RADIUS)
    if amounts[0]:
        repaired, almost = (radius(stability.shrink(weights, it)[0]) for it in (amounts, amounts - 1))
        assert repaired <= stability.REPAIRED_RADIUS < almost
        assert repaired <= 0.995


@given(st.lists(st.floats(-0.9, 0.9), min_size=2, max_size=10))
def test_reflection_coefficients_round_trip_through_a_stable_filter(reflection):
    weights = np.array(reflection)
    stability.from_reflection(weights)
    assert radius(weights) < 1 + 1e-6
    assert stability.to_reflection(weights)
    np.testing.assert_allclose(weights, reflection, atol=1e-5)
