"""Runs a sweep's trials in the child processes, one for each core."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from dsp.parallel import CORES
from workbench import background
from workbench.errors import USER_ERRORS, describe
from workbench.files.clip import Clip, load_clip
from workbench.sweep.judge import Judge
from workbench.sweep.plan import Trial, axis_names
from workbench.sweep.points import Measures, Points

_BATCH = 8
_Measured = tuple[Points, str, float]


@dataclass(frozen=True)
class Source:
    """A clip, or a file for each child to read. Copies are equal, so a child prepares it only once."""

    audio: Clip | Path = field(compare=False)
    rate: int
    channel: int | None = None
    token: bytes = field(default_factory=lambda: os.urandom(8))


@dataclass(frozen=True)
class Batch:
    """Some trials' results, or the `problem` that there was with their source."""

    source: Source
    size: int
    points: Points = field(default_factory=dict)
    problem: str = ""
    notice: str = ""
    seconds: float = 0


def sweep(sources: Iterable[Source], trials: Sequence[Trial], wanted: Collection[str]) -> Iterator[Batch]:
    """Measure every trial on every source, in order. To cancel the rest, stop reading."""
    batches = list(_batches(trials))
    # Little is queued, so that other work for the children never waits long.
    pending: deque[tuple[Source, int, Future[_Measured]]] = deque()
    for source in sources:
        for batch in batches:
            pending.append((source, len(batch), background.submit(_measure, source, batch, wanted)))
            if len(pending) > 2 * CORES:
                yield _outcome(*pending.popleft())
    while pending:
        yield _outcome(*pending.popleft())


def score_samples(source: Source, samples: np.ndarray, wanted: Collection[str]) -> Measures:
    """The scores of a reconstruction that was made elsewhere."""
    return background.result(background.submit(_score, source, samples, wanted))


def _batches(trials: Sequence[Trial]) -> Iterator[Sequence[Trial]]:
    for method, group in groupby(trials, lambda trial: trial.method):
        # A method that is given r codes a clip in about the time that a message to a child takes.
        own, size = list(group), _BATCH if "bits" in axis_names(method) else 1
        yield from (own[start : start + size] for start in range(0, len(own), size))


def _outcome(source: Source, size: int, future: "Future[_Measured]") -> Batch:
    try:
        points, notice, seconds = background.result(future)
    except USER_ERRORS as error:
        return Batch(source, size, problem=describe(error))
    return Batch(source, size, points, notice=notice, seconds=seconds)


def _measure(source: Source, trials: Sequence[Trial], wanted: Collection[str]) -> _Measured:
    judge, notice = _prepared(source)
    return {trial: judge.measure(trial, wanted) for trial in trials}, notice, len(judge.samples) / judge.rate


def _score(source: Source, samples: np.ndarray, wanted: Collection[str]) -> Measures:
    return _prepared(source)[0].score(samples, wanted)


@lru_cache(1)
def _prepared(source: Source) -> tuple[Judge, str]:
    audio = source.audio
    clip = audio if isinstance(audio, Clip) else load_clip(audio, source.rate, source.channel)
    return Judge(clip.samples, clip.rate), clip.notice
