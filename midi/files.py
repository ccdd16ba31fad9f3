"""Standard MIDI files as timed messages."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from midi.errors import MidiError

if TYPE_CHECKING:
    from mido import Message, MetaMessage, MidiFile, MidiTrack

MAX_FILE_BYTES = 32_000_000
MAX_SECONDS = 1e8  # only damage makes a piece longer, and timers and sliders would overflow
_DEFAULT_TEMPO = 500_000  # microseconds a beat
_INDEPENDENT_TRACKS = 2  # the file type whose tracks play one after another


def read_messages(path: str | Path, meta: bool = False) -> list[tuple[float, Message]]:
    """Every message (the meta ones only if asked for), in order, with its time in seconds from the start."""
    song = _load(Path(path))
    groups = [[track] for track in song.tracks] if song.type == _INDEPENDENT_TRACKS else [song.tracks]
    timed: list[tuple[float, Message]] = []
    for tracks in groups:
        timed += _in_seconds(tracks, song.ticks_per_beat, start=timed[-1][0] if timed else 0.0)
    if timed and timed[-1][0] > MAX_SECONDS:
        raise MidiError(f"{Path(path).name} is a damaged MIDI file: it would play for years")
    return [(seconds, message) for seconds, message in timed if meta or not message.is_meta]


def _load(path: Path) -> MidiFile:
    import mido

    if path.stat().st_size > MAX_FILE_BYTES:
        raise MidiError(f"{path.name} is over {MAX_FILE_BYTES // 10**6} MB, the limit for a MIDI file")
    data = path.read_bytes()
    if not data.startswith(b"MThd"):
        raise MidiError(f"{path.name} is {'not a MIDI file' if data else 'empty'}")
    chunks = list(_standard_chunks(data))
    _tolerate_odd_meta_events()
    try:
        song = mido.MidiFile(file=io.BytesIO(b"".join(chunks)), clip=True)
    except EOFError:
        whole = len(chunks) > int.from_bytes(data[10:12]) and data.endswith(b"\xff\x2f\x00")
        if whole and b"\xf0" in data:
            cause = "uses running status after a system-exclusive message, or is damaged"
        else:
            cause = "is damaged" if whole else "is cut short"
        raise MidiError(f"{path.name} {cause}") from None
    except (OSError, ValueError, LookupError) as error:
        raise MidiError(f"{path.name} is a damaged MIDI file: {error}") from None
    if song.ticks_per_beat == 0 or (song.ticks_per_beat < 0 and song.ticks_per_beat & 0xFF == 0):
        raise MidiError(f"{path.name} is a damaged MIDI file: its time division is zero")
    return song


@cache
def _tolerate_odd_meta_events() -> None:
    """mido refuses a whole file for one invalid meta event, such as a key of 12 sharps, and forgets the
    delay before one that it does not know, which puts the rest of the track early. It has no option for this.
    """
    from mido import KeySignatureError, UnknownMetaMessage
    from mido.midifiles import midifiles

    strict = midifiles.build_meta_message

    def tolerant(kind: int, data: list[int], delta: int = 0) -> MetaMessage:
        try:
            message = strict(kind, data, delta)
        except (KeySignatureError, ValueError, LookupError):
            message = UnknownMetaMessage(kind, data)
        message.time = delta
        return message

    midifiles.build_meta_message = tolerant


def _standard_chunks(data: bytes) -> Iterator[bytes]:
    """The standard tells readers to skip chunks that they do not know; mido refuses them."""
    start = 0
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start + 4 : start + 8])
        if data.startswith((b"MThd", b"MTrk"), start):
            yield data[start:end]
        start = end


def _in_seconds(tracks: list[MidiTrack], division: int, start: float) -> Iterator[tuple[float, Message]]:
    events = [
        event for track in tracks for event in zip(accumulate(m.time for m in track), track, strict=True)
    ]
    events.sort(key=lambda event: event[0])
    ticks_a_second = _tick_rate(division, _DEFAULT_TEMPO)
    start_tick = 0
    for tick, message in events:
        seconds = start + (tick - start_tick) / ticks_a_second
        if message.type == "set_tempo" and message.tempo:
            start, start_tick, ticks_a_second = seconds, tick, _tick_rate(division, message.tempo)
        yield seconds, message


def _tick_rate(division: int, tempo: int) -> float:
    """A negative division is SMPTE timing: minus the frame rate, then ticks a frame. It ignores tempo."""
    if division > 0:
        return division * 1e6 / tempo
    frames = -(division >> 8)
    return (30_000 / 1001 if frames == 29 else frames) * (division & 0xFF)
