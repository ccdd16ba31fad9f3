"""MIDI learn in the real window."""

import subprocess

import pytest
from mido import Message
from PyQt5.QtCore import QPoint
from PyQt5.QtGui import QContextMenuEvent
from PyQt5.QtWidgets import QApplication

from midi.sources.replay import Song
from workbench.knobs.bindings import Bindings, Controller
from workbench.preferences import Preferences


def turn(window, number, *values, channel=0):
    for value in values:
        window.jam.inputs.receive(
            "desk", Message("control_change", control=number, value=value, channel=channel)
        )
    QApplication.processEvents()


def right_click(widget):
    place = QPoint(5, 5)
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Mouse, place, widget.mapToGlobal(place))
    )


def test_a_real_right_click_and_a_turn_bind_a_slider_for_good(qtbot, make_window):
    window = make_window()
    slider = window.speech_tab.controls.sliders["bits"].slider
    place = slider.mapToGlobal(slider.rect().center())
    subprocess.run(["xdotool", "mousemove", str(place.x()), str(place.y()), "click", "3"], check=True)
    qtbot.waitUntil(lambda: window.knobs.menu is not None)
    turn(window, 74, 60, channel=2)
    assert window.knobs.menu is None and slider.value() == 4
    turn(window, 74, *range(61, 128), channel=2)
    turn(window, 74, 0, channel=3)
    assert window.speech.choice.values["bits"] == 16
    window.close()

    window = make_window()
    slider = window.speech_tab.controls.sliders["bits"].slider
    turn(window, 74, 0, channel=2)
    assert window.speech.choice.values["bits"] == 1
    right_click(slider)
    forget = window.knobs.menu.actions()[1]
    assert forget.text() == "Forget controller 74 on channel 3"
    forget.trigger()
    window.knobs.menu.close()
    turn(window, 74, 127, channel=2)
    assert slider.value() == 1


def test_pedals_knobs_jitter_and_panels(qtbot, window):
    transport, bits = window.speech_tab.transport, window.speech_tab.controls.sliders["bits"].slider
    right_click(bits)
    turn(window, 20, 12)
    seen = set()
    for value in (12, 13, 12, 13):  # the edge between r = 2 and r = 3
        turn(window, 20, value)
        seen.add(bits.value())
    assert len(seen) == 1

    right_click(transport.heard.buttons["error"])
    turn(window, 20, 12, 14, 13)
    assert window.knobs.menu is not None
    turn(window, 64, 127, 0)
    heard = []
    for values in ((127, 0), (30, 70, 127, 90, 0), (127,), (0,)):
        turn(window, 64, *values)
        heard.append(window.speech.listening)
    assert heard == ["original", "reconstruction", "original", "original"]

    right_click(transport.heard)
    turn(window, 21, 40, 80)
    assert window.speech.listening == "residual"
    turn(window, 21, 126, 127)
    assert window.speech.listening == "error"

    transport.output.click()
    right_click(transport.volume)
    turn(window, 7, 100, 64)
    transport.output.panel.close()
    assert window.engine.volume == 0.5
    song = Song([(0.0, Message("control_change", control=7, value=127)), (0.0, Message("note_on"))])
    window.jam.replay("song", song)
    qtbot.waitUntil(lambda: window.jam.scene.struck != {})
    QApplication.processEvents()
    assert window.engine.volume == 0.5


@pytest.mark.parametrize("stored", [[], {"bits": 5, "alpha": [1], "order": ["a", 2], "block": None}])
def test_damaged_bindings_are_dropped(stored):
    preferences = Preferences()
    preferences.set("knobs", stored)
    assert Bindings(preferences).controllers == {}


def test_a_controller_moves_only_what_it_was_last_bound_to():
    bindings = Bindings(Preferences())
    for name, value in (("bits", 10), ("alpha", 90)):
        bindings.learn(name)
        for number in (0, 123, 5):
            bindings.hear(Message("control_change", control=number, value=value))
    assert bindings.controllers == {"alpha": Controller(0, 5)}


def test_a_knob_shifts_the_formants_before_the_talk_box_pane_has_been_opened(window):
    window.knobs.bindings.learn("formants")
    turn(window, 74, 60, 126, 127)
    assert window.engine.instrument.formant_shift == 12
    assert not window.speech_tab.panes["talkbox"].widget.isVisible()
    assert window.engine.instrument.sound != "talkbox"
