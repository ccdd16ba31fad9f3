"""Notes struck together are heard together: this cuts a performance into such moments."""

from collections import deque
from dataclasses import dataclass

from midi.notes import NoteState

TOGETHER = 0.0505  # seconds; 50 ms, and a little for rounded timestamps
_SHORTEST_WAIT = 0.004
_LONGEST_WAIT = 0.03
_LEGATO = 0.25  # how long fingers or the pedal may carry one chord into the next
_MOST_STRIKES = 128


@dataclass(frozen=True)
class Moment:
    time: float
    struck: dict[int, int]  # note to velocity, since the moment before
    sounding: tuple[int, ...]
    held: tuple[int, ...]
    together: frozenset[int]  # struck within 50 ms of the last strike, even if an earlier moment had them

    @property
    def is_chord(self) -> bool:
        return len({note % 12 for note in self.together}) >= 3

    @property
    def is_block_chord(self) -> bool:
        """A chord with nothing older sounding."""
        return self.is_chord and self.together.issuperset(self.sounding)


class MomentCutter:
    """Waits after a strike for the rest of the chord: 4 ms for a sequencer, up to 30 ms for loose hands."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self._struck: dict[int, int] = {}
        self._first_strike = 0.0
        self._strikes: deque[tuple[float, int]] = deque(maxlen=_MOST_STRIKES)
        self._sounding: tuple[int, ...] = ()
        self._held: tuple[int, ...] = ()
        self._looseness = 0.0  # this player's usual widest gap within a chord
        self._chords = 0  # how many that is learned from
        self._widest_gap: float | None = None
        self._block: frozenset[int] = frozenset()  # the last block chord
        self._covered: Moment | None = None  # a chord struck while that one still sounded

    def update(self, time: float, state: NoteState) -> None:
        self._sounding, self._held = state.sounding, state.held
        if state.struck is None:
            return
        if self._strikes:
            self._learn_gap(time - self._strikes[-1][0])
        if not self._struck:
            self._first_strike = time
        self._strikes.append((time, state.struck))
        self._struck[state.struck] = state.velocities[state.struck]
        wait = min(_SHORTEST_WAIT + 1.5 * self._looseness, _LONGEST_WAIT)
        self.deadline = min(time + wait, self._first_strike + TOGETHER)

    def take(self, time: float) -> Moment | None:
        """The waiting moment, once its deadline has come."""
        if self.deadline is None or time < self.deadline:
            return None
        since = self._strikes[-1][0] - TOGETHER
        together = frozenset(note for when, note in self._strikes if when >= since)
        moment = Moment(self.deadline, self._struck, self._sounding, self._held, together)
        self.deadline, self._struck = None, {}
        self._covered = None
        if moment.is_block_chord:
            self._block = together
        elif moment.is_chord and self._block.union(together).issuperset(moment.sounding):
            self._covered = moment
        return moment

    def take_uncovered_chord(self, time: float) -> frozenset[int]:
        """The notes of a block chord played legato, once the one before has ended; otherwise none."""
        moment = self._covered
        if not moment or self._struck or time - moment.time > _LEGATO:
            return frozenset()
        if min(moment.together) not in self._sounding or not moment.together.issuperset(self._sounding):
            return frozenset()
        self._covered, self._block = None, moment.together
        return moment.together

    def _learn_gap(self, gap: float) -> None:
        if gap <= TOGETHER:
            self._widest_gap = max(gap, self._widest_gap or 0.0)
        elif self._widest_gap is not None:
            self._chords += 1
            self._looseness += max(1 / self._chords, 0.2) * (self._widest_gap - self._looseness)
            self._widest_gap = None
