"""The blind ABX test: is X the same as A, or as B? No Qt."""

import math
import random
from dataclasses import dataclass

import numpy as np

from dsp.arrays import Floats
from dsp.method import SEGMENT_SAMPLES
from workbench.audio.programme import Track
from workbench.errors import WorkbenchError

TRIALS = 16
SIGNIFICANCE = 0.05
_QUIETEST = 1e-3  # of the original's level


@dataclass(frozen=True, eq=False)
class Scaled:
    track: Track
    gain: float

    @property
    def rate(self) -> int:
        return self.track.rate

    @property
    def length(self) -> int:
        return self.track.length

    def read(self, start: int, stop: int) -> Floats:
        return self.track.read(start, stop) * np.float32(self.gain)


class AbxTest:
    """X is drawn afresh for each trial. The number of trials is fixed beforehand, as the p-value assumes."""

    def __init__(self, a: Track, b: Track, trials: int = TRIALS, chance: random.Random | None = None) -> None:
        chance = chance or random.SystemRandom()
        self.trials = trials
        self.answers: list[str] = []
        self._tracks = {"A": a, "B": b}
        self._truths = [chance.choice("AB") for _ in range(trials)]

    @property
    def finished(self) -> bool:
        return len(self.answers) == self.trials

    @property
    def correct(self) -> int:
        return sum(answer == truth for answer, truth in zip(self.answers, self._truths, strict=False))

    def track(self, letter: str) -> Track:
        return self._tracks[self._truths[len(self.answers)] if letter == "X" else letter]

    def answer(self, letter: str) -> None:
        self.answers.append(letter)


def p_value(correct: int, trials: int) -> float:
    """The chance of at least this many right answers from guessing alone."""
    return sum(math.comb(trials, count) for count in range(correct, trials + 1)) / (1 << trials)


def level_matched(track: Track, original: Track, region: tuple[float, float] | None) -> Scaled:
    """The track at the original's RMS level, measured over `region` in seconds, or else over all of it."""
    level, wanted = _level(track, region), _level(original, region)
    if level <= _QUIETEST * wanted or wanted == 0:
        raise WorkbenchError("Levels cannot be matched, because one of the sounds is silent.")
    return Scaled(track, wanted / level)


def _level(track: Track, region: tuple[float, float] | None) -> float:
    """An offset cannot be heard, so it is left out."""
    start, stop = (round(seconds * track.rate) for seconds in region) if region else (0, track.length)
    stop, energy = min(stop, track.length), 0.0
    for first in range(start, stop, SEGMENT_SAMPLES):
        samples = track.read(first, min(first + SEGMENT_SAMPLES, stop))
        energy += len(samples) * float(samples.var(dtype=np.float64))
    return math.sqrt(energy / max(stop - start, 1))
