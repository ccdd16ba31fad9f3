"""Training material: the speech as other voices, rooms and microphones might have given it."""

from collections.abc import Iterator, Sequence

import numpy as np
import soxr
from scipy import signal

from dsp.arrays import Floats
from dsp.compact.layout import SEGMENT_FRAMES, frame_length

SOURCE_RATE = 16000
_USUAL_KBPS = {8000: (2.3, 10), 16000: (4, 14)}


def variations(
    clips: Sequence[Floats], rate: int, count: int, seed: int, tones: float = 0.05
) -> Iterator[tuple[Floats, float]]:
    """Single segments at `rate`, each with a bit rate to code it at. A share of them are `tones`."""
    random = np.random.default_rng(seed)
    for index in range(count):
        clip = clips[index % len(clips)] if random.random() >= tones else _tones(random)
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
    elif trouble < 0.22:
        hum = np.cos(2 * np.pi * random.choice([0, 50, 60, 100, 120]) / rate * np.arange(len(clip)))
        clip = clip + hum * clip.std() * random.uniform(0.05, 2)
    elif trouble < 0.25:
        clip = clip * (
            np.abs(signal.lfilter([0.002], [1, -0.998], np.abs(clip))) > 0.15 * clip.std()
        )  # a noise gate
    clip = clip[: SEGMENT_FRAMES * frame_length(rate) - 1]
    return (clip * random.uniform(0.5, 1) / np.abs(clip).max()).astype(np.float32)


def _tones(random: np.random.Generator) -> Floats:
    """Chords, pure tones and glides, so that the tables have met something other than speech."""
    time = np.arange(SOURCE_RATE) / SOURCE_RATE
    sounds = []
    for _ in range(5):
        harmonics = np.arange(1, random.choice([2, 2, 4, 9]))[:, None, None]
        pitches = np.exp(
            random.uniform(np.log(50), np.log(5000 / len(harmonics)), (random.integers(1, 4), 1))
        )
        phases = 2 * np.pi * pitches * (time + random.choice([0, 0, -0.2, 0.2]) * time**2)
        sound = (np.sin(harmonics * phases) / harmonics).sum((0, 1))
        sounds.append(sound * np.exp(-time * random.choice([0, 1, 4])))
    return np.concatenate(sounds).astype(np.float32)
