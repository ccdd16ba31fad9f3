"""What a sweep measures, and how its points line up into curves and maps."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsp.scores import has_pesq
from dsp.settings import SETTINGS
from workbench.sweep.plan import Trial, describe, trial_values


@dataclass(frozen=True)
class Score:
    name: str
    label: str
    short_label: str
    meaning: str
    digits: str
    is_error: bool = False
    """Lower is better, and it is drawn on a logarithmic scale."""

    def show(self, value: float) -> str:
        return "–" if math.isnan(value) else format(value, self.digits)


SCORES = {
    score.name: score
    for score in (
        Score("mse", "MSE", "MSE", "Mean squared error; lower is better", ".2e", is_error=True),
        Score("snr_db", "SNR (dB)", "SNR", "Signal power over error power", ".1f"),
        Score(
            "segsnr_db", "Segmental SNR (dB)", "Seg. SNR", "Mean SNR of 20 ms frames, at most 35 dB", ".1f"
        ),
        Score("stoi", "STOI", "STOI", "Estimated intelligibility, up to 1", ".3f"),
        Score("pesq", "PESQ", "PESQ", "Estimated listening quality, from 1 to 4.5", ".2f"),
    )
}
QUICK_SCORES = ("mse", "snr_db", "segsnr_db")

Measures = Mapping[str, float]
"""Scores by name, and the true rate as "kbps"."""
Points = Mapping[Trial, Measures]


def available_scores() -> tuple[str, ...]:
    return tuple(name for name in SCORES if name != "pesq" or has_pesq())


def drawable(measures: Measures, name: str) -> float:
    """A measure, or NaN where it is missing or lies off any scale, as for an exact copy."""
    value = measures.get(name, math.nan)
    return value if math.isfinite(value) and (value > 0 or name != "mse") else math.nan


@dataclass(frozen=True)
class Curve:
    label: str
    trials: Sequence[Trial]
    xs: Sequence[float]

    def ys(self, points: Points, score: str) -> list[float]:
        return [drawable(points.get(trial, {}), score) for trial in self.trials]


@dataclass(frozen=True)
class Grid:
    """Trials along two settings, in rows of `ys` and columns of `xs`."""

    x_name: str
    y_name: str
    xs: Sequence[float]
    ys: Sequence[float]
    rows: Sequence[Sequence[Trial]]

    def values(self, points: Points, score: str) -> np.ndarray:
        return np.array([[drawable(points.get(trial, {}), score) for trial in row] for row in self.rows])


def by_method(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.method].append(trial)
    return groups


def varied_axes(trials: Sequence[Trial]) -> list[str]:
    """The settings in which trials of one method differ, in the order that it declares them."""
    return [name for name in trial_values(trials[0]) if len(_values(trials, name)) > 1]


def setting_curves(trials: Sequence[Trial]) -> list[Curve]:
    """One method's trials along the first setting that varies, a curve for each choice of the others."""
    x_name, *others = varied_axes(trials)
    groups = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: [getattr(trial, name) for name in (*others, x_name)]):
        groups[describe({name: getattr(trial, name) for name in others})].append(trial)
    return [Curve(label, run, [getattr(trial, x_name) for trial in run]) for label, run in groups.items()]


def setting_grid(trials: Sequence[Trial]) -> Grid:
    """One method's trials along the first two settings that vary, with any others nearest their defaults."""
    x_name, y_name, *others = varied_axes(trials)
    rows = [curve.trials for curve in setting_curves(_nearest_defaults(trials, others))]
    return Grid(x_name, y_name, _values(trials, x_name), _values(trials, y_name), rows)


def rate_curves(trials: Iterable[Trial], points: Points) -> list[Curve]:
    """A curve against true kbit/s for each method, along its first varied setting."""
    curves = []
    for method, own in by_method(trials).items():
        varied = varied_axes(own)
        run = sorted(
            _nearest_defaults(own, varied[1:]), key=lambda trial: [getattr(trial, name) for name in varied]
        )
        fixed = describe({name: getattr(run[0], name) for name in varied[1:]})
        label = f"{method}, {fixed}" if fixed else method
        curves.append(Curve(label, run, [drawable(points.get(trial, {}), "kbps") for trial in run]))
    return curves


def mean_over_files(files: Sequence[Points], seconds: Sequence[float]) -> Points:
    """Each score's mean over the files for which it is finite, and all their bits over all their time."""

    def mean(trial: Trial, name: str) -> float:
        values = [points[trial][name] for points in files]
        if name == "kbps":
            return float(np.average(values, weights=seconds))
        finite = list(filter(math.isfinite, values))
        return sum(finite) / len(finite) if finite else math.nan

    return {trial: {name: mean(trial, name) for name in measures} for trial, measures in files[0].items()}


def _values(trials: Iterable[Trial], name: str) -> list[float]:
    return sorted({getattr(trial, name) for trial in trials})


def _nearest_defaults(trials: Sequence[Trial], names: Iterable[str]) -> Sequence[Trial]:
    for name in names:
        nearest = min(_values(trials, name), key=lambda value: abs(value - SETTINGS[name].default))
        trials = [trial for trial in trials if getattr(trial, name) == nearest]
    return trials
