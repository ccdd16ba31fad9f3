"""The harmony, key and bass line of a performance, from the past alone.

notes -> moments (harmony_moments) -> features (harmony_features) -> beliefs (harmony_network)
-> the chord shown (harmony_choice) and the key (key). The bass line (bass) follows the notes directly.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

from midi.bass import BassTracker
from midi.chords import Chord, name_chord
from midi.harmony_choice import choose
from midi.harmony_features import Features
from midi.harmony_moments import Moment, MomentCutter
from midi.harmony_network import Network
from midi.key import KeyTracker
from midi.notes import NoteState
from midi.spelling import Key

SILENCE_CLEARS = 4.0  # seconds; the chord stays up through a break of a bar or two
PAUSE_ENDS_TUNE = 12.0  # after this much silence, the last tune's key and habits are forgotten


@dataclass(frozen=True)
class Change:
    """What the display shows from `time` on."""

    time: float
    chord: Chord | None
    key: Key | None


class Listener:
    """Call `update` after each change of the note state, and `advance` when `next_deadline` is due.

    Times are seconds on any clock that does not run backwards. What is shown depends on those times alone,
    not on how promptly `advance` is called, so a file gives the same result as its live performance.

    split: only notes below it can be the bass. fixed_key: shown in place of the tracked key.
    changes: the latest `history` changes of harmony or key.
    tune_start: when the first note after the last long pause was struck.
    """

    def __init__(
        self, split: int | None = None, fixed_key: Key | None = None, history: int | None = 256
    ) -> None:
        self.split = split
        self.fixed_key = fixed_key
        self.changes: deque[Change] = deque(maxlen=history)
        self.reset()

    def reset(self) -> None:
        self.changes.clear()
        self._chord: Chord | None = None  # the harmony, not yet spelled in a key
        self._key: Key | None = None
        self._opening: set[int] = set()  # pitch classes since the display was last blank; one is no chord
        self._cutter = MomentCutter()
        self._silent_since: float | None = None
        self._start_tune(-math.inf)

    @property
    def harmony(self) -> Chord | None:
        return self._chord and replace(self._chord, key=self.key)

    @property
    def key(self) -> Key | None:
        return self.fixed_key or self._key

    @property
    def bass(self) -> int | None:
        return self._bass.note

    @property
    def next_deadline(self) -> float | None:
        """When the display may next change without a new note, if ever."""
        if self._cutter.deadline is not None:
            return self._cutter.deadline
        if self._silent_since is not None and self._chord:
            return self._silent_since + SILENCE_CLEARS
        return None

    def update(self, time: float, state: NoteState) -> None:
        self.advance(time)
        if not state.sounding:
            self._silent_since = time if self._silent_since is None else self._silent_since
        elif self._silent_since is not None:
            if time - self._silent_since > PAUSE_ENDS_TUNE:
                self._start_tune(time)
            self._silent_since = None
        self._cutter.update(time, state)
        self._bass.update(time, state, self.split)
        if voicing := name_chord(self._cutter.take_uncovered_chord(time)):
            self._chord = voicing
            self._show(time)

    def advance(self, time: float) -> None:
        while (due := self.next_deadline) is not None and due <= time:
            if moment := self._cutter.take(due):
                self._chord = self._hear(moment)
            else:
                self._chord, self._opening = None, set()
            self._show(due)

    def _start_tune(self, time: float) -> None:
        self.tune_start = time
        self._features, self._network = Features(), Network()
        self._keys, self._bass = KeyTracker(), BassTracker()

    def _hear(self, moment: Moment) -> Chord | None:
        beliefs = self._network.step(self._features.step(moment))
        self._key = self._keys.step(moment.time, beliefs.keys)
        if self._chord is None:
            self._opening.update(note % 12 for note in moment.struck)
            if len(self._opening) < 2:
                return None
        return choose(self._chord, moment, beliefs, self.bass)

    def _show(self, time: float) -> None:
        change = Change(time, self.harmony, self.key)
        before = self.changes[-1] if self.changes else Change(time, None, None)
        if (change.chord, change.key) != (before.chord, before.key):
            self.changes.append(change)
