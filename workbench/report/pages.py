"""What the report says and shows. Every statement about the clip comes from its measurements."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from dsp.scores import mse
from workbench.files.names import printable
from workbench.report.experiment import ALPHAS, BITS, EAR_ALPHA, EAR_SECONDS, METHODS, WIDE_ALPHA, Experiment
from workbench.report.page import Page
from workbench.sweep.figures import COLORS, draw_curves
from workbench.sweep.points import SCORES, available_scores

_BLUE, _ORANGE, _GREEN = COLORS[:3]
_SIGNAL_COLUMNS = 1500
_EXACT = 1e-9  # of the peak: far below one step of 24-bit audio
_LEVELLED_OFF_DB = 1.5


def make_pages(experiment: Experiment, command: Sequence[str]) -> list[Page]:
    """Call this, and save the pages, under `house_style`."""
    pages = [Page(number) for number in (1, 2, 3)]
    _signal(pages[0], experiment)
    _block(pages[0], experiment)
    _direct_and_residual(pages[1], experiment)
    _against_lpc(pages[1], experiment)
    _against_the_ear(pages[2], experiment)
    _sanity_checks(pages[2], experiment)
    pages[2].heading("7  To reproduce this report")
    if experiment.clip.path is None:
        pages[2].paragraph("Save the clip as a WAV file, and then run:")
    pages[2].command(command)
    return pages


def _signal(page: Page, experiment: Experiment) -> None:
    clip, settings, number = experiment.clip, experiment.settings, experiment.block_number
    page.title("Linear predictive coding of speech", printable(clip.name))
    page.heading("1  The signal")
    page.paragraph(
        f"The clip lasts {clip.seconds:.2f} s. At {clip.rate} Hz that is {clip.length} samples, which are "
        f"cut into {experiment.checks.blocks} blocks of {settings.block}. Full scale is 1. {clip.notice}"
    )
    (axes,) = page.plots(1, 1.35)
    starts = np.arange(0, clip.length, -(-clip.length // _SIGNAL_COLUMNS))
    lows, highs = (extreme.reduceat(clip.samples, starts) for extreme in (np.minimum, np.maximum))
    axes.plot(np.repeat(starts, 2) / clip.rate, np.column_stack([lows, highs]).ravel(), _BLUE, linewidth=0.5)
    axes.axvline((number + 0.5) * settings.block / clip.rate, color=_ORANGE, label=f"block {number}")
    axes.set(xlabel="Time (s)", ylabel="Amplitude", xlim=(0, max(clip.length, settings.block) / clip.rate))
    _legend_above(axes)
    page.caption("Figure 1. The whole signal.")


def _block(page: Page, experiment: Experiment) -> None:
    block, settings, number = experiment.block, experiment.settings, experiment.block_number
    assert block.limits is not None and block.mean is not None
    places = number * settings.block + np.arange(len(block.samples))
    clipped = block.clipped()
    page.heading("2  The block quantizer")
    page.paragraph(
        "Each block is clipped to its mean ± alpha standard deviations. The range that is left is divided "
        "into 2ʳ equal steps, each value is sent in r bits, and it is rebuilt at the centre of its step. "
        "The difference from the original is measured as the mean squared error (MSE)."
    )
    (axes,) = page.plots(1, 1.55)
    axes.plot(places, block.samples, _BLUE, marker=".", linewidth=0.8, label="samples")
    axes.axhline(block.mean, color=_GREEN, label="mean")
    axes.axhline(
        block.limits[0], color=_ORANGE, linestyle="--", label=f"mean ± {settings.alpha:g} deviations"
    )
    axes.axhline(block.limits[1], color=_ORANGE, linestyle="--")
    axes.plot(places[clipped], block.samples[clipped], "o", color=_ORANGE)
    axes.set(xlabel="Sample", ylabel="Amplitude")
    _legend_above(axes)
    page.caption(
        f"Figure 2. Block {number}, counting from 0: mean {block.mean:.3g}, deviation "
        f"{block.samples.std():.3g}. Clipped samples: {clipped.sum()} of {len(clipped)}."
    )

    (steps,) = page.plots(1, 1.55)
    steps.grid(False)
    if len(block.levels) <= 32:
        steps.hlines(block.levels, places[0], places[-1], "#dddddd", linewidth=0.6, label="levels")
    steps.plot(places, block.samples, _BLUE, linewidth=0.8, label="samples")
    steps.step(places, block.quantized, _ORANGE, where="mid", linewidth=1, label="quantized")
    steps.set(xlabel="Sample", ylabel="Amplitude", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    _legend_above(steps)
    page.caption(
        f"Figure 3. Block {number} quantized with r = {settings.bits} ({len(block.levels)} levels) and alpha "
        f"= {settings.alpha:g}. Its MSE is {mse(block.samples, block.quantized):.2e}."
    )


def _direct_and_residual(page: Page, experiment: Experiment) -> None:
    page.heading("3  Quantizing the waveform or the residual")
    page.paragraph(
        "The direct method quantizes the waveform. The residual method first finds, for each block, the "
        f"{experiment.settings.order} coefficients that predict each sample from those before it with the "
        "least squared error. It sends them as 32-bit floats, and quantizes only the residual, which is what "
        "the prediction misses. An all-pole filter, driven by that residual, rebuilds the signal."
    )
    panels = page.plots(2, 2.2)
    for axes, method in zip(panels, METHODS, strict=False):
        curves = [experiment.curve(f"alpha = {alpha:g}", method, alpha) for alpha in (*ALPHAS, WIDE_ALPHA)]
        draw_curves(axes, curves, experiment.points, "mse", "bits")
        axes.set_title(method)
    _finish_mse(panels)
    page.caption("Figure 4. MSE of the whole clip against r.")
    page.paragraph(
        "One more bit halves the step, which divides the rounding error's power by four (6 dB). It does "
        "nothing for the values that were clipped, so each curve levels off at a floor that alpha sets."
    )
    page.paragraph(" ".join(_floor(experiment, method) for method in METHODS[:2]))


def _floor(experiment: Experiment, method: str) -> str:
    mses = experiment.curve("", method, EAR_ALPHA).ys(experiment.points, "mse")
    if not all(map(math.isfinite, mses)):
        return ""
    knee = next(r for r, it in zip(BITS, mses, strict=True) if it <= mses[-1] * 10 ** (_LEVELLED_OFF_DB / 10))
    wide = experiment.points[experiment.trial(method, BITS[-1], WIDE_ALPHA)]["mse"]
    return (
        f"For {method} at alpha = {EAR_ALPHA:g}, r = {knee} is within {_LEVELLED_OFF_DB:g} dB of the MSE at "
        f"r = {BITS[-1]}, which is {mses[-1]:.1e}; with alpha = {WIDE_ALPHA:g} that becomes {wide:.1e}."
    )


def _against_lpc(page: Page, experiment: Experiment) -> None:
    page.heading("4  Quantizing the coefficients too")
    page.paragraph(
        "The lpc method also puts each block's coefficients through the block quantizer, and computes the "
        "residual again with the quantized ones, so that encoder and decoder use the same filter."
    )
    panels = page.plots(len(ALPHAS), 2.2)
    for axes, alpha in zip(panels, ALPHAS, strict=True):
        curves = [experiment.curve(method, method, alpha) for method in METHODS]
        draw_curves(axes, curves, experiment.points, "mse", "bits")
        axes.set_title(f"alpha = {alpha:g}")
    _finish_mse(panels)
    page.caption("Figure 5. MSE against r for all three methods.")
    rates = [
        f"{experiment.points[experiment.trial(it, 4, EAR_ALPHA)]['kbps']:.1f} for {it}" for it in METHODS
    ]
    page.paragraph(
        "r is not the bit rate, since ranges and coefficients cost bits too. At r = 4 the true rates in "
        f"kbit/s are {', '.join(rates)}."
    )


def _against_the_ear(page: Page, experiment: Experiment) -> None:
    scores = [name for name in available_scores() if name != "segsnr_db"]
    excerpt = f", on the first {EAR_SECONDS} s" if experiment.clip.seconds > EAR_SECONDS else ""
    page.heading("5  MSE and the ear")
    page.paragraph(
        "The error of direct is spread over all frequencies, so it is heard as hiss wherever the speech is "
        "weak. The error of residual passes through the same filter as the speech, so it lies under the "
        "formants, which mask it. MSE counts both alike. STOI estimates intelligibility (up to 1)"
        + (", and PESQ the quality that listeners report (1 to 4.5)." if "pesq" in scores else ".")
    )
    curves = [experiment.curve(method, method, EAR_ALPHA) for method in METHODS[:2]]
    panels = page.plots(len(scores) - 1, 1.9)
    for axes, score in zip(panels, scores[1:], strict=True):
        draw_curves(axes, curves, experiment.ear_points, score, "bits")
    panels[0].legend()
    page.caption(f"Figure 6. Scores against r at alpha = {EAR_ALPHA:g}{excerpt}. Higher is better.")
    rows = []
    for bits in (2, 4, 8):
        for method in METHODS[:2]:
            measures = experiment.ear_points[experiment.trial(method, bits, EAR_ALPHA)]
            figures = [SCORES[name].show(measures[name]) for name in scores]
            rows.append([method, str(bits), f"{measures['kbps']:.1f}", *figures])
    page.table(["Method", "r", "kbit/s", *(SCORES[name].label for name in scores)], rows)


def _sanity_checks(page: Page, experiment: Experiment) -> None:
    checks = experiment.checks

    def verdict(difference: float) -> str:
        passed = difference <= _EXACT * checks.peak
        return f"The largest difference is {difference:.1e}: {'passed' if passed else 'FAILED'}."

    page.heading("6  Sanity checks")
    page.paragraph(
        "Matrix against FIR residual. With X the Toeplitz matrix of past samples and a the coefficients, the "
        "residual x − Xa must equal the signal through the FIR filter 1 − a₁z⁻¹ − a₂z⁻² − … in every block. "
        + verdict(checks.residual_difference)
    )
    page.paragraph(
        "Exact reconstruction. The unquantized residual, through the all-pole filter, must give the signal "
        f"back. {verdict(checks.reconstruction_difference)}"
    )
    page.paragraph(
        f"A check passes within {_EXACT:g} of the signal's peak, which is {checks.peak:.3g}. Least squares "
        f"does not promise a stable filter: in {checks.repaired_blocks} of {checks.blocks} blocks the poles "
        "were pulled inside the unit circle before the residual was computed."
    )


def _finish_mse(panels: Sequence[Axes]) -> None:
    """One scale and one legend for panels that are meant to be compared."""
    drawn = [axes for axes in panels if axes.get_yscale() == "log"]
    limits = [limit for axes in drawn for limit in axes.get_ylim()]
    for axes in drawn:
        axes.set_ylim(min(limits), max(limits))
    panels[0].set_ylabel("MSE")
    panels[-1].legend(fontsize=8)


def _legend_above(axes: Axes) -> None:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=4, borderaxespad=0, fontsize=8)
