import numpy as np

from workbench.speech.curves import trace
from workbench.speech.rendering import Track


def track_of(samples):
    return Track(1000, len(samples), lambda start, stop: samples[start:stop])


def test_no_peak_is_lost_in_a_wide_view_and_the_focus_comes_first():
    samples = np.zeros(200_000, np.float32)
    samples[[12_345, 190_101]] = -0.5, 1
    steps = list(trace(track_of(samples), (0, 200), 1000, 190, None))
    (first, first_whole), (last, last_whole) = steps[0], steps[-1]
    assert (first_whole, last_whole) == (False, True)
    assert first.extremes[1, 950] == 1
    assert np.isnan(first.extremes[0, 61])
    assert np.argwhere(last.extremes).tolist() == [[0, 61], [1, 950]]


def test_a_close_view_joins_the_samples_with_lines():
    [(curve, _)] = trace(track_of(np.array([0, 1, -1, 0], np.float32)), (0, 0.002), 4, 0, None)
    assert curve.extremes.tolist() == [[0, 0.5, 0, -1], [0.5, 1, 1, 0]]
