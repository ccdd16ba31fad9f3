"""The record of a jam, written as it is played so that a crash loses nothing.

A `.jam` file is UTF-8 text that only ever grows:

    jam 1                                   the format's version
    12.3456 903c64 + Stage piano            seconds, the message in hex, + shown or - filtered out, source
    end                                     missing if the program did not close it

Any line that does not parse, such as one torn by a power cut, is skipped.
"""

import contextlib
import io
import itertools
import os
import threading
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

import mido

from midi.errors import MidiError
from midi.files import MAX_SECONDS
from midi.notes import DRUM_CHANNEL, LooseEnds, is_strike

SUFFIX = ".jam"
VERSION = 1
SYNC_SECONDS = 2.0
_END = b"end\n"
_NAME_FORMAT = "%Y-%m-%d %H.%M.%S"
_TICKS_PER_BEAT = 960
_TICKS_PER_SECOND = 2 * _TICKS_PER_BEAT  # at MIDI's default of 120 beats a minute
_LONGEST_REST = 2**28 - 1  # in ticks, about 39 hours: a MIDI file cannot say more


class Entry(NamedTuple):
    seconds: float
    message: mido.Message
    source: str
    shown: bool = True


class Recorder:
    """Records one jam into `folder`. The file appears with the first note. Safe from any thread.

    What cannot be written waits in memory and is tried again, while `problem` says why.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path: Path | None = None
        self.problem = ""
        self._lock = threading.Lock()
        self._origin: float | None = None
        self._before_first_note: dict[tuple[object, ...], Entry] = {}
        self._unwritten = bytearray()
        self._file: BinaryIO | None = None
        self._sync: threading.Timer | None = None

    @property
    def started(self) -> bool:
        return self._origin is not None

    def add(self, entry: Entry) -> None:
        """`entry.seconds` is on any steady clock. Call `flush` after each burst."""
        message = entry.message
        with self._lock:
            if self._origin is None:
                if not is_strike(message):  # turning a knob is not yet a jam, but the pedal counts
                    control = getattr(message, "control", None)
                    self._before_first_note[entry.source, message.bytes()[0], control] = entry
                    return
                self._origin = entry.seconds
                self._unwritten += f"jam {VERSION}\n".encode()
                for earlier in self._before_first_note.values():
                    self._unwritten += _line(0, earlier)
            self._unwritten += _line(max(entry.seconds - self._origin, 0), entry)

    def flush(self) -> None:
        with self._lock:
            try:
                while self._unwritten:
                    self._file = self._file or self._create()
                    del self._unwritten[: self._file.write(self._unwritten)]
            except OSError as error:
                self.problem = (
                    f"The jam cannot be saved in {self.folder}: {error.strerror}. Export it before you quit."
                )
                return
            self.problem = ""
            if self._file and self._sync is None:
                self._sync = threading.Timer(SYNC_SECONDS, self._reach_the_disk, [self._file])
                self._sync.daemon = True
                self._sync.start()

    def contents(self) -> bytes:
        """The jam so far, whether or not all of it could be written."""
        with self._lock:
            return (self.path.read_bytes() if self.path else b"") + self._unwritten

    def close(self) -> None:
        if self.started:
            with self._lock:
                self._unwritten += _END
            self.flush()
        if self._sync:
            self._sync.cancel()
        if self._file:
            self._file.close()

    def _create(self) -> BinaryIO:
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp = datetime.now().strftime(_NAME_FORMAT)
        names = itertools.chain([stamp], (f"{stamp} ({twin})" for twin in itertools.count(2)))
        while True:
            path = self.folder / (next(names) + SUFFIX)
            with contextlib.suppress(FileExistsError):
                file = path.open("xb", buffering=0)
                self.path = path
                return file

    def _reach_the_disk(self, file: BinaryIO) -> None:
        """A write survives the program's crash at once; this, which may be slow, covers a power cut."""
        self._sync = None
        with contextlib.suppress(OSError, ValueError):
            os.fsync(file)


class Recording(NamedTuple):
    path: Path
    started: datetime
    seconds: float
    finished: bool  # False after a crash, and while it is being recorded


