"""The real window under a real pointer, heard through a real sound server."""

import subprocess

import numpy as np
import soxr
from PyQt5.QtCore import QPoint
from scipy.signal import correlate

import dsp
from tests.rigs import SINK_RATE, Capture
from tests.workbench.conftest import settle


def test_dragging_a_slider_changes_the_sound_in_place(window, qtbot, sound, speech):
    model, slider = window.speech, window.speech_tab.controls.sliders["bits"].slider
    model.choose(bits=7, alpha=8)
    settle(qtbot, window)

    def point_at(bits, *then):
        place = slider.mapToGlobal(QPoint(9 + (slider.width() - 18) * (bits - 1) // 15, slider.height() // 2))
        subprocess.run(["xdotool", "mousemove", str(place.x()), str(place.y()), *then], check=True)

    with Capture() as capture:
        point_at(7, "key", "space")
        qtbot.waitUntil(lambda: model.timeline.position > 1.3, timeout=10_000)
        point_at(7, "mousedown", "1")
        for bits in range(8, 13):
            point_at(bits)
            qtbot.wait(40)
        point_at(12, "mouseup", "1")
        qtbot.waitUntil(lambda: model.settings.bits == 12)
        moved = model.timeline.position + 0.2
        qtbot.waitUntil(lambda: model.timeline.position > moved + 1.2, timeout=10_000)

    before, after = (
        soxr.resample(dsp.decode(dsp.encode(speech, 8000, bits=bits, alpha=8))[0], 8000, SINK_RATE)
        for bits in (7, 12)
    )
    heard = capture.samples()
    heard = heard[correlate(heard, before[:SINK_RATE], "valid").argmax() :]
    first, last = (
        slice(SINK_RATE // 10, SINK_RATE),
        slice(int(moved * SINK_RATE), int((moved + 0.8) * SINK_RATE)),
    )
    whole = slice(first.start, last.stop)
    assert np.abs(before - after)[first].max() > 2e-3
    assert np.abs(before - after)[last].max() > 2e-3
    assert np.abs(heard[first] - before[first]).max() < 1e-4
    assert np.abs(heard[last] - after[last]).max() < 1e-4
    # A gap, click or restart anywhere between would stray further than the coarser setting does.
    assert np.abs(heard[whole] - after[whole]).max() < 1.5 * np.abs(before - after)[whole].max()
