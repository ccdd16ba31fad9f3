"""The bass line: the lowest voice, but not whatever is left when the left hand lifts."""

import math

from midi.harmony_moments import TOGETHER
from midi.notes import NoteState


class BassTracker:
    """`note` is the lowest sounding note while that can be the left hand's line, and otherwise None."""

    ALWAYS_IN_REACH = 59  # the B below middle C
    LONE_LIMIT = 64  # above this, a note with nothing over it is melody
    REACH = 14  # semitones above where the bass has been
    SECONDS = 4.0  # how fast that place follows the playing
    OWN_VOICE = 7  # a note further than this above the bass, and sounding with it, is another voice
    COMPING = 9  # a close chord further than this above where the bass has been is the right hand's

    def __init__(self) -> None:
        self.note: int | None = None
        self._usual: float | None = None
        self._guide: int | None = None  # the note that `_usual` is moving towards
        self._time = 0.0
        self._struck_at = [0.0] * 128
        self._upper: set[int] = set()  # other voices, until they are struck again

    def update(self, time: float, state: NoteState, split: int | None = None) -> None:
        """With a split point, exactly the notes below it can be the bass."""
        if self._guide is not None:
            usual = self._guide if self._usual is None else self._usual
            self._usual = self._guide + (usual - self._guide) * math.exp((self._time - time) / self.SECONDS)
        self._time = time
        if state.struck is not None:
            self._struck_at[state.struck] = time
            self._upper.discard(state.struck)
        if not state.sounding:
            self.note = self._guide = None
            return
        lowest = state.sounding[0]
        if self.note is not None and lowest > self.note:
            # What was struck after the bass note may be the next one, played legato.
            since = self._struck_at[self.note] + TOGETHER
            far = self.note + self.OWN_VOICE
            self._upper = {note for note in state.sounding if note > far and self._struck_at[note] <= since}
        self.note = lowest if (self._is_bass(state.sounding) if split is None else lowest < split) else None
        # Whole chords played high draw the place upwards; a melody alone never does.
        chord = len(state.sounding) >= 3 and lowest not in self._upper
        self._guide = lowest if self.note is not None or chord else None

    def _is_bass(self, sounding: tuple[int, ...]) -> bool:
        lowest = sounding[0]
        if lowest in self._upper or (lowest > self.LONE_LIMIT and len(sounding) == 1 and lowest != self.note):
            return False
        if self._usual is None:
            return True
        if len(sounding) >= 3 and sounding[2] - lowest < 12 and lowest > self._usual + self.COMPING:
            struck = [self._struck_at[note] for note in sounding[:3]]
            if max(struck) - min(struck) <= TOGETHER:
                return False
        return lowest == self.note or lowest <= max(self.ALWAYS_IN_REACH, self._usual + self.REACH)
