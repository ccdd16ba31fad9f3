"""Tunes a recipe on the model of hearing, by simultaneous perturbation.

Each step codes one clip twice, with many numbers moved at random one way and then the other, and goes a
little towards the better. The entropy model follows along.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from dsp.arrays import Floats
from dsp.compact import tables
from dsp.compact.decoder import render
from dsp.compact.rate import Segment, bytes_for, nominal_sharpness
from dsp.compact.tables import ANCHORS
from tools.compact import model
from tools.compact.hearing import Hearing

_PROBES = {
    "own_band": 0.05, "own_slot": 0.05, "syllable": 0.05, "spreading": 0.8, "threshold": 0.9,
    "noise_150": 0.5, "noise_400": 0.3, "noise_1000": 0.25, "noise_2200": 0.3, "noise_3800": 0.5,
    "noise_7000": 0.6, "voiced": 0.3, "inherited": 0.3, "pause_worth": 0.7, "worth_power": 0.15,
    "envelope_worth": 0.35, "envelope_tilt": 0.4, "level_worth": 0.6, "pitch_worth": 0.3, "gain_worth": 0.6,
    "fineness_worth": 0.6, "pitch_lowpass": 0.12, "pitch_gain": 0.05,
    "fineness": 0.3, "penalty": 0.5, "sparse_penalty": 0.7, "sparse_weight": 0.15, "predicted": 0.08,
    "step": 0.08, "step_knee": 0.5, "pitch_cutoff": 0.25, "pitch_brightening": 0.5, "learned": 0.2,
}  # fmt: skip
_LIMITS = {
    "pitch_lowpass": (-0.2, 0.7),
    "predicted": (0, 0.9),
    "worth_power": (0.1, 2),
}
_ELASTICITY = 0.8  # the terms fall about as this power of the bit rate


def tune(
    recipe: model.Recipe,
    stored: dict[str, np.ndarray],
    counts: Floats,
    material: Iterable[tuple[Floats, float]],
    rate: int,
    steps: int,
    pace: float = 0.06,
) -> Iterator[float]:
    """Improve `recipe` and `counts` in place, a step for each clip of `material`, yielding its merit."""
    random = np.random.default_rng(steps)
    anchors = np.log(np.array(ANCHORS[rate]) / 10)
    hearing = Hearing(rate)
    scatter = 0.01
    for step, (clip, kbps) in enumerate(material):
        if step % 100 == 0:
            counts *= 0.8
            stored = stored | {"frequencies": model.frequencies(counts, model.scales(recipe, rate)["steps"])}
        moves = {name: size * random.choice([-1, 0, 1]) for name, size in _PROBES.items()}
        nearness = np.exp(-0.5 * (anchors - np.log(kbps)) ** 2)
        merits = []
        for direction in (1, -1):
            trial = _moved(recipe, moves, np.full(len(anchors), direction))
            merit, sharper = _try(
                clip, tables.interpolate(stored | model.scales(trial, rate), rate, kbps), counts, hearing
            )
            merits.append(merit)
            recipe["sharpness"] += 0.01 * nearness**6 * sharper
        lead = merits[0] - merits[1]
        scatter += 0.02 * (min(lead * lead, 9 * scatter) - scatter)
        size = pace * (1 - step / steps) * np.clip(lead / np.sqrt(scatter), -2, 2)
        recipe.update(_moved(recipe, moves, nearness * size))
        yield float(np.mean(merits))


def _moved(recipe: model.Recipe, moves: dict[str, float], amounts: Floats) -> model.Recipe:
    return recipe | {
        name: np.clip(recipe[name] + move * amounts, *_LIMITS.get(name, (-20, 20)))
        for name, move in moves.items()
    }


def _try(clip: Floats, trial: tables.Tables, counts: Floats, hearing: Hearing) -> tuple[float, float]:
    """The merit, as a logarithm, and how much sharper than expected the coding had to be."""
    segment, budget = Segment(clip, trial, range(len(clip))), bytes_for(len(clip), trial)
    nominal = nominal_sharpness(segment.ideal, budget)
    segment.start_over(nominal, 1)
    segment.code()
    sharper = nominal_sharpness(segment.ideal, budget * (budget / len(segment.payload)) ** 0.9) - nominal
    segment.move(sharper, staggered=False)
    coded = segment.quantize()
    size = model.tally(counts, coded, trial) / 8
    demerit = hearing.demerit(torch.from_numpy(clip), torch.from_numpy(render(coded, trial)[: len(clip)]))
    return -float(demerit) - _ELASTICITY * np.log(size / budget), sharper
