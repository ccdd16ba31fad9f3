import numpy as np
import pytest
from PyQt5.QtCore import QPoint, Qt
from scipy.signal import lfilter

from dsp.methods import METHODS, make_settings
from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.files.clip import Clip
from workbench.lab.block import read_block
from workbench.speech.rendering import Rendering


def clip_of(samples, rate=8000):
    return Clip(np.float32(samples), rate, "clip", None, rate)


@pytest.fixture
def pane(window):
    return window.speech_tab.open_pane("block")


def shown(qtbot, pane, number):
    qtbot.waitUntil(lambda: pane.block is not None and pane.block.number == number)
    return pane.block


@pytest.mark.parametrize(("method", "rate"), [("residual", 8000), ("vocoder", 22050)])
def test_formants_and_envelope_are_those_of_the_voice(method, rate):
    formants = np.array([600, 1700, 2600])
    poles = np.exp((-np.pi * 60 + 2j * np.pi * formants) / rate)
    pulses = np.arange(rate) % (rate // 100) == 0
    hiss = np.random.default_rng(0).normal(0, 0.01, rate)
    voice = lfilter([1], np.poly([*poles, *poles.conj()]).real, pulses + hiss)
    block = read_block(Rendering(clip_of(voice / np.abs(voice).max(), rate), make_settings(method, rate)), 20)
    assert all(np.abs(block.formants() - formant).min() < 50 for formant in formants)
    assert block.envelope(block.detail.fitted).max() == pytest.approx(block.spectrum().max(), abs=8)


def test_a_click_on_the_waveform_shows_that_block(qtbot, window, pane):
    waveforms = window.speech_tab.waveforms
    x = round(waveforms.x_at(1.01))
    qtbot.mouseClick(waveforms, Qt.LeftButton, pos=QPoint(x, 20))
    block = shown(qtbot, pane, 50)
    assert np.array_equal(block.detail.samples, window.speech.clip.samples[8000:8160])
    assert block.bits["residual"] == 4 * 160
    assert pane.number.text() == "Block 50"

    window.speech.choose(bits=2, alpha=1)
    qtbot.waitUntil(lambda: len(pane.block.detail.levels) == 4)
    residual = pane.block.detail.target
    assert np.array_equal(pane.block.detail.clipped(), np.abs(residual - residual.mean()) > residual.std())


def test_it_follows_the_playhead_unless_held(qtbot, window, pane, sound):
    qtbot.waitUntil(lambda: window.engine.running, timeout=PATIENCE_MS)
    window.speech.timeline.play()
    qtbot.waitUntil(lambda: pane.block is not None and pane.block.number > 5)
    qtbot.keyClick(window, "/")
    qtbot.waitUntil(pane.hold.isChecked)
    pane.number.setValue(3)
    shown(qtbot, pane, 3)
    later = window.speech.timeline.position + 0.3
    qtbot.waitUntil(lambda: window.speech.timeline.position > later)
    assert pane.block.number == 3


def test_repaired_blocks_are_stepped_through_both_ways(qtbot, window, pane):
    repaired = window.speech.measures.repaired
    pane.go_to(repaired[0])
    for button, place in ((pane.later_repair, 1), (pane.earlier_repair, 0), (pane.earlier_repair, -1)):
        qtbot.waitUntil(button.isEnabled)
        button.click()
        block = shown(qtbot, pane, repaired[place])
        assert np.abs(block.poles["unrepaired"]).max() > 0.995 > np.abs(block.poles["used"]).max()
    assert pane.repairs.text() == f"Repair {len(repaired)} of {len(repaired)}"


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_drawn_for_speech_and_for_odd_clips(qtbot, window, pane, speech, method):
    window.speech.choose(method)
    for samples in (speech[8000:8500], np.zeros(400), np.full(400, 0.5), [0.3], 1e6 * speech[8000:8161]):
        window.speech.open(clip_of(samples))
        settle(qtbot, window)
        last = (len(samples) - 1) // window.speech.rendering.block_length
        pane.block = None
        pane.go_to(last)
        assert shown(qtbot, pane, last).predicts == (method != "direct")
        pane.repaint()  # pytest-qt fails the test if painting raises


def test_a_closed_pane_does_no_work(qtbot, window, pane):
    shown(qtbot, pane, 0)
    window.speech_tab.panes["block"].button.click()
    window.speech.timeline.seek(2.01)
    qtbot.wait(200)
    assert pane.block.number == 0
    window.speech_tab.open_pane("block")
    shown(qtbot, pane, 100)


def test_quick_presses_each_step_a_block(window, qtbot):
    inspector = window.speech_tab.open_pane("block")
    qtbot.keyClicks(window.speech_tab, ".....")
    qtbot.waitUntil(lambda: inspector.number.value() == 5)
