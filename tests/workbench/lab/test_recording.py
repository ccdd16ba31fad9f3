import numpy as np
import pytest
from PyQt5.QtWidgets import QMessageBox

from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.files.clip import Clip, load_clip
from workbench.lab import record_panel, recorder
from workbench.speech.model import SAMPLE


@pytest.fixture
def panel(window, sound):
    pane = window.speech_tab.open_pane("listening")
    pane.page.choose("record")
    return pane.recording


@pytest.fixture
def replies(monkeypatch):
    """What the user will answer; a question that was not expected fails."""
    queue = []
    monkeypatch.setattr(QMessageBox, "question", lambda *_: queue.pop(0))
    monkeypatch.setattr(record_panel, "ask_where_to_save", lambda *_: queue.pop(0))
    yield queue
    assert not queue


def begin(qtbot, panel):
    panel.record.click()
    qtbot.waitUntil(lambda: panel.recorder.microphone is not None and panel.recorder.seconds > 0.1)


@pytest.fixture
def take(qtbot, window, panel):
    begin(qtbot, panel)
    panel.record.click()
    settle(qtbot, window)
    return panel.recorder.take


def test_what_the_microphone_hears_becomes_the_clip(qtbot, window, panel):
    tone = np.float32(0.25 * np.sin(2 * np.pi * 500 * np.arange(16000) / 8000))
    window.speech.open(Clip(tone, 8000, "tone", None, 8000))
    window.speech.listen("original")
    settle(qtbot, window)
    qtbot.waitUntil(lambda: window.engine.running, timeout=PATIENCE_MS)
    begin(qtbot, panel)
    window.speech.timeline.play()  # the rig's speakers feed its microphone
    qtbot.waitUntil(lambda: panel.meter.level == pytest.approx(0.25, rel=0.1))
    qtbot.wait(300)
    panel.record.click()
    settle(qtbot, window)
    assert window.speech.clip.name == "Recording"
    assert np.abs(np.fft.rfft(window.speech.clip.samples[-8000:], 8000)).argmax() == pytest.approx(500, abs=2)


def test_nothing_drops_an_unsaved_take_without_asking(window, panel, take, replies, tmp_path):
    refusals = [[QMessageBox.Cancel], [QMessageBox.Save, None], [QMessageBox.Save, tmp_path / "no" / "a.wav"]]
    for attempt in (window.close, panel.record.click, lambda: window.open(SAMPLE)):
        for refusal in refusals:
            replies += refusal
            attempt()
            assert not replies
            assert window.isVisible()
            assert not window.speech.pending
            assert (panel.recorder.take, panel.recorder.microphone) == (take, None)

    replies += [QMessageBox.Save, tmp_path / "take.wav"]
    assert window.close()
    assert load_clip(tmp_path / "take.wav", None).length == take.length


def test_a_take_goes_only_once_another_clip_has_opened(qtbot, window, panel, take, replies, tmp_path):
    for path, kept in ((tmp_path / "missing.wav", take), (SAMPLE, None)):
        replies.append(QMessageBox.Discard)
        window.open(path)
        settle(qtbot, window)
        assert panel.recorder.take is kept


def test_quitting_in_mid_take_asks_too(qtbot, window, panel, replies):
    begin(qtbot, panel)
    replies.append(QMessageBox.Cancel)
    assert not window.close()
    assert panel.recorder.unsaved


def test_closing_the_pane_turns_the_microphone_off_and_keeps_the_take(qtbot, window, panel):
    begin(qtbot, panel)
    microphone = panel.recorder.microphone
    window.speech_tab.panes["listening"].button.click()
    assert not microphone.active
    assert panel.recorder.unsaved


def test_the_limit_ends_a_take_and_says_so(qtbot, window, panel, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_MINUTES", 0.005)
    panel.record.click()
    qtbot.waitUntil(lambda: "limit" in window.speech_tab.banner.text())
    assert panel.recorder.take.seconds >= 0.3


def test_a_microphone_that_falls_silent_leaves_the_take_and_a_message(qtbot, window, panel):
    begin(qtbot, panel)
    panel.recorder.microphone._stream.stop()  # no more callbacks, as when it is unplugged
    qtbot.waitUntil(lambda: "microphone stopped" in window.speech_tab.banner.text())
    assert panel.recorder.unsaved
    assert panel.record.text() == "Record"
