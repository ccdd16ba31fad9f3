"""Times a sweep's grid, STOI beside pystoi, and the sweep and report commands.

python -m tools.bench_sweep
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pystoi

import dsp
from dsp import scores
from dsp.methods import used_values
from dsp.settings import Settings
from dsp.stoi import Stoi
from tools.timing import fastest
from workbench import background
from workbench.files.clip import Clip, load_clip
from workbench.paths import ASSETS
from workbench.sweep.engine import Source, sweep
from workbench.sweep.plan import Trial, plan
from workbench.sweep.points import QUICK_SCORES

SAMPLE = ASSETS / "speech.wav"
GRID = {"bits": range(1, 17), "alpha": (1, 1.5, 2, 2.5, 3, 4, 6, 8)}


def by_the_engine(clip: Clip, trials: list[Trial]) -> None:
    """As the window does it. A new source makes the children start from the samples."""
    batches = list(sweep([Source(clip, clip.rate)], trials, QUICK_SCORES))
    assert sum(len(batch.points) for batch in batches) == len(trials)


def by_a_loop(clip: Clip, trials: list[Trial]) -> None:
    for trial in trials:
        assert isinstance(trial, Settings)
        data = dsp.encode(clip.samples, clip.rate, trial.method, **used_values(trial))
        scores.error_sums(clip.samples, dsp.decode(data)[0])


def time_grids(clip: Clip) -> None:
    print("16 × 8 grid of MSE and SNR on 10 s   engine   encode-decode loop")
    for method in ("direct", "residual", "lpc", "closed-loop"):
        trials = plan([method], GRID, clip.rate)
        engine, loop = fastest([partial(run, clip, trials) for run in (by_the_engine, by_a_loop)], 4)
        print(f"{method:<36}{engine:.3f} s  {loop:.3f} s")


def time_stoi(clip: Clip) -> None:
    clean = clip.samples
    coded, prepared = dsp.decode(dsp.encode(clean, clip.rate))[0], Stoi(clean, clip.rate)
    calls = [partial(score, clean, coded, clip.rate) for score in (pystoi.stoi, scores.stoi)]
    peer, once, again = fastest([*calls, partial(prepared.score, coded)], 10)
    print(f"\nSTOI of 10 s: pystoi {peer * 1e3:.1f} ms; ours {once * 1e3:.1f} ms ({peer / once:.1f}x)")
    print(f"with the original analysed already: {again * 1e3:.1f} ms ({peer / again:.1f}x)")


def time_commands(folder: Path) -> None:
    print(f"\nCommands on the sample, {'with' if scores.has_pesq() else 'without'} PESQ installed")
    for command, *options in (("sweep",), ("sweep", "--quick"), ("report",)):
        words = [sys.executable, "-m", "workbench", command, SAMPLE, "--out", folder / command, *options]
        (seconds,) = fastest(
            [partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)], 3
        )
        print(f"{' '.join([command, *options]):<16}{seconds:.2f} s")


if __name__ == "__main__":
    sample = load_clip(SAMPLE, 8000)
    ten_seconds = replace(sample, samples=np.resize(sample.samples, 80000))
    time_grids(ten_seconds)
    background.shut_down()
    time_stoi(ten_seconds)
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))
