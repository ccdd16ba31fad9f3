"""The report's measurements."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dsp import predictor, stability
from dsp.arrays import Floats, stretch
from dsp.method import BlockDetail
from dsp.methods import get_method, make_settings
from dsp.parallel import Progress, Runner
from dsp.settings import Settings
from workbench.files.clip import Clip
from workbench.sweep.judge import Judge
from workbench.sweep.points import QUICK_SCORES, Curve, Points, available_scores

METHODS = ("direct", "residual", "lpc")
BITS = range(1, 9)
ALPHAS = (1.0, 1.5, 2.0)
WIDE_ALPHA = 6.0
"""Clips next to nothing, which shows what the others lose by clipping."""
EAR_ALPHA = 2.0
EAR_SECONDS = 30


@dataclass(frozen=True)
class Checks:
    residual_difference: float
    """The largest difference between the residual by matrix and by FIR filter."""
    reconstruction_difference: float
    """The largest difference between the signal and what its unquantized residual rebuilds."""
    peak: float
    blocks: int
    repaired_blocks: int


@dataclass(frozen=True)
class Experiment:
    clip: Clip
    settings: Settings
    """Order and block length for everything; r and alpha for the block that is drawn."""
    block_number: int
    block: BlockDetail
    points: Points
    ear_points: Points
    """With STOI and PESQ, which are slow, and so of the first `EAR_SECONDS` alone."""
    checks: Checks

    def trial(self, method: str, bits: int, alpha: float) -> Settings:
        return _trial(self.settings, method, bits, alpha)

    def curve(self, label: str, method: str, alpha: float) -> Curve:
        return Curve(label, [self.trial(method, bits, alpha) for bits in BITS], BITS)


def run_experiment(
    clip: Clip, settings: Settings, block_number: int, progress: Progress | None = None
) -> Experiment:
    """Blocks count from 0. A clip that ends before `block_number` shows its middle block."""
    blocks = -(-clip.length // settings.block)
    block_number = block_number if block_number < blocks else (blocks - 1) // 2
    direct, span = get_method("direct"), range(clip.length)[block_number * settings.block :][: settings.block]
    block = direct.inspect(clip.samples, span, direct.quantize(clip.samples, span, settings), settings, 0)

    whole, start = Judge(clip.samples, clip.rate), Judge(clip.samples[: EAR_SECONDS * clip.rate], clip.rate)
    trials = [_trial(settings, m, r, alpha) for m in METHODS for alpha in (*ALPHAS, WIDE_ALPHA) for r in BITS]
    measures = Runner(progress=progress)(lambda trial: whole.measure(trial, ("kbps", *QUICK_SCORES)), trials)
    points: Points = dict(zip(trials, measures, strict=True))
    ear_trials = [_trial(settings, method, bits, EAR_ALPHA) for method in METHODS[:2] for bits in BITS]
    ear_points: Points = {trial: start.measure(trial, ("kbps", *available_scores())) for trial in ear_trials}
    return Experiment(clip, settings, block_number, block, points, ear_points, run_checks(clip, settings))


def run_checks(clip: Clip, settings: Settings) -> Checks:
    """Both sanity checks, on every block of the clip."""
    order, block = settings.order, settings.block
    residual_difference = reconstruction_difference = peak = 0.0
    blocks = repaired = 0
    past: Floats = np.zeros(order)
    for span in get_method("residual").spans(clip.length, settings):
        signal = stretch(clip.samples, span.start - order, span.stop)
        samples, fitted = signal[order:], predictor.fit(signal, order, block)
        amounts = stability.shrink_amounts(fitted)
        filters = stability.shrink(fitted, amounts)

        toeplitz = sliding_window_view(signal[:-1], order)[:, ::-1]
        by_matrix = samples - np.einsum("nk,nk->n", toeplitz, np.repeat(filters, block, axis=0)[: len(span)])
        by_filter = predictor.residual(signal, filters, block)
        rebuilt = np.concatenate([past, by_filter])
        predictor.reconstruct(rebuilt, filters, block, np.inf)
        past = rebuilt[-order:]

        residual_difference = max(residual_difference, np.abs(by_matrix - by_filter).max())
        reconstruction_difference = max(reconstruction_difference, np.abs(rebuilt[order:] - samples).max())
        peak = max(peak, np.abs(samples).max())
        blocks, repaired = blocks + len(amounts), repaired + int(np.count_nonzero(amounts))
    return Checks(residual_difference, reconstruction_difference, peak, blocks, repaired)


def _trial(settings: Settings, method: str, bits: int, alpha: float) -> Settings:
    order = {} if method == "direct" else {"order": settings.order}
    return make_settings(method, settings.rate, bits=bits, alpha=alpha, block=settings.block, **order)
