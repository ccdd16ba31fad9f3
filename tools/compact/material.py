"""Training material: the speech as other voices, rooms and microphones might have given it."""

from collections.abc import Iterator, Sequence

import numpy as np
import soxr
from scipy import signal

from dsp.arrays import Floats
from dsp.compact.layout import SEGMENT_FRAMES, frame_length

SOURCE_RATE = 16000
_USUAL_KBPS = {8000: (2.3, 10), 16000: (4, 14)}


def variations(clips: Sequence[Floats], rate: int, count: int, seed: int) -> Iterator[tuple[Floats, float]]:
    """Single segments at `rate`, each with a bit rate to code it at."""
    random = np.random.default_rng(seed)
    for index in range(count):
        clip = clips[index % len(clips)] if random.random() > 0.02 else _chords(random)
        kbps = np.exp(random.uniform(*np.log(_USUAL_KBPS[rate] if random.random() < 0.8 else (2, 32))))
        yield _vary(clip[random.integers(max(len(clip) - 80000, 200)) :], rate, random), round(float(kbps), 1)


def _vary(clip: Floats, rate: int, random: np.random.Generator) -> Floats:
    # Slowing wideband speech down empties the top of its spectrum, so there is less of that.
    clip = soxr.resample(clip, SOURCE_RATE * random.uniform(0.87 if rate < SOURCE_RATE else 0.95, 1.15), rate)
    clip = signal.lfilter(
        [1, random.uniform(-0.6, 0.4)], [1, random.uniform(-0.3, 0.3)], clip
    ) * random.choice([-1, 1])
    trouble = random.random()
    if trouble < 0.12:
        noise = signal.lfilter([1], [1, -random.uniform(0, 0.97)], random.normal(size=len(clip)))
        clip = clip + noise * clip.std() / noise.std() * 10 ** (-random.uniform(5, 40) / 20)
    elif trouble < 0.16:
        echoes = random.normal(size=rate // 2) * np.exp(
            -np.arange(rate // 2) / rate / random.uniform(0.03, 0.09)
        )
        clip = clip + signal.fftconvolve(clip, echoes * random.uniform(0.01, 0.06))[: len(clip)]
    elif trouble < 0.18:
        clip = np.clip(clip, -3 * clip.std(), 3 * clip.std())
    clip = clip[: SEGMENT_FRAMES * frame_length(rate) - 1]
    return (clip * random.uniform(0.5, 1) / np.abs(clip).max()).astype(np.float32)


def _chords(random: np.random.Generator) -> Floats:
    """Held notes, so that the tables have met something other than speech."""
    time = np.arange(SOURCE_RATE) / SOURCE_RATE
    harmonics = np.arange(1, random.integers(2, 7))[:, None, None]
    chords = []
    for _ in range(4):
        pitches = 440 * 2 ** (random.uniform(-28, 14, (random.integers(1, 4), 1)) / 12)
        chord = (np.sin(2 * np.pi * harmonics * pitches * time) / harmonics**1.5).sum((0, 1))
        chords.append(chord * np.exp(-time * random.uniform(0, 3)))
    return np.concatenate(chords).astype(np.float32)
