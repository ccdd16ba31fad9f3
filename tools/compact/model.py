"""Makes a sample rate's stored tables from its recipe, its envelope quantizer and counts of symbols."""

import json
from pathlib import Path

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.compact import entropy, payload, pitch, tables
from dsp.compact.layout import FINENESSES, LEVELS, PITCH_GAINS, RATIOS, Coded
from dsp.compact.tables import ANCHORS, Tables, by_field
from dsp.compact.tuning import Tuning

RECIPE = Path(__file__).with_name("recipe.json")
Recipe = dict[str, Floats]
"""For each field of `Tuning`, and each number that `scales` reads, its value at each anchor."""

_PRIOR_COUNT = 30
_SILENCE = 1e-6  # the lowest level


def read_recipe(rate: int) -> Recipe:
    return {
        name: np.array(values, float) for name, values in json.loads(RECIPE.read_text())[str(rate)].items()
    }


def write_recipe(rate: int, recipe: Recipe) -> None:
    recipes = json.loads(RECIPE.read_text()) | {
        str(rate): {name: it.round(2).tolist() for name, it in recipe.items()}
    }
    blocks = (
        f'"{key}": {{\n' + ",\n".join(f'  "{name}": {values}' for name, values in each.items()) + "\n}"
        for key, each in recipes.items()
    )
    RECIPE.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


def scales(recipe: Recipe, rate: int) -> dict[str, np.ndarray]:
    """The tables that follow from the recipe alone."""
    by_anchor = {name: values[:, None] for name, values in recipe.items()}
    steps = (
        np.exp(by_anchor["step"])
        / np.sqrt(RATIOS + np.exp(by_anchor["step_knee"]))
        * (np.arange(FINENESSES) > 0)
    )
    cutoffs = 1000 * np.exp(by_anchor["pitch_cutoff"] + by_anchor["pitch_brightening"] * (pitch.GAINS - 0.7))
    levels = 0.7 * 10 ** (by_anchor["level_db"] * np.arange(1 - LEVELS, 1) / 20)
    floats = {
        "levels": np.where(np.arange(LEVELS) > 0, levels, _SILENCE),
        "unpredicted": np.sqrt(1 - by_anchor["predicted"] * np.minimum(pitch.GAINS, 1) ** 2),
        "steps": steps,
        "taps": _fractional_delays(cutoffs, rate) * pitch.GAINS[:, None, None],
        "tuning": np.stack([recipe[name] for name in Tuning._fields], 1),
    }
    recent_scales = np.rint(640 / (3.7 * _typical_pulses(steps) + 0.6)).astype(np.int64)
    return {name: values.astype(np.float32) for name, values in floats.items()} | {
        "recent_scales": recent_scales
    }


def _fractional_delays(cutoffs: Floats, rate: int) -> Floats:
    """Least-squares taps for each phase, that also fall by 6 dB at each cutoff."""
    hertz = np.linspace(0, rate / 2, 65)
    weights = (hertz < 0.45 * rate) / (1 + hertz / 1000) + 0.01
    delays = np.arange(pitch.TAPS) - pitch.TAPS // 2 + np.arange(pitch.PHASES)[:, None, None] / pitch.PHASES
    basis = np.exp(2j * np.pi * hertz[:, None] / rate * delays) * weights[:, None]
    solver = np.linalg.pinv(np.concatenate([basis.real, basis.imag], 1))[..., : len(hertz)]
    return np.einsum("ptf,agf->agpt", solver, weights / (1 + (hertz / cutoffs[..., None]) ** 2))


def _typical_pulses(steps: Floats) -> Floats:
    return np.sqrt(RATIOS / (1 + RATIOS)) / np.where(steps > 0, steps, 3)


def tally(counts: Floats, coded: Coded, used: Tables) -> float:
    """Add a segment's symbols to the counts of the anchors either side of its bit rate. Returns its bits."""
    cells = np.concatenate([it[it >= 0] for it in payload.cells_used(coded, used).values()])
    lower, share = tables.between_anchors(used.rate, used.kbps)
    counts[lower : lower + 2] += np.outer(
        [1 - share / 64, share / 64], np.bincount(cells, minlength=entropy.CELLS)
    )
    return float(used.bits[cells].sum())


def no_counts(rate: int) -> Floats:
    return np.zeros((len(ANCHORS[rate]), entropy.CELLS))


def frequencies(counts: Floats, steps: Floats) -> Integers:
    """Each anchor's entropy model, leaning on the others' counts and on a prior where its own are few."""
    result = np.empty(counts.shape, np.uint16)
    for anchor, own in enumerate(counts):
        seen = by_field(own + 0.02 * counts.sum(0))
        seen["lag jump"] = np.convolve(seen["lag jump"], np.hanning(21) / 10, "same")
        for name, cells in by_field(result[anchor]).items():
            prior = np.broadcast_to(_prior(name, seen[name], steps[anchor]), cells.shape)
            running = np.cumsum(seen[name] + _PRIOR_COUNT * prior / prior.sum(-1, keepdims=True), -1)
            shared_out = np.rint(running / running[..., -1:] * ((1 << entropy.PRECISION) - cells.shape[-1]))
            cells[:] = np.diff(shared_out, prepend=0) + 1
    return result


def _prior(name: str, seen: Floats, steps: Floats) -> Floats:
    size = seen.shape[-1]
    change = np.subtract.outer(np.arange(size), np.arange(size))
    if name in ("level", "fineness"):  # the same change is about as likely from any value
        smooth = 1 / (1 + np.abs(change)) ** 3
        return np.array(
            [
                np.bincount((change + size)[1:].ravel(), (it + smooth)[1:].ravel(), 2 * size)[change + size]
                + 1e-3
                for it in seen
            ]
        )
    if name == "rank":  # Laplacian, then what all contexts of that fineness and quantizer have seen
        pulses = np.maximum(2 * np.arange(size) - np.arange(2)[:, None], 0)
        laplace = (
            np.exp(-pulses / (0.75 * _typical_pulses(steps)[:, None, None] + 0.1)) * (1 + (pulses > 0)) + 1e-5
        )
        pooled = seen.reshape(FINENESSES, -1, 2, entropy.RECENT_CLASSES, size).sum((1, 3))
        return np.repeat(pooled + 50 * laplace / laplace.sum(-1, keepdims=True), entropy.RECENT_CLASSES, 1)[
            :, None
        ]
    if name == "gain":
        return 0.5 ** np.abs(change) + 8 * np.outer(*np.eye(PITCH_GAINS)[[0, 0]])
    if name == "lag change":
        return np.append((2 + np.abs(np.arange(-pitch.NEAR, pitch.NEAR + 1))) ** -1.5, 0.1)
    return np.ones(size)
