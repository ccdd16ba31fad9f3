import itertools
import os
from functools import partial

import pytest
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QScrollBar

from midi.files import read_messages
from midi.notation import STYLES
from midi.recorder import parse_jam
from tests.workbench.jam.conftest import choose, lit_keys, strike
from workbench.errors import WorkbenchError
from workbench.jam import songs
from workbench.jam.options import VIEWS
from workbench.jam.tab import JamTab
from workbench.jam.views.keyboard import key_box
from workbench.ui import dialogs


def harmony(tab):
    return [reading.chord and "".join(reading.chord) for reading in tab.stage.harmony.content]


def names(tab):
    return [name.text for name in tab.stage.views["notes"].content[0]]


def ink(view):
    """How many pixels of a view are not its background."""
    image = view.grab().toImage()
    pixels = memoryview(image.bits().asstring(image.sizeInBytes())).cast("I").tolist()
    return len(pixels) - pixels.count(pixels[0])


def test_one_click_transposes_and_a_second_reader_stands_beside(qtbot, tab, jam):
    strike(jam, 48, 52, 55)
    choose(tab.choices.key, "Major", "C major")
    for reader, chord, notes in (
        ("B♭", "D", "D3 F♯3 A3"),
        ("E♭", "A", "A3 C♯4 E4"),
        ("Capo", "B♭", "B♭2 D3 F3"),
    ):
        qtbot.mouseClick(tab.choices.transposition.buttons[reader], Qt.LeftButton)
        qtbot.waitUntil(lambda: (harmony(tab), names(tab)) == ([chord], notes.split()))  # noqa: B023
    tab.choices.transposition.choose("Concert")
    choose(tab.choices.view, "Second transposition", "F")
    choose(tab.choices.view, "Middle C", "C3")
    qtbot.waitUntil(lambda: (harmony(tab), names(tab)) == (["C", "G"], ["C2", "E2", "G2"]))
    assert lit_keys(tab) == [48, 52, 55]
    choose(tab.choices.view, "Names", "Roman numerals")
    choose(tab.choices.key, "Major", "G major")
    qtbot.waitUntil(lambda: harmony(tab) == ["IV", "IV"])


def test_a_harder_stroke_has_a_larger_name(qtbot, tab, jam):
    sizes = []
    for velocity in (20, 70, 127):
        strike(jam, 60, velocity=velocity)
        qtbot.waitUntil(lambda: tab.stage.scene.struck == {60: velocity})  # noqa: B023
        sizes.append(ink(tab.stage.views["notes"]))
    assert 0 < 2 * sizes[0] < 1.2 * sizes[1] < sizes[2]


def test_bass_line_only_fills_the_stage(qtbot, tab):
    choose(tab.choices.view, "Bass line only")
    qtbot.waitUntil(lambda: [name for name, view in tab.stage.views.items() if view.isVisible()] == ["bass"])
    assert tab.stage.views["bass"].height() > 0.9 * tab.stage.height()
    choose(tab.choices.view, "Keyboard")
    qtbot.waitUntil(tab.stage.keyboard.isVisible)


@pytest.mark.parametrize("notes", [(38, 54, 60, 64, 71), range(128)])
def test_every_view_draws_in_every_style_and_size(qtbot, tab, jam, notes):
    strike(jam, 43, 47, 50)
    qtbot.waitUntil(lambda: bool(jam.scene.harmony))
    strike(jam, *notes)
    for style, size in zip(STYLES, itertools.cycle([(420, 260), (900, 500)]), strict=False):
        jam.set_options(style=style, hidden=frozenset(), beside="Capo 9", split=60)
        tab.stage.setFixedSize(*size)
        tab.stage.refresh()
        assert [name for name, view in tab.stage.views.items() if name != "voicing" and not ink(view)] == []
    jam.set_options(hidden=frozenset(VIEWS))
    tab.stage.refresh()
    assert not any(view.isVisible() for view in tab.stage.views.values())


def test_the_computers_keys_play_and_never_stick(qtbot, tab, jam):
    for key in (Qt.Key_A, Qt.Key_Z, Qt.Key_E):
        qtbot.keyPress(tab.stage, key)
    qtbot.keyPress(tab.stage, Qt.Key_S, Qt.ControlModifier)
    qtbot.waitUntil(lambda: lit_keys(tab) == [51, 60])
    qtbot.keyRelease(tab.stage, Qt.Key_E)  # with the next line, how X11 repeats a held key
    qtbot.keyPress(tab.stage, Qt.Key_E)
    qtbot.keyRelease(tab.stage, Qt.Key_A)  # pressed before the octave changed
    qtbot.waitUntil(lambda: lit_keys(tab) == [51])
    assert jam.scene.messages == 3
    tab.hide()
    qtbot.waitUntil(lambda: jam.scene.sounding == ())


def test_the_mouse_plays_and_sets_the_split(qtbot, tab, jam):
    piano = tab.stage.keyboard
    black = key_box(61, piano.width(), piano.height()).center().toPoint()
    qtbot.mousePress(piano, Qt.LeftButton, pos=black)
    qtbot.waitUntil(lambda: lit_keys(tab) == [61])
    qtbot.mouseRelease(piano, Qt.LeftButton, pos=black + QPoint(300, 0))
    qtbot.waitUntil(lambda: lit_keys(tab) == [])
    qtbot.mouseClick(piano, Qt.RightButton, pos=black)
    assert jam.options.split == 61


