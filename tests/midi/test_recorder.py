import resource
import signal

import mido
import pytest
from mido import Message

from midi.errors import MidiError
from midi.files import read_messages
from midi.notes import NoteState
from midi.recorder import Entry, Recorder, midi_file_bytes, parse_jam, recordings, shown_messages

# Version 1, as the first release wrote it. Every later release must read this.
FROZEN = """jam 1
0.0000 b0407f + Flügel 2
0.0000 903c64 + Flügel 2
1.5000 992464 - Pads
2.2500 803c00 + Flügel 2
end
"""
PLAYED = [
    Entry(90.0, Message("control_change", control=64, value=0), "Flügel 2"),
    Entry(99.0, Message("control_change", control=64, value=127), "Flügel 2"),
    Entry(100.0, Message("note_on", note=60, velocity=100), "Flügel 2"),
    Entry(101.5, Message("note_on", note=36, velocity=100, channel=9), "Pads", shown=False),
    Entry(102.25, Message("note_off", note=60, velocity=0), "Flügel 2"),
]


def record(folder, entries=PLAYED):
    recorder = Recorder(folder)
    for entry in entries:
        recorder.add(entry)
        recorder.flush()
    return recorder


def test_the_format_is_frozen(tmp_path):
    recorder = record(tmp_path)
    recorder.close()
    assert recorder.path.read_text("utf-8") == FROZEN
    assert [entry[1:] for entry in parse_jam(FROZEN.encode(), "x")] == [entry[1:] for entry in PLAYED[1:]]


def test_knobs_alone_leave_no_file(tmp_path):
    record(tmp_path, [*PLAYED[:2], Entry(99.5, Message("note_on", velocity=0), "Pads")]).close()
    assert recordings(tmp_path) == []


def test_jams_of_the_same_second_are_both_listed(tmp_path):
    record(tmp_path).close()
    unfinished = record(tmp_path, PLAYED[:4])
    assert [(each.seconds, each.finished) for each in recordings(tmp_path)] == [(1.5, False), (2.25, True)]
    unfinished.close()


def test_a_file_cut_anywhere_gives_its_whole_lines():
    data = FROZEN.encode()
    whole = parse_jam(data, "x")
    for cut in range(6, len(data)):
        assert parse_jam(data[:cut] + bytes(3), "x") == whole[: data[:cut].count(b"\n") - 1]


def test_damaged_lines_are_skipped():
    data = b"jam 1\nnan 903c64 + a\n1e99 903c64 + a\n1  + a\n1 90 + a\n1 e0 + a\n\xff\n\n2 903c64 + a\n"
    assert [entry.seconds for entry in parse_jam(data, "x")] == [2]


@pytest.mark.parametrize(("data", "cause"), [(b"jam 2\n", "newer release"), (b"MThd", "not a recorded jam")])
def test_other_files_are_refused(data, cause):
    with pytest.raises(MidiError, match=f"x.jam .*{cause}"):
        parse_jam(data, "x.jam")


def test_a_full_disk_loses_nothing(tmp_path):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, limits[1]))
    try:
        recorder = record(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "cannot be saved" in recorder.problem
    assert recorder.contents() + b"end\n" == FROZEN.encode()
    recorder.close()
    assert (recorder.problem, recorder.path.read_text("utf-8")) == ("", FROZEN)


def test_the_midi_file_keeps_times_and_sources_and_ends_what_was_left_pressed(tmp_path):
    entries = parse_jam(FROZEN.encode().replace(b"end", b"2.0 fa + Pads"), "x")
    path = tmp_path / "jam.mid"
    path.write_bytes(midi_file_bytes(entries))
    assert [track.name for track in mido.MidiFile(path, charset="utf-8").tracks] == ["", "Flügel 2", "Pads"]
    assert [(round(seconds, 3), message.hex()) for seconds, message in read_messages(path)] == [
        (0, "B0 40 7F"),
        (0, "90 3C 64"),
        (1.5, "99 24 64"),
        (2.25, "80 3C 00"),
        (2.25, "B0 40 00"),
        (2.25, "99 24 00"),
    ]
    assert "99 24 64" not in [message.hex() for _, message in shown_messages(entries)]


def test_one_keyboards_pedal_does_not_hold_anothers_notes_in_a_replay():
    jam = b"jam 1\n0 b0407f + a\n0 903c64 + a\n0 913064 + a\n1 904064 + b\n2 804000 + b\n2 803c00 + a\n"
    notes = NoteState()
    for _, message in shown_messages(parse_jam(jam, "x")):
        notes.apply(message)
    assert notes.sounding == (48, 60)
