"""What there is to show at one moment, and how messages lead to it."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mido import Message

from midi.chords import Chord, readings
from midi.harmony_moments import TOGETHER
from midi.notes import NoteState
from midi.spelling import Key

RECENT = 32  # chords and bass notes kept for the scrolling views
_UNCOVERED = 0.06  # a note left lowest by a release must last this long, since fingers never lift as one
_CHORD_LAG = 0.15  # the harmony that spells a bass note may be named this long after it


class Played(NamedTuple):
    """A chord of the progression, or a note of the bass line with the chord that spells it."""

    time: float
    chord: Chord | None
    note: int = 0


@dataclass(frozen=True)
class Scene:
    sounding: tuple[int, ...] = ()
    held: tuple[int, ...] = ()
    struck: Mapping[int, int] = field(default_factory=dict)  # velocities of what sounded at the last stroke
    pedal: bool = False
    voicings: tuple[Chord, ...] = ()  # best reading first
    harmony: Chord | None = None
    key: Key | None = None
    bass: int | None = None
    progression: tuple[Played, ...] = ()
    bass_line: tuple[Played, ...] = ()
    messages: int = 0  # how many have been taken so far

    @property
    def spelling_chord(self) -> Chord | None:
        return self.voicings[0] if self.voicings else self.harmony


class Follower:
    """The one place where the note state changes. It has no clock and no thread of its own."""

    def __init__(self) -> None:
        from midi.harmony import Listener  # loads numpy and the network

        self.listener = Listener(history=RECENT)
        self._notes = NoteState()
        self._struck: Mapping[int, int] = {}
        self._bass_line: deque[Played] = deque(maxlen=RECENT)
        self._bass: int | None = None
        self._uncovered_at: float | None = None
        self._messages = 0

    @property
    def next_deadline(self) -> float | None:
        """When `advance` is due, if no message comes first."""
        uncovered = None if self._uncovered_at is None else self._uncovered_at + _UNCOVERED
        return min((due for due in (self.listener.next_deadline, uncovered) if due is not None), default=None)

    def hear(self, time: float, source: str, message: Message) -> None:
        self._messages += 1
        self.advance(time)
        if self._notes.apply(message, source):
            self.listener.update(time, self._notes)
            if self._notes.struck is not None:
                self._struck = self._notes.velocities
            self._follow_bass(time, self._notes.struck)

    def advance(self, time: float) -> None:
        due = self.listener.next_deadline
        if due is not None and due <= time:
            self.listener.advance(time)
            self._follow_bass(due, None)
        if self._uncovered_at is not None and self._uncovered_at + _UNCOVERED <= time:
            self._add_bass(self._uncovered_at)

    def forget(self) -> None:
        """Start a new piece."""
        self.listener.reset()
        self._bass_line.clear()
        self._struck, self._bass, self._uncovered_at = self._notes.velocities, None, None

    def scene(self) -> Scene:
        notes, listener = self._notes, self.listener
        # The views spell everything in the present key, which would garble the last tune.
        start = listener.tune_start
        chords = [Played(c.time, c.chord) for c in listener.changes if c.chord and c.time >= start]
        return Scene(
            sounding=notes.sounding,
            held=notes.held,
            struck=self._struck,
            pedal=notes.pedal,
            voicings=readings(notes.sounding, listener.key),
            harmony=listener.harmony,
            key=listener.key,
            bass=listener.bass if self._uncovered_at is None else None,
            progression=tuple(chords),
            bass_line=tuple(played for played in self._bass_line if played.time >= start),
            messages=self._messages,
        )

    def _follow_bass(self, time: float, struck: int | None) -> None:
        listener, line = self.listener, self._bass_line
        before, self._bass = self._bass, listener.bass
        if struck is not None and struck == self._bass:
            if line and time - line[-1].time < TOGETHER:
                line.pop()
            self._add_bass(time)
        elif self._bass != before:
            self._uncovered_at = None if self._bass is None else time
        elif line and time - line[-1].time < _CHORD_LAG:
            line[-1] = line[-1]._replace(chord=listener.harmony)

    def _add_bass(self, time: float) -> None:
        self._uncovered_at = None
        if self._bass is not None:
            self._bass_line.append(Played(time, self.listener.harmony, self._bass))
