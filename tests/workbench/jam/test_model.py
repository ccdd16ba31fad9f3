import json
import subprocess
import sys

from mido import Message

from midi.recorder import parse_jam, recordings
from midi.sources.link import Status
from midi.spelling import Key
from tests.midi_rigs import Silent
from tests.rigs import wait_until
from tests.workbench.jam.conftest import strike
from workbench.jam.model import JamModel
from workbench.jam.options import Options
from workbench.preferences import Preferences


def sounding(jam, *notes):
    wait_until(lambda: jam.scene.sounding == notes, f"notes {notes}", 5)


def test_the_harmony_is_named_with_no_further_message_and_outlasts_the_keys(jam):
    strike(jam, 64, 67, 72)
    wait_until(lambda: jam.scene.harmony and jam.scene.harmony.symbol.startswith("C"), "the harmony")
    assert (jam.scene.voicings[0].symbol, jam.scene.bass) == ("C/E", 64)
    strike(jam, 64, 67, 72, velocity=0)
    sounding(jam)
    assert jam.scene.harmony.root == 0
    assert jam.scene.struck == {64: 100, 67: 100, 72: 100}


def test_unplugging_ends_only_that_sources_notes_everywhere(jam):
    jam.inputs.receive("piano", Message("control_change", control=64, value=127))
    strike(jam, 60, 64)
    strike(jam, 60, velocity=0)
    strike(jam, 40, source="bass", channel=1)
    sounding(jam, 40, 60, 64)
    jam.inputs.report("piano", Status.unplugged("piano"))
    sounding(jam, 40)
    assert [message.hex() for message in jam.instrument.messages[-2:]] == ["B0 40 00", "90 40 00"]


def test_a_filtered_channel_is_not_shown_or_sounded_but_is_recorded_and_turns_knobs(jam):
    heard = []
    jam.listeners.append(heard.append)
    strike(jam, 50, channel=2)
    jam.inputs.mute_channels({2})
    strike(jam, 52, channel=2)
    strike(jam, 60)
    sounding(jam, 60)
    assert [(m.note, m.velocity) for m in jam.instrument.messages] == [(50, 100), (50, 0), (60, 100)]
    assert [message.note for message in heard] == [50, 50, 52, 60]
    recorded = parse_jam(jam.recorder.contents(), "")
    assert [(each.message.note, each.shown) for each in recorded[2:]] == [(52, False), (60, True)]


def test_a_faulty_listener_is_reported_and_stops_nothing(jam, monkeypatch):
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    jam.listeners.append(lambda message: 1 / 0)
    strike(jam, 60, 64)
    sounding(jam, 60, 64)
    assert faults == [ZeroDivisionError] * 2


def test_choices_are_remembered_but_a_fixed_key_is_not(jam):
    chosen = {"hidden": frozenset(), "style": "roman", "transposition": "Capo 3", "beside": "E♭", "split": 55}
    jam.set_options(**chosen, middle_c=3, fixed_key=Key(2))
    jam.set_sound("off")
    jam.inputs.mute_channels({15})
    jam.inputs.use_port("Pads", False)
    jam.preferences.save()
    again = JamModel(Preferences(), Silent())
    again.close()
    assert again.options == Options(**chosen, middle_c=3)
    assert (again.instrument.sound, again.inputs.muted_channels) == ("off", {15})
    assert (again.inputs.wants_port("Pads"), again.inputs.wants_port("New")) == (False, True)


def test_damaged_choices_fall_back_to_defaults(home):
    names = "hidden style transposition beside middle_c split sound ports muted_channels serial baud"
    for junk in (-7, [[], "x", "fretboard"], None):
        (home / "settings.json").write_text(json.dumps({f"jam.{name}": junk for name in names.split()}))
        model = JamModel(Preferences(), Silent())
        model.close()
        assert (model.options, model.instrument.sound, model.inputs.baud) == (Options(), "tone", 115200)


def test_a_new_jam_starts_another_recording(jam):
    strike(jam, 60, 64, 67)
    wait_until(lambda: jam.scene.progression, "a chord")
    jam.new_jam()
    wait_until(lambda: not jam.scene.progression, "a clean slate")
    strike(jam, 62)
    wait_until(lambda: jam.recorder.path, "the second file")
    assert [each.finished for each in recordings(jam.recorder.folder)] == [False, True]


def test_a_killed_program_leaves_the_whole_jam(home):
    script = """
import os, time, mido
from tests.midi_rigs import Silent
from workbench.jam.model import JamModel
from workbench.preferences import Preferences
jam = JamModel(Preferences(), Silent())
for note in range(100):
    jam.inputs.receive("piano", mido.Message("note_on", note=note))
while jam.scene.messages < 100:
    time.sleep(0.001)
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    (left,) = recordings(home / "jams")
    assert not left.finished
    assert [entry.message.note for entry in parse_jam(left.path.read_bytes(), "")] == list(range(100))
