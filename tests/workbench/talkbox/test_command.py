import mido
import numpy as np
import pytest

from tests.workbench.audio.signals import cents_off, level
from workbench.files.clip import load_clip
from workbench.paths import ASSETS

SPEECH = ASSETS / "speech.wav"


def write_song(path, *events):
    """Each event is (seconds after the last, note, velocity, channel)."""
    track = [
        mido.Message("note_on", time=round(960 * wait), note=note, velocity=velocity, channel=channel)
        for wait, note, velocity, channel in events
    ]
    mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(path)
    return path


def test_sings_for_the_length_of_the_notes_looping_the_speech(command, tmp_path):
    song = write_song(
        tmp_path / "a.mid", (1, 48, 90, 0), (2, 48, 0, 0), (5, 55, 90, 0), (3, 55, 0, 0), (9, 40, 90, 9)
    )
    assert command("talkbox", SPEECH, song, tmp_path / "out.wav") == (0, "", "")
    sung = load_clip(tmp_path / "out.wav", None)
    assert sung.seconds == pytest.approx(11.1)
    seconds = np.split(sung.samples[: 11 * sung.rate], 11)
    assert [level(second) > 0.01 for second in seconds] == [0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1]
    assert abs(cents_off(seconds[1], sung.rate, 48)) < 10
    assert abs(cents_off(seconds[9], sung.rate, 55)) < 10


def test_a_note_that_is_never_released_ends_with_the_file_and_dies_away(command, tmp_path):
    song, end = tmp_path / "a.mid", mido.MetaMessage("end_of_track", time=round(960 * 1.45))
    mido.MidiFile(tracks=[mido.MidiTrack([mido.Message("note_on", note=48), end])]).save(song)
    command("talkbox", SPEECH, song, tmp_path / "out.wav")
    sung = load_clip(tmp_path / "out.wav", None)
    assert sung.seconds == pytest.approx(1.55)
    assert np.abs(sung.samples[-48:]).max() < 0.002


@pytest.mark.parametrize(
    ("events", "options", "cause"),
    [
        ([(0, 40, 90, 9), (1, 40, 0, 9)], [], "has no notes to sing"),
        ([(0, 40, 90, 0), (200_000, 40, 0, 0)], [], "lasts 55.6 hours; the limit is"),
        ([(0, 40, 90, 0), (1, 40, 0, 0)], ["--formants", "13"], "formants must be a number from -12 to 12"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(command, tmp_path, events, options, cause):
    song = write_song(tmp_path / "a.mid", *events)
    status, _, error = command("talkbox", SPEECH, song, tmp_path / "out.wav", *options)
    assert status and cause in error and error.count("\n") == 1
    assert list(tmp_path.iterdir()) == [song]


def test_the_output_never_replaces_an_input(command, tmp_path):
    song = write_song(tmp_path / "a.mid", (0, 40, 90, 0), (1, 40, 0, 0))
    before = song.read_bytes()
    assert "also the input" in command("talkbox", SPEECH, song, song)[2]
    assert song.read_bytes() == before
