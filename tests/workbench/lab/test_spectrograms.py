import numpy as np
import pytest

from workbench.files.clip import Clip
from workbench.lab.spectrogram import BANDS, columns_of


def levels_of(original, other, rate, view, columns):
    tracks = [Clip(np.float32(samples), rate, "clip", None, rate) for samples in (original, other)]
    return np.concatenate([found for _, found in columns_of(*tracks, view, columns)], axis=2)


@pytest.mark.parametrize(("rate", "seconds"), [(8000, 2), (48000, 2), (8000, 120)])
def test_a_tone_shows_at_its_time_pitch_and_level(rate, seconds):
    time = np.arange(seconds * rate) / rate
    tone = 0.1 * np.sin(2 * np.pi * rate / 8 * time) * (time >= seconds / 2)
    levels = levels_of(tone, 0.9 * tone, rate, (0, seconds), 100)
    assert levels.shape == (3, BANDS, 100)
    assert levels[..., :49].max() < -200
    assert (levels[..., 51:99].argmax(axis=1) == BANDS // 4).all()
    assert levels[:, BANDS // 4, 75] == pytest.approx([-20, -20.9, -40], abs=0.1)


def test_one_sample_is_enough():
    assert np.isfinite(levels_of([0.5], [0.4], 8000, (0, 1 / 8000), 900)).all()


def test_the_pane_follows_the_view_and_the_sliders_on_one_scale(qtbot, window):
    pane, waveforms = window.speech_tab.open_pane("spectrograms"), window.speech_tab.waveforms
    window.speech.timeline.show(1, 2)
    qtbot.waitUntil(lambda: pane.picture is not None and pane.picture.view == (1, 3))
    assert (pane.x(), pane.x_at(2.5)) == (waveforms.x(), waveforms.x_at(2.5))
    before = pane.picture
    window.speech.choose(bits=10, alpha=8)
    qtbot.waitUntil(lambda: pane.picture.shades[2].mean() < before.shades[2].mean() / 4)
    assert pane.picture.top == before.top
    assert np.abs(pane.picture.shades[1] - pane.picture.shades[0].astype(int)).mean() < 3
