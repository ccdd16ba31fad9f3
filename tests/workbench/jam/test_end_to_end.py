"""The real window, fed by a real JACK port, a pty and the shipped firmware."""

import random
import subprocess

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QMessageBox

from midi.recorder import parse_jam, recordings
from midi.sources.link import State
from tests.conftest import require
from tests.midi_rigs import ARDUINO_TOOLS, Cable, Keyboard, build_uno
from tests.workbench.jam.conftest import lit_keys, strike

PATIENCE_MS = 20_000


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


def is_open(window, name):
    status = window.jam.inputs.statuses.get(name)
    return status and status.state is State.OPEN


def show_jam(window):
    window.tabs.setCurrentIndex(1)
    return window.jam_tab


def type_serial_path(qtbot, tab, cable):
    tab.drawer.buttons["sources"].click()
    qtbot.keyClicks(tab.drawer.sources.path.lineEdit(), cable.path)
    qtbot.keyClick(tab.drawer.sources.path.lineEdit(), Qt.Key_Return)


def test_a_keyboard_just_works_and_survives_unplugging(midi_server, window, wait):
    keyboard = Keyboard()
    with keyboard:
        wait(lambda: is_open(window, keyboard.name))
        keyboard.send("B0407F", "904064", "904364", "904864", "804000")
        wait(lambda: window.jam.recorder.path and window.jam.scene.messages == 5)  # behind the Speech tab
        tab = show_jam(window)
        wait(lambda: lit_keys(tab) == [64, 67, 72])
        assert tab.stage.scene.voicings[0].symbol == "C/E"
    wait(lambda: lit_keys(tab) == [] and "rig:kbd was unplugged" in tab.banner.text())

    with keyboard, Keyboard("second") as second:
        wait(lambda: is_open(window, keyboard.name) and is_open(window, second.name))
        keyboard.send("903D64")
        second.send("902464")
        wait(lambda: lit_keys(tab) == [36, 61] and not tab.banner.text())
        tab.drawer.buttons["sources"].click()
        tab.drawer.sources.ports[second.name].click()
        wait(lambda: lit_keys(tab) == [61])
        window.tabs.setCurrentIndex(0)
    wait(lambda: "rig:kbd was unplugged" in window.banner.text())


def test_notes_from_a_typed_serial_path_light_up(qtbot, window, wait, tmp_path):
    tab = show_jam(window)
    with Cable(tmp_path / "ttyACM0") as cable:
        type_serial_path(qtbot, tab, cable)
        wait(lambda: is_open(window, cable.path))
        assert (tab.banner.text(), window.jam.scene.messages) == ("", 0)  # typing plays nothing
        cable.send("14 7F 90 3C F8 64 40 64")
        wait(lambda: lit_keys(tab) == [60, 64])
        cable.send(bytes(64) + b"\xf4" * 64)
        wait(lambda: "baud rate may be wrong" in tab.banner.text() and lit_keys(tab) == [])
    wait(lambda: "unplugged" in tab.banner.text())


def test_a_jam_that_cannot_be_saved_is_not_dropped_unasked(window, wait, monkeypatch):
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.Cancel)
    folder = window.jam.recorder.folder
    folder.write_text("a file where the folder should be")
    strike(window.jam, 60)
    wait(lambda: "cannot be saved" in window.banner.text())
    assert not window.close()
    folder.unlink()
    assert window.close()
    assert [recording.finished for recording in recordings(folder)] == [True]


def test_the_bridge_loses_none_of_30000_bytes_sent_back_to_back(qtbot, window, wait, tmp_path):
    require(*ARDUINO_TOOLS)
    uno, dice = build_uno("midi_bridge", tmp_path), random.Random(1)
    strokes = [(dice.randrange(21, 109), dice.randrange(1, 128)) for _ in range(4999)]
    sent = b"".join(bytes([0x90, note, velocity, 0x80, note, 64]) for note, velocity in strokes)
    sent += bytes.fromhex("903064 904364")
    assert len(sent) == 30_000
    (tmp_path / "wire").write_bytes(sent)

    tab = show_jam(window)
    with Cable(tmp_path / "ttyACM0") as cable, (tmp_path / "wire").open("rb") as wire:
        type_serial_path(qtbot, tab, cable)
        wait(lambda: is_open(window, cable.path))
        with subprocess.Popen([*uno, "midi", "31250"], stdin=wire, stdout=cable.far_end):
            qtbot.waitUntil(lambda: tab.stage.scene.messages == 10_000, timeout=120_000)
        wait(lambda: lit_keys(tab) == [48, 67])
        recorded = parse_jam(window.jam.recorder.contents(), "")
    assert b"".join(entry.message.bin() for entry in recorded) == sent

    for baud in (30937, 31563):  # a keyboard's clock may be 1% off
        passed = subprocess.run([*uno, "midi", str(baud)], input=sent[:1500], stdout=subprocess.PIPE)
        assert passed.stdout == sent[:1500]


def test_the_knob_sketch_sends_a_controller_when_it_is_turned(tmp_path):
    require(*ARDUINO_TOOLS)
    positions = bytes([0, 125, 125, 250, 0])
    turned = subprocess.run(
        [*build_uno("knobs", tmp_path), "knob", "0"], input=positions, stdout=subprocess.PIPE
    )
    assert turned.stdout.hex(" ") == "b0 14 3f b0 14 7f b0 14 00"