def test_f11_fills_the_screen_and_escape_comes_back(qtbot, tab):
    qtbot.keyClick(tab.stage, Qt.Key_F11)
    qtbot.waitUntil(tab.full_screen.isActiveWindow)
    assert tab.stage.width() > 0.97 * tab.screen().geometry().width()
    qtbot.keyPress(tab.stage, Qt.Key_G)
    qtbot.waitUntil(lambda: lit_keys(tab) == [67])
    qtbot.keyClick(tab.stage, Qt.Key_Escape)
    qtbot.waitUntil(lambda: tab.stage.window() is tab and tab.stage.isVisible())


def test_the_demo_plays_with_one_click_and_a_bad_file_leaves_it_playing(qtbot, tab, jam, tmp_path):
    tab.choices.view.setFocus()
    qtbot.mouseClick(tab.demo, Qt.LeftButton)
    qtbot.waitUntil(lambda: harmony(tab)[0] is not None and tab.transport.isVisible())
    assert jam.scene.harmony.root == 5
    (tmp_path / "<b>bad.MID").write_text("words")
    tab.open_file(tmp_path / "<b>bad.MID")
    qtbot.waitUntil(lambda: tab.banner.text() == "<b>bad.MID is not a MIDI file")
    assert jam.inputs.replay.playing
    qtbot.keyClick(tab.focusWidget(), Qt.Key_Space)
    qtbot.waitUntil(lambda: lit_keys(tab) == [] and not jam.inputs.replay.playing)


def test_this_jam_and_a_crashed_one_are_exported_from_the_window(qtbot, tab, jam, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_where_to_save", lambda *asked: tmp_path / asked[-1])
    jam.recorder.folder.mkdir()
    crashed = "jam 1\n0 903964 + p\n0 903c64 + p\n0 904064 + p\n75 b04000 + p\n76 90"
    (jam.recorder.folder / "2020-02-03 21.30.00.jam").write_text(crashed)
    strike(jam, 50, 54, 57)
    pane = tab.drawer.recordings
    tab.drawer.buttons["recordings"].click()
    qtbot.waitUntil(lambda: pane.list.count() == 2)
    assert pane.list.item(1).text() == "Mon 3 Feb 2020, 21:30\n1:15, recovered"

    for row, notes, chord in ((0, [50, 54, 57], "| D "), (1, [57, 60, 64], "| Am ")):
        pane.list.setCurrentRow(row)
        for button in (pane.midi, pane.chart):
            button.click()
            qtbot.waitUntil(lambda: pane.outcome.text().startswith("Saved"))
        (midi,), (chart,) = tmp_path.glob("*.mid"), tmp_path.glob("*.txt")
        assert [m.note for _, m in read_messages(midi) if m.type == "note_on" and m.velocity] == notes
        assert chord in chart.read_text("utf-8")
        midi.unlink()
        chart.unlink()
    pane.replay.click()
    qtbot.waitUntil(lambda: 64 in jam.scene.sounding)
    assert len(parse_jam(jam.recorder.contents(), "")) == 3  # the replay is not recorded again


def test_a_long_file_whose_reader_is_killed_gets_a_message_and_the_next_one_opens():
    with pytest.raises(WorkbenchError, match="worker process was ended"):
        songs.beside_window(10**6, partial(os._exit, 1)).result(60)
    assert songs.beside_window(10**6, partial(songs.read_song, songs.DEMO)).result(60).times


def test_a_crash_is_mentioned_once(qtbot, jam):
    jam.recorder.folder.mkdir()
    (jam.recorder.folder / "2020-02-03 21.30.00.jam").write_text("jam 1\n0 903964 + p\n")
    first = JamTab(jam)
    qtbot.addWidget(first)
    qtbot.waitUntil(lambda: "under Recordings" in first.banner.text())
    second = JamTab(jam)
    qtbot.addWidget(second)
    qtbot.wait(100)
    assert second.banner.text() == ""


def test_the_monitor_lists_raw_messages(qtbot, tab, jam):
    tab.drawer.buttons["sources"].click()
    tab.drawer.sources.channels[3].click()
    strike(jam, 61, channel=3, source="<i>pads")
    expected = ["93", "3D", "64", "ch4", "note", "on", "C♯4", "100", "<i>pads", "(filtered", "out)"]
    qtbot.waitUntil(lambda: tab.drawer.sources.monitor.toPlainText().split() == expected)


def test_every_control_has_a_tooltip_and_takes_the_focus(tab):
    tab.drawer.buttons["sources"].click()
    tab.drawer.buttons["recordings"].click()
    controls = tab.findChildren((QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox))
    controls = [control for control in controls if not isinstance(control, QScrollBar)]
    assert len(controls) > 30
    assert [control for control in controls if not control.toolTip()] == []
    # In a group of exclusive buttons one takes the focus, and the arrow keys reach the rest.
    alone = [control for control in controls if control not in tab.choices.transposition.buttons.values()]
    assert all(control.focusPolicy() & Qt.TabFocus for control in alone)


def test_every_shared_midi_file_is_read_or_refused_by_name(shared):
    refused = {}
    for path in sorted((shared / "midi-files").rglob("*.mid")):
        try:
            replayed = [message.bytes() for _, message in songs.read_song(path).starting_at(0)]
        except songs.MidiError as error:
            refused[path.name] = str(error)
        else:
            assert replayed == [message.bytes() for _, message in read_messages(path)]
    assert all(name in cause for name, cause in refused.items())
    assert {name for name, cause in refused.items() if "no notes" not in cause} <= {
        "test-running-status-sysex.mid"
    }
