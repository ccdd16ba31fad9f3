"""The bass line: the lowest voice, but not whatever is left when the left hand lifts."""

import math

from midi.notes import NoteState


class BassTracker:
    """`note` is the lowest sounding note while that is within the left hand's reach, and otherwise None."""

    ALWAYS_BASS = 59  # the B below middle C
    LONE_LIMIT = 64  # above this, a note with nothing over it is melody
    REACH = 14  # semitones above where the bass has been
    SECONDS = 4.0  # how fast that place follows the playing

    def __init__(self) -> None:
        self.note: int | None = None
        self._usual: float | None = None
        self._guide: int | None = None  # the note that `_usual` is moving towards
        self._time = 0.0

    def update(self, time: float, state: NoteState, split: int | None = None) -> None:
        """With a split point, exactly the notes below it can be the bass."""
        if self._guide is not None:
            usual = self._guide if self._usual is None else self._usual
            self._usual = self._guide + (usual - self._guide) * math.exp((self._time - time) / self.SECONDS)
        self._time = time
        if not state.sounding:
            self.note = self._guide = None
            return
        lowest = state.sounding[0]
        self.note = lowest if (self._in_reach(state) if split is None else lowest < split) else None
        # Whole chords played high draw the place upwards; a melody alone never does.
        self._guide = lowest if self.note is not None or len(state.sounding) >= 3 else None

    def _in_reach(self, state: NoteState) -> bool:
        lowest = state.sounding[0]
        if lowest <= self.ALWAYS_BASS or lowest == self.note:
            return True
        if lowest > self.LONE_LIMIT and len(state.sounding) == 1:
            return False
        return self._usual is None or lowest <= self._usual + self.REACH
