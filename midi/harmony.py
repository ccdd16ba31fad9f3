"""The harmony, key and bass line of a performance, from the past alone."""

from collections import deque
from dataclasses import dataclass

from midi.chords import Chord, name_chord
from midi.notes import NoteState
from midi.spelling import Key

SETTLE = 0.01
HISTORY = 256


@dataclass(frozen=True)
class Change:
    """What the display shows from `time` on."""

    time: float
    chord: Chord | None
    key: Key | None


class Listener:
    def __init__(self, split: int | None = None, fixed_key: Key | None = None) -> None:
        self.split = split
        self.fixed_key = fixed_key
        self.reset()

    def reset(self) -> None:
        self.harmony: Chord | None = None
        self.bass: int | None = None
        self.next_deadline: float | None = None
        self.changes: deque[Change] = deque(maxlen=HISTORY)
        self._sounding: tuple[int, ...] = ()

    @property
    def key(self) -> Key | None:
        return self.fixed_key

    def update(self, time: float, state: NoteState) -> bool:
        changed = self.advance(time)
        self._sounding = state.sounding
        if state.struck is not None and self.next_deadline is None:
            self.next_deadline = time + SETTLE
        bass = min((note for note in state.sounding if self.split is None or note < self.split), default=None)
        changed |= bass != self.bass
        self.bass = bass
        return changed

    def advance(self, time: float) -> bool:
        if self.next_deadline is None or time < self.next_deadline:
            return False
        due, self.next_deadline = self.next_deadline, None
        chord = name_chord(self._sounding)
        if chord in (None, self.harmony):
            return False
        self.harmony = chord
        self.changes.append(Change(due, chord, self.key))
        return True
