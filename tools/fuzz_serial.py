"""Fuzzes the parser of serial bytes, and the reader of recorded jams.

uv run --with atheris python -m tools.fuzz_serial -max_total_time=60
"""

import io
import sys

import atheris
import mido

with atheris.instrument_imports(include=["midi"]):
    from midi.notes import NoteState
    from midi.recorder import Entry, midi_file_bytes, parse_jam
    from midi.serial_parser import SerialParser


def attempt(data: bytes) -> None:
    messages = SerialParser().feed(data)
    parser, notes = SerialParser(), NoteState()
    assert messages == [message for byte in data for message in parser.feed(bytes([byte]))]
    for message in messages:
        notes.apply(message)
        assert set(notes.held) <= set(notes.sounding)

    played = [Entry(index / 10, message, "serial") for index, message in enumerate(messages)]
    for entries in (played, parse_jam(b"jam 1\n0 903c64 + keys\n" + data, "fuzz")):
        mido.MidiFile(file=io.BytesIO(midi_file_bytes(entries)))


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-max_len=256"], attempt)
    atheris.Fuzz()
