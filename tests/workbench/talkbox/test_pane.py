"""The real window, with notes from a real MIDI port and its sound captured from a real sink."""

import subprocess

import numpy as np
import pytest
from PyQt5.QtCore import QPoint, Qt

from midi.sources.link import State
from tests import rigs
from tests.midi_rigs import Keyboard
from tests.workbench.audio.signals import cents_off, level, sine
from tests.workbench.conftest import PATIENCE_MS
from workbench.files.clip import load_clip
from workbench.files.wav import write_wav


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


@pytest.fixture
def pane(sound, window, wait):
    opened = window.speech_tab.open_pane("talkbox")
    wait(lambda: len(window.talkbox.levels) and window.engine.running)
    return opened


def listen(wait, capture, seconds):
    start = capture.count() + rigs.SINK_RATE // 4
    wait(lambda: capture.count() > start + seconds * rigs.SINK_RATE)
    return capture.samples()[start:]


def test_notes_from_a_midi_port_are_sung_at_their_pitch_in_the_jam_tab(midi_server, sound, window, wait):
    window.tabs.setCurrentIndex(1)
    window.jam.set_sound("talkbox")
    with Keyboard() as keyboard, rigs.Capture() as capture:
        statuses = lambda: [status.state for status in window.jam.inputs.statuses.values()]  # noqa: E731
        wait(lambda: State.OPEN in statuses() and len(window.talkbox.levels) and window.engine.running)
        keyboard.send("B0011A")  # the mod wheel holds a vowel
        for note in (45, 64):
            keyboard.send(f"90{note:02X}64")
            wait(lambda note=note: window.jam_tab.stage.scene.sounding == (note,))
            heard = listen(wait, capture, 0.4)
            assert level(heard) > 0.02 and abs(cents_off(heard, rigs.SINK_RATE, note)) < 10
            keyboard.send(f"80{note:02X}00")
        assert level(listen(wait, capture, 0.3)[-2400:]) < 1e-4


def test_the_pane_borrows_the_sound_and_follows_the_clip_and_its_loop(qtbot, window, pane, wait, tmp_path):
    instrument = window.engine.instrument
    assert instrument.sound == "talkbox"
    window.speech.timeline.select((2.0, 3.0))
    pane.freeze.click()
    qtbot.mouseClick(pane.strip, Qt.LeftButton, pos=QPoint(pane.strip.width() // 4, 9))
    wait(lambda: abs(instrument.position - 2.25) < 0.01)
    window.speech.timeline.set_looping(False)
    assert window.talkbox.loop == pytest.approx((0, 7.1))
    pane.formants.slider.setValue(35)
    assert instrument.formant_shift == window.preferences.get("talkbox.formants", 0.0) == 3.5

    write_wav(tmp_path / "short.wav", [sine(200, 0.5)], 8000)
    window.open(tmp_path / "short.wav")
    wait(lambda: window.talkbox.loop == (0.0, 0.5) and not pane.freeze.isChecked())
    window.tabs.setCurrentIndex(1)
    assert instrument.sound == "tone"


def test_a_take_of_typed_notes_is_kept_even_if_the_window_closes(qtbot, window, pane, wait, home):
    window.engine.volume = 0.0
    window.engine.instrument.seek(1.45)
    pane.freeze.click()
    pane.record.click()
    qtbot.keyPress(window.speech_tab, "h")
    wait(lambda: window.talkbox.take.seconds > 0.4)
    window.close()
    path = window.talkbox.take.kept.result(10)
    take = load_clip(path, None)
    assert path.parent == home / "takes"
    assert level(take.samples) > 0.01 and abs(cents_off(take.samples, take.rate, 69)) < 10
    copy = window.talkbox.take.save_as(home / "copy.wav").result(10)
    assert copy.read_bytes() == path.read_bytes()


def test_the_microphone_stands_in_only_once_chosen(qtbot, window, pane, wait, tmp_path):
    instrument = window.engine.instrument
    recorders = ["pactl", "list", "short", "source-outputs"]
    assert not subprocess.check_output(recorders)
    qtbot.keyClick(pane.sources, Qt.Key_Down)
    assert "headphones" in pane.note.text()
    write_wav(tmp_path / "hum.wav", [sine(500, 60, amplitude=0.05)], 8000)
    with rigs.running(["paplay", tmp_path / "hum.wav"]):
        wait(lambda: not pane.strip.isEnabled() and 0.06 < instrument.shape["level"] < 0.07)
        pane.freeze.click()
    from dsp.live.analysis import envelope_db

    assert np.argmax(envelope_db(instrument.shape, 800)) == pytest.approx(50, abs=4)
    window.speech_tab.panes["talkbox"].button.click()
    wait(lambda: not subprocess.check_output(recorders))
    assert pane.sources.currentIndex() == 0


def test_typed_notes_come_before_shortcuts_and_lists_only_while_the_pane_is_open(window, pane, wait):
    tab, instrument = window.speech_tab, window.engine.instrument
    tab.open_pane("listening")
    looping = tab.transport.loop.isChecked()
    tab.controls.rates.setFocus()
    subprocess.run(["xdotool", "keydown", "a", "keydown", "l", "keydown", "p"], check=True)
    try:
        wait(lambda: instrument.sounding == (60, 74, 75))
    finally:
        subprocess.run(["xdotool", "keyup", "a", "keyup", "l", "keyup", "p", "key", "v"], check=True)
    wait(lambda: instrument.frozen and not instrument.sounding)
    assert tab.transport.loop.isChecked() == looping
    tab.panes["talkbox"].button.click()
    subprocess.run(["xdotool", "key", "l"], check=True)
    wait(lambda: tab.transport.loop.isChecked() != looping)
