import random
from contextlib import closing

import pytest

from midi.sources.link import State
from midi.sources.serial_link import SerialLink
from tests.midi_rigs import Cable, Ear
from tests.rigs import wait_until


@pytest.fixture
def ear():
    return Ear()


@pytest.fixture
def cable(tmp_path):
    return Cable(tmp_path / "ttyACM0")


def listening(cable, ear, baud=115200):
    link = SerialLink(cable.path, baud, ear)
    link.start()
    wait_until(lambda: ear.state, "the port")
    return closing(link)


def misread(data, sent_baud, read_baud):
    """What a UART set to the wrong rate makes of these bytes."""
    bits = [bit for byte in data for bit in (0, *(byte >> place & 1 for place in range(8)), 1)] + [1] * 200
    step, time, heard = sent_baud / read_baud, 0.0, []
    while time < 10 * len(data):
        edge = int(time)
        if bits[edge] == 0 and time == edge and (edge == 0 or bits[edge - 1]):
            heard.append(sum(bits[int(time + (1.5 + place) * step)] << place for place in range(8)))
            time += 9.5 * step
        else:
            time = edge + 1
    return bytes(heard)


def melody(count):
    dice = random.Random(1)
    notes = [(dice.randrange(21, 109), dice.randrange(1, 128)) for _ in range(count)]
    return [
        data for note, velocity in notes for data in (bytes([0x90, note, velocity]), bytes([0x80, note, 64]))
    ]


@pytest.mark.parametrize("baud", [31250, 115200])
def test_it_waits_for_the_port_and_comes_back_after_an_unplugging(cable, ear, baud):
    with listening(cable, ear, baud):
        assert ear.statuses[0].text == f"Cannot open {cable.path}: no such file or directory"
        for note in ("3C", "3E"):
            with cable:
                wait_until(lambda: ear.state is State.OPEN, "the connection")
                cable.send(f"14 7F 90 {note} F8 64")
                assert wait_until(lambda: ear.notes.sounding, "the note") == (int(note, 16),)
            wait_until(lambda: ear.state is State.LOST, "the loss")
    assert [status.state for status in ear.statuses] == [State.FAILED, *[State.OPEN, State.LOST] * 2]


def test_a_port_in_use_and_a_plain_file_are_named(cable, ear, tmp_path):
    second, third, plain = Ear(), Ear(), Cable(tmp_path / "notes.txt")
    (tmp_path / "notes.txt").touch()
    with cable, listening(cable, ear), listening(cable, second), listening(plain, third):
        assert second.statuses[0].text.endswith("another program is using it")
        assert third.statuses[0].text.endswith("it is not a serial port")


@pytest.mark.parametrize(
    ("sent", "read"),
    [(31250, 115200), (115200, 31250), (9600, 115200), (57600, 115200), (31250, 9600)],
)
def test_a_wrong_baud_rate_is_suggested_and_good_midi_clears_it(cable, ear, sent, read):
    with cable, listening(cable, ear, read):
        cable.send(b"".join(misread(data, sent, read) for data in melody(30)))
        wait_until(lambda: ear.state is State.NOISY, "the warning", 3)
        assert "baud rate may be wrong" in ear.statuses[-1].text
        assert ear.notes.sounding == ()
        wait_until(lambda: cable.send("90 3C 64") or ear.state is State.OPEN, "the recovery")
        assert wait_until(lambda: ear.notes.sounding, "the note") == (60,)


def test_real_playing_is_never_called_noise(cable, ear):
    every_note = [bytes([0x90, note, velocity]) for note in range(128) for velocity in (100, 0)]
    played = (
        [bytes([0xC0 + channel, 0]) for channel in range(16)]
        + melody(200)
        + every_note
        + [b"\xf8\xfe\xfc\xfa"]
    )
    with cable, listening(cable, ear):
        cable.send(b"".join(played))
        wait_until(lambda: len(ear.messages) == len(played) + 3, "every message", 3)
        assert [status.state for status in ear.statuses] == [State.OPEN]


def test_the_ends_of_the_note_range_are_not_noise_on_a_clean_line(cable, ear):
    with cable, listening(cable, ear):
        cable.send(b"".join(bytes([0x90, note, 100, note, 0]) for note in (0, 120, 124, 126, 127) * 4))
        wait_until(lambda: len(ear.messages) == 40, "every message", 3)
