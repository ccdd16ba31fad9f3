"""Timed messages, played as if someone were at the keyboard."""

import bisect
import threading
import time
from array import array
from collections.abc import Iterable, Iterator

from mido import Message

from midi.notes import SUSTAIN
from midi.sources.link import Receiver, State, Status

_CONTROL_CHANGE = 0xB0
_PEDAL_LOOKBACK = 2000  # messages


class Song:
    """Timed messages, packed so that hours of them pass between processes in a moment."""

    def __init__(self, messages: Iterable[tuple[float, Message]]) -> None:
        self.times, self._offsets, self._bytes = array("d"), array("Q", [0]), bytearray()
        for seconds, message in messages:
            self.times.append(seconds)
            self._bytes += message.bin()
            self._offsets.append(len(self._bytes))

    def starting_at(self, seconds: float) -> Iterator[tuple[float, Message]]:
        """The rest of the song, after the messages that put the pedals where they stand by then."""
        first = bisect.bisect_left(self.times, seconds)
        pedals = {}
        for index in range(max(first - _PEDAL_LOOKBACK, 0), first):
            data = self._data(index)
            if data[0] & 0xF0 == _CONTROL_CHANGE and data[1] == SUSTAIN:
                pedals[data[0]] = data
        for data in pedals.values():
            yield seconds, Message.from_bytes(data)
        for index in range(first, len(self.times)):
            yield self.times[index], Message.from_bytes(self._data(index))

    def _data(self, index: int) -> bytearray:
        return self._bytes[self._offsets[index] : self._offsets[index + 1]]


class Replay:
    """Its methods may be called from any one thread. It reports OPEN while it plays, else CLOSED."""

    def __init__(self, name: str, song: Song, receiver: Receiver) -> None:
        self.name = name
        self._song = song
        self.length = song.times[-1] if song.times else 0.0
        self.playing = False
        self._receiver = receiver
        self._position = 0.0  # while paused
        self._origin = 0.0  # while playing: the clock's time at position zero
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def position(self) -> float:
        return min(time.perf_counter() - self._origin, self.length) if self.playing else self._position

    def play(self) -> None:
        if self.playing:
            return
        self.pause()  # waits for a thread that is just ending
        self._stop.clear()
        self._origin = time.perf_counter() - self._position
        self.playing = True
        self._thread = threading.Thread(target=self._run, name="MIDI replay", daemon=True)
        self._thread.start()

    def pause(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def seek(self, seconds: float) -> None:
        was_playing = self.playing
        self.pause()
        self._position = min(max(seconds, 0.0), self.length)
        if was_playing:
            self.play()

    def _run(self) -> None:
        self._receiver.report(self.name, Status(State.OPEN))
        for seconds, message in self._song.starting_at(self._position):
            if self._stop.wait(max(self._origin + seconds - time.perf_counter(), 0)):
                self._position = min(self.position, seconds)
                break
            self._receiver.receive(self.name, message)
        else:
            self._position = 0.0
        self.playing = False
        self._receiver.report(self.name, Status(State.CLOSED))
