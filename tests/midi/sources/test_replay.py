import time

from mido import Message

from midi.sources.link import State
from midi.sources.replay import Replay, Song
from tests.midi_rigs import Ear
from tests.rigs import wait_until

SONG = Song(
    [
        (0.0, Message("control_change", control=64, value=127)),
        (0.0, Message("note_on", note=60)),
        (100.0, Message("note_on", note=62)),
        (100.2, Message("note_off", note=62)),
    ]
)


def test_pause_ends_the_notes_and_seek_restores_the_pedal():
    ear = Ear()
    replay = Replay("song", SONG, ear)
    replay.play()
    wait_until(lambda: ear.notes.sounding, "the first note")
    replay.pause()
    assert (ear.state, replay.playing) == (State.CLOSED, False)
    assert 0 < replay.position < 100

    replay.seek(100)
    started = time.perf_counter()
    replay.play()
    wait_until(lambda: not replay.playing, "the end")
    assert time.perf_counter() - started >= 0.2
    assert [message.hex() for message in ear.messages[2:]] == ["B0 40 7F", "90 3E 40", "80 3E 40"]
    assert replay.position == 0
