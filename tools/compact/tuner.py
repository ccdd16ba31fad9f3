"""Tunes a recipe on the scores themselves, by simultaneous perturbation.

Each step codes one clip twice, with many numbers moved at random one way and then the other, and goes a
little towards the better. The entropy model follows along.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dsp.arrays import Floats
from dsp.compact import payload, tables
from dsp.compact.rate import Fitter, Segment, bytes_for
from dsp.compact.synthesis import render
from dsp.compact.tables import ANCHORS
from dsp.parallel import Runner
from tools.compact import model

Judge = Callable[[Floats, Floats, int], Sequence[float]]
"""PESQ, STOI and ViSQOL of a decoded clip, given the original first and the rate last."""

_PROBES = {
    "own_band": 0.05, "own_slot": 0.05, "syllable": 0.05, "spreading": 0.8, "threshold": 0.9,
    "noise_150": 0.5, "noise_400": 0.3, "noise_1000": 0.25, "noise_2200": 0.3, "noise_3800": 0.5,
    "noise_7000": 0.6, "voiced": 0.3, "inherited": 0.3, "pause_worth": 0.7, "worth_power": 0.15,
    "envelope_worth": 0.35, "envelope_tilt": 0.4, "level_worth": 0.6, "pitch_worth": 0.3, "gain_worth": 0.6,
    "fineness_worth": 0.6, "pitch_whitening": 0.04, "pitch_lowpass": 0.12, "pitch_gain": 0.05,
    "fineness": 0.3, "penalty": 0.5, "sparse_penalty": 0.7, "sparse_weight": 0.15, "predicted": 0.08,
    "step": 0.08, "step_knee": 0.5, "pitch_cutoff": 0.25, "pitch_brightening": 0.5,
}  # fmt: skip
_LIMITS = {
    "pitch_whitening": (0.3, 1),
    "pitch_lowpass": (-0.2, 0.7),
    "predicted": (0, 0.9),
    "worth_power": (0.1, 2),
}
_SHARES = {8000: (0.5, 0.3, 0.2), 16000: (0.25, 0.25, 0.5)}  # most to the score that is nearest to Opus's


def tune(
    recipe: model.Recipe,
    stored: dict[str, np.ndarray],
    counts: Floats,
    material: Sequence[tuple[Floats, float]],
    rate: int,
    judge: Judge,
    pace: float = 0.15,
) -> Iterator[float]:
    """Improve `recipe` and `counts` in place, a step for each clip of `material`, yielding its merit."""
    random, anchors = np.random.default_rng(len(material)), np.log(np.array(ANCHORS[rate]) / 10)
    scatter = 0.01
    for step, (clip, kbps) in enumerate(material):
        if step % 40 == 0:
            counts *= 0.85
            stored = stored | {"frequencies": model.frequencies(counts, model.scales(recipe, rate)["steps"])}
        moves = {name: size * random.choice([-1, 0, 1]) for name, size in _PROBES.items()}
        nearness = np.exp(-0.5 * ((anchors - np.log(kbps)) / 0.8) ** 2)
        merits = []
        for direction in (1, -1):
            trial = _moved(recipe, moves, np.full(len(anchors), direction))
            merit, sharper = _try(
                clip, tables.interpolate(stored | model.scales(trial, rate), rate, kbps), counts, judge
            )
            merits.append(merit)
            recipe["sharpness"] += 0.02 * nearness**3 * np.clip(sharper, -2, 2)
        lead = np.nan_to_num(merits[0] - merits[1])
        scatter += 0.03 * (lead * lead - scatter)
        recipe.update(
            _moved(
                recipe,
                moves,
                nearness * pace * (1 - 0.9 * step / len(material)) * np.clip(lead / np.sqrt(scatter), -2, 2),
            )
        )
        yield float(np.mean(merits))


def _moved(recipe: model.Recipe, moves: dict[str, float], amounts: Floats) -> model.Recipe:
    return recipe | {
        name: np.clip(recipe[name] + move * amounts, *_LIMITS.get(name, (-20, 20)))
        for name, move in moves.items()
    }


def _try(clip: Floats, trial: tables.Tables, counts: Floats, judge: Judge) -> tuple[float, float]:
    """The merit, in about the logarithm of bits saved, and how much sharper than expected the coding was."""
    segment, budget = Segment(clip, trial, range(len(clip))), bytes_for(len(clip), trial)
    fitter = Fitter([segment], budget, Runner(1))
    list(fitter.fit())
    coded = payload.unpack(fitter.best[0], len(clip), trial)
    model.tally(counts, coded, trial)
    shortfalls = np.array([4.7, 1.01, 5.0]) - judge(clip, render(coded, trial)[: len(clip)], trial.rate)
    merit = -(_SHARES[trial.rate] * np.log(shortfalls)).sum() - 0.7 * np.log(len(fitter.best[0]) / budget)
    return float(merit), segment.sharpness - fitter.nominal - trial.tuning.sharpness
