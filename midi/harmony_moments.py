"""Notes struck together are heard together: this cuts a performance into such moments."""

from collections import deque
from dataclasses import dataclass

from midi.notes import NoteState

TOGETHER = 0.0505  # seconds; 50 ms, and a little for rounded timestamps
_SHORTEST_WAIT = 0.004
_LONGEST_WAIT = 0.03
_MOST_STRIKES = 128


@dataclass(frozen=True)
class Moment:
    time: float
    struck: dict[int, int]  # note to velocity, since the moment before
    sounding: tuple[int, ...]
    held: tuple[int, ...]
    together: frozenset[int]  # struck within 50 ms of the last strike, even if an earlier moment had them

    @property
    def is_block_chord(self) -> bool:
        """Three or more pitch classes struck together, with nothing older sounding."""
        return len({note % 12 for note in self.together}) >= 3 and self.together.issuperset(self.sounding)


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
        self._widest_gap: float | None = None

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
        return moment

    def _learn_gap(self, gap: float) -> None:
        if gap <= TOGETHER:
            self._widest_gap = max(gap, self._widest_gap or 0.0)
        elif self._widest_gap is not None:
            self._looseness += 0.2 * (self._widest_gap - self._looseness)
            self._widest_gap = None
