"""What the network is told about each moment. Nothing here knows a channel or favours a key."""

import math

import numpy as np
from numpy.typing import NDArray

from midi.harmony_moments import Moment

Floats = NDArray[np.float32]

# Rows of twelve values, one for each pitch class.
STRUCK, LOW, TENOR, ALTO, HIGH, BOTTOM, TOP, LOUDNESS, HELD, SOUNDING, LOWEST, LOWEST_HELD, BASS = range(13)
_PRESENT_ROWS = 13
# Fading memories: which row each one gathers, and its time constant in seconds.
_TRACES = ((STRUCK, 1.0), (BASS, 3.0), (TOP, 2.0), (STRUCK, 10.0), (STRUCK, 80.0), (BASS, 60.0), (TOP, 60.0))
_TRACE_ROWS = np.array([row for row, _ in _TRACES])
_TRACE_RATES = np.array([[-1 / seconds] for _, seconds in _TRACES], np.float32)
_RECALLED_ROWS = 3
ROWS = _PRESENT_ROWS + len(_TRACES) + _RECALLED_ROWS
SCALARS = 16
WIDTH = 12 * ROWS + SCALARS

# How far each note belongs to the four registers; neighbours overlap.
_REGISTERS = [[float(np.interp(note, (41, 53, 65, 77), row)) for row in np.eye(4)] for note in range(128)]


class Recall:
    """Music repeats: finds earlier moments like this one, and tells what was played just after them."""

    CAPACITY = 2048
    _OPEN = 12  # the latest moments, whose sequel is still being gathered
    _SHARPNESS = 40.0
    _SEQUEL_RATES = np.array([[-1 / 0.35], [-1 / 1.0], [-1 / 1.0]], np.float32)

    def __init__(self, cue_size: int) -> None:
        self._cues = np.zeros((self.CAPACITY, cue_size), np.float32)
        self._sequels = np.zeros((self.CAPACITY, _RECALLED_ROWS, 12), np.float32)
        self._times = np.zeros(self.CAPACITY)
        self._count = 0

    def step(self, time: float, cue: Floats, played: Floats) -> tuple[Floats, float]:
        """The likely sequel, and how alike (0 to 1) the best match is."""
        recent = np.arange(max(self._count - self._OPEN, 0), self._count) % self.CAPACITY
        ages = (time - self._times[recent]).astype(np.float32)
        self._sequels[recent] += np.exp(ages[:, None, None] * self._SEQUEL_RATES) * played
        cue = cue / (math.sqrt(cue @ cue) + 1e-6)
        sequel, best = np.zeros_like(played), 0.0
        if self._count > self._OPEN:
            likeness = self._cues[: self._count] @ cue
            likeness[recent] = 0.0
            best = float(likeness.max())
            weights = np.exp((likeness - best) * self._SHARPNESS)
            sequels = self._sequels[: self._count].reshape(len(weights), -1)
            sequel = np.tanh(1.5 * (weights @ sequels) / weights.sum()).reshape(played.shape)
        slot = self._count % self.CAPACITY
        self._cues[slot], self._sequels[slot], self._times[slot] = cue, 0.0, time
        self._count += 1
        return sequel, best


class Features:
    """Turns each moment into `WIDTH` numbers: `ROWS` rows of twelve, then `SCALARS` that no key affects."""

    def __init__(self) -> None:
        self._traces = np.zeros((len(_TRACES), 12), np.float32)
        self._recall = Recall(cue_size=5 * 12)
        self._before: Moment | None = None
        self._count = 0
        self._usual_velocity = 0.0
        self._usual_lowest = 0.0
        self._bass_class = -1
        self._bass_time = -math.inf
        self._bass_spans = (2.0, 2.0)  # how long the last two bass notes lasted

    def step(self, moment: Moment) -> Floats:
        gap = min(moment.time - self._before.time, 8.0) if self._before else 8.0
        bottom = min(moment.struck)
        lowest = min((bottom, *moment.sounding))
        self._count += 1
        pace = max(1 / self._count, 0.04)
        self._usual_velocity += pace * (np.mean([*moment.struck.values()]) - self._usual_velocity)
        self._usual_lowest += pace * (lowest - self._usual_lowest)
        # A struck note is the bass as far as it is the lowest and in the register where the bass has been.
        bassness = min(max((self._usual_lowest + 9 - bottom) / 8, 0.0), 1.0) if bottom == lowest else 0.0

        present = self._present(moment, lowest, bassness)
        self._traces *= np.exp(gap * _TRACE_RATES)
        self._traces += present[_TRACE_ROWS]
        traces = self._traces / np.maximum(self._traces.max(axis=1, keepdims=True), 1.0)
        cue = np.concatenate((0.6 * present[STRUCK], present[BASS], traces[:3].ravel()))
        sequel, likeness = self._recall.step(moment.time, cue, present[[STRUCK, STRUCK, BASS]])
        traces[3:] = np.sqrt(traces[3:])  # a rare note says more about the key than a common one
        scalars = [*self._timing(moment.time, gap), *self._texture(moment, lowest), bassness, likeness**6]
        if bassness > 0.5 and bottom % 12 != self._bass_class:
            self._bass_spans = (min(moment.time - self._bass_time, 8.0), self._bass_spans[0])
            self._bass_class, self._bass_time = bottom % 12, moment.time
        self._before = moment
        return np.concatenate((present.ravel(), traces.ravel(), sequel.ravel(), scalars), dtype=np.float32)

    def _present(self, moment: Moment, lowest: int, bassness: float) -> Floats:
        rows = np.zeros((_PRESENT_ROWS, 12), np.float32)
        for note, velocity in moment.struck.items():
            rows[LOW : HIGH + 1, note % 12] += _REGISTERS[note]
            rows[STRUCK, note % 12] = 1.0
            rows[LOUDNESS, note % 12] = (velocity - self._usual_velocity) / 32
        for row, notes in (
            (BOTTOM, [min(moment.struck)]),
            (TOP, [max(moment.struck)]),
            (HELD, moment.held),
            (SOUNDING, moment.sounding),
            (LOWEST, [lowest]),
            (LOWEST_HELD, moment.held[:1]),
        ):
            for note in notes:
                rows[row, note % 12] = 1.0
        rows[BASS, lowest % 12] = bassness
        return np.clip(rows, -2.0, 2.0)

    def _timing(self, time: float, gap: float) -> list[float]:
        since_bass = min(time - self._bass_time, 8.0)
        # Chords tend to last as long as those before them.
        due = [
            math.exp(-20 * math.log((since_bass + 0.01) / (span + 0.01)) ** 2) for span in self._bass_spans
        ]
        return [
            math.exp(-gap / 0.06),
            math.exp(-gap / 0.3),
            math.exp(-gap / 1.5),
            math.exp(-since_bass / 1.5),
            math.exp(-self._count / 30),
            *due,
        ]

    def _texture(self, moment: Moment, lowest: int) -> list[float]:
        earlier = set(self._before.sounding if self._before else ())
        bottom = min(moment.struck)
        return [
            min(len(moment.struck), 8) / 4,
            (bottom - 55) / 12,
            (max(moment.struck) - 67) / 12,
            (lowest - 48) / 12,
            math.tanh((bottom - self._usual_lowest) / 12),
            len(earlier.difference(moment.sounding)) / max(len(earlier), 1),
            float(moment.is_block_chord),
        ]
