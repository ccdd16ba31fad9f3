import struct

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midi import MidiError
from midi.chart import follow, harte_labels, text_chart
from midi.files import MAX_FILE_BYTES, read_messages

END = "00 FF 2F 00"
NOTE_AFTER_100_TICKS = "64 90 3C 40"
ONE_SECOND_A_BEAT = "00 FF 51 03 0F 42 40"


def song(*tracks, kind=1, division=100):
    bodies = [bytes.fromhex(f"{track} {END}") for track in tracks]
    header = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(body)) + body for body in bodies)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "Été 1.MID").write_bytes(data)
        return read_messages(tmp_path / "Été 1.MID")

    return read


def times(messages):
    return pytest.approx([time for time, _ in messages])


def test_a_tempo_in_one_track_times_the_others(read):
    tempo_track = ONE_SECOND_A_BEAT.replace("00", "64", 1)
    assert times(read(song(tempo_track, f"{NOTE_AFTER_100_TICKS} 64 3C 00"))) == [0.5, 1.5]


@pytest.mark.parametrize(
    ("division", "seconds"), [(0xE728, 0.1), (0xE804, 100 / 96), (0xE302, 1.001 * 100 / 60)]
)
def test_smpte_timing_ignores_tempo(read, division, seconds):
    assert times(read(song(f"{ONE_SECOND_A_BEAT} {NOTE_AFTER_100_TICKS}", division=division))) == [seconds]


def test_independent_tracks_play_in_turn_each_at_its_own_tempo(read):
    first = f"{ONE_SECOND_A_BEAT} {NOTE_AFTER_100_TICKS}"
    assert times(read(song(first, NOTE_AFTER_100_TICKS, kind=2))) == [1.0, 1.5]


def test_skips_unknown_chunks_and_trailing_bytes(read):
    data = song(NOTE_AFTER_100_TICKS)
    assert read(data[:14] + b"XFIH\0\0\0\3abc" + data[14:] + b"\x1a\x1a") == read(data)


@pytest.mark.parametrize(
    "meta",
    ["59 02 0C 00", "59 02 00 FF", "58 02 04 02", "54 05 FF 63 63 63 63", "20 00", "51 01 07", "4B 01 00"],
)
def test_an_invalid_or_unknown_meta_event_costs_neither_notes_nor_time(read, meta):
    assert times(read(song(f"64 FF {meta} {NOTE_AFTER_100_TICKS}"))) == [1.0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"RIFF....WAVE", "is not a MIDI file"),
        (song(NOTE_AFTER_100_TICKS)[:-6], "is cut short"),
        (song(NOTE_AFTER_100_TICKS, division=0), "time division is zero"),
        (song("00 FF 51 03 FF FF FF FF FF FF 7F 90 3C 40", division=1), "would play for years"),
        (song("00 90 3C 40 00 FF 01 7F"), "is damaged"),
        (song("00 3C 40"), "damaged MIDI file: running status"),
        (song("00 90 3C 40 00 F0 02 7E F7 00 3E 40"), "running status after a system-exclusive"),
    ],
)
def test_an_error_names_the_file_and_the_cause(read, data, cause):
    with pytest.raises(MidiError, match=f"Été 1.MID .*{cause}"):
        read(data)


def test_refuses_a_huge_file(tmp_path):
    with (tmp_path / "huge.mid").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(MidiError, match="limit"):
        read_messages(tmp_path / "huge.mid")


@given(damage=st.dictionaries(st.integers(4, 53), st.integers(0, 255), min_size=1, max_size=3))
def test_damage_gives_ordered_messages_or_our_error(tmp_path, damage):
    data = bytearray(
        song(f"{ONE_SECOND_A_BEAT} 00 FF 59 02 00 00 00 FF 58 04 04 02 18 08 64 90 3C 40 01 3C 00")
    )
    for place, value in damage.items():
        data[place] = value
    (tmp_path / "song.mid").write_bytes(data)
    try:
        seconds = [0, *(time for time, _ in read_messages(tmp_path / "song.mid"))]
    except MidiError as error:
        assert "song.mid" in str(error)
    else:
        assert seconds == sorted(seconds)


def test_the_awkward_files_give_their_notes_and_chart(shared):
    def notes(messages):
        return [(m.channel, m.note, m.velocity) for m in messages if m.type == "note_on" and m.velocity]

    paths = sorted((shared / "midi-files").glob("*.mid"))
    assert len(paths) == 54
    for path in paths:
        if path.stem == "test-running-status-sysex":
            with pytest.raises(MidiError, match="running status after a system-exclusive"):
                read_messages(path)
            continue
        timed = read_messages(path)
        ours = notes(message for _, message in timed)
        if path.stem == "test-non-midi-track":
            assert [note for _, note, _ in ours] == [60, 62, 64, 65, 67, 69, 71, 72]
        else:
            file = mido.MidiFile(path)
            assert ours == notes([m for track in file.tracks for m in track] if file.type == 2 else file)
        timeline = follow(timed[:400])
        assert text_chart(timeline).strip()
        if path.stem.startswith("test-multichannel-chords"):
            played = [line.split()[2] for line in harte_labels(timeline).splitlines()[1:]]
            assert played == ["C:maj", "D:min", "E:min", "F:maj", "G:maj", "A:min", "B:dim", "C:maj"]
