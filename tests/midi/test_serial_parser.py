import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import Message

from midi.serial_parser import MAX_SYSEX_BYTES, SerialParser


@pytest.mark.parametrize(
    ("data", "messages", "stray"),
    [
        ("90 3C 64 40 64", ["90 3C 64", "90 40 64"], 0),
        ("90 3C 64 3C 00", ["90 3C 64", "90 3C 00"], 0),
        ("90 3C F8 64 80 3C FE 00", ["F8", "90 3C 64", "FE", "80 3C 00"], 0),
        ("14 7F 90 3C 64", ["90 3C 64"], 2),
        ("C0 05 06 D1 20", ["C0 05", "C0 06", "D1 20"], 0),
        ("F0 7E F8 01 F7 90 3C 64", ["F8", "F0 7E 01 F7", "90 3C 64"], 0),
        ("90 3C 64 F0 01 F7 40 64", ["90 3C 64", "F0 01 F7"], 2),
        ("F0 01 02 90 3C 64", ["90 3C 64"], 3),
        ("90 3C 80 3C 00", ["80 3C 00"], 2),
        ("F2 01 02 03 F6 F7 F4", ["F2 01 02", "F6"], 3),
        ("90 3C F9 64 FD 40 64", ["90 3C 64", "90 40 64"], 2),
    ],
)
def test_bytes_become_messages(data, messages, stray):
    parser = SerialParser()
    assert [message.hex() for message in parser.feed(bytes.fromhex(data))] == messages
    assert parser.stray == stray


@given(
    st.lists(st.tuples(st.sampled_from([0x80, 0x90, 0xB3, 0xE1]), *[st.integers(0, 127)] * 2)), st.randoms()
)
def test_running_status_and_clocks_hide_no_message(sent, random):
    wire, running = bytearray(), None
    for status, *data in sent:
        for byte in data if status == running else (status, *data):
            wire += bytes([0xF8] * random.randrange(2) + [byte])
        running = status
    heard = [message for message in SerialParser().feed(wire) if message.type != "clock"]
    assert heard == [Message.from_bytes(each) for each in sent]


@given(st.binary(max_size=300))
def test_any_bytes_parse_the_same_in_pieces_and_the_next_note_gets_through(noise):
    data, parser = noise + b"\x90\x3c\x64", SerialParser()
    one_by_one = [message for byte in data for message in parser.feed(bytes([byte]))]
    assert one_by_one == SerialParser().feed(data)
    assert one_by_one[-1] == Message("note_on", note=60, velocity=100)


def test_an_endless_system_exclusive_is_dropped():
    parser = SerialParser()
    assert parser.feed(b"\xf0" + bytes(MAX_SYSEX_BYTES + 10) + b"\xf7") == []
    assert parser.stray == MAX_SYSEX_BYTES + 12