def recordings(folder: Path) -> list[Recording]:
    """Newest first. Reads only the end of each file."""
    found = []
    for path in folder.glob("*" + SUFFIX):
        with contextlib.suppress(OSError), path.open("rb") as file:
            file.seek(max(path.stat().st_size - 4096, 0))
            tail = file.read()
            last = next(_entries(tail.split(b"\n")[-2:0:-1]), None)
            found.append(Recording(path, _start_of(path), last.seconds if last else 0, tail.endswith(_END)))
    return sorted(found, key=lambda recording: (recording.started, recording.path.stem), reverse=True)


def parse_jam(contents: bytes, name: str) -> list[Entry]:
    header, *lines = contents.split(b"\n")
    magic, _, version = header.partition(b" ")
    if magic != b"jam" or not version.strip().isdigit():
        raise MidiError(f"{name} is not a recorded jam")
    if int(version) > VERSION:
        raise MidiError(f"{name} was recorded by a newer release; update to open it")
    return sorted(_entries(lines[:-1]), key=lambda entry: entry.seconds)


def shown_messages(entries: list[Entry]) -> list[tuple[float, mido.Message]]:
    """What passed the channel filter, in the form that `midi.files.read_messages` gives.

    Two sources on one channel would work each other's pedals, so the later moves to a spare one.
    """
    shown = [entry for entry in entries if entry.shown]
    parts = dict.fromkeys((e.source, e.message.channel) for e in shown if hasattr(e.message, "channel"))
    taken = {channel for _, channel in parts}
    spare = (channel for channel in range(16) if channel not in taken and channel != DRUM_CHANNEL)
    owners: dict[int, str] = {}
    moves: dict[tuple[str, int | None], int] = {}
    for source, channel in parts:
        if owners.setdefault(channel, source) != source and channel != DRUM_CHANNEL:
            moves[source, channel] = next(spare, channel)

    def moved(entry: Entry) -> mido.Message:
        channel = moves.get((entry.source, getattr(entry.message, "channel", None)))
        return entry.message if channel is None else entry.message.copy(channel=channel)

    return [(entry.seconds, moved(entry)) for entry in shown]


def midi_file_bytes(entries: list[Entry]) -> bytes:
    """A standard MIDI file with a track for each source. Notes that a crash left open are ended."""
    tempo = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(120))])
    file = mido.MidiFile(type=1, ticks_per_beat=_TICKS_PER_BEAT, charset="utf-8", tracks=[tempo])
    for source in dict.fromkeys(entry.source for entry in entries):
        # A file has no place for system messages, apart from system exclusive.
        timed = [
            (e.seconds, e.message) for e in entries if e.source == source and e.message.bytes()[0] <= 0xF0
        ]
        timed += [(entries[-1].seconds, message) for message in _endings([message for _, message in timed])]
        track, previous = file.add_track(source), 0
        for seconds, message in timed:
            tick = round(seconds * _TICKS_PER_SECOND)
            track.append(message.copy(skip_checks=True, time=min(tick - previous, _LONGEST_REST)))
            previous = tick
    output = io.BytesIO()
    file.save(file=output)
    return output.getvalue()


def _endings(messages: list[mido.Message]) -> list[mido.Message]:
    loose_ends = LooseEnds()
    for message in messages:
        loose_ends.follow(message)
    return loose_ends.tie()


def _line(seconds: float, entry: Entry) -> bytes:
    source = " ".join(entry.source.split())
    mark = "+" if entry.shown else "-"
    return f"{seconds:.4f} {entry.message.bin().hex()} {mark} {source}\n".encode(errors="replace")


def _entries(lines: list[bytes]) -> Iterator[Entry]:
    for line in lines:
        try:
            seconds, data, mark, source = line.decode().split(" ", 3)
            entry = Entry(float(seconds), mido.Message.from_bytes(bytes.fromhex(data)), source, mark == "+")
        except (ValueError, LookupError):
            continue
        if 0 <= entry.seconds < MAX_SECONDS:
            yield entry


def _start_of(path: Path) -> datetime:
    try:
        return datetime.strptime(path.stem.partition(" (")[0], _NAME_FORMAT)
    except ValueError:  # renamed by its owner
        return datetime.fromtimestamp(path.stat().st_mtime)
