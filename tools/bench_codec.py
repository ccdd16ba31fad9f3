"""The teaching methods beside Praat, and the commands' start-up.

python -m tools.bench_codec SPEECH_FOLDER
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import parselmouth

import dsp
from dsp import predictor
from dsp.arrays import stretch
from dsp.methods import METHODS
from tools.speech_data import speech_clips
from tools.timing import fastest
from workbench.files.wav import write_wav

RATE = 8000


def beside_praat(speech: np.ndarray) -> None:
    clip = speech[: 60 * RATE].astype(np.float64)
    sound, signal = parselmouth.Sound(clip, RATE), stretch(clip, -10, len(clip))
    praat, fit, whole = fastest(
        [
            lambda: parselmouth.praat.call(sound, "To LPC (covariance)", 10, 0.01, 0.02, 50),
            lambda: predictor.fit(signal, 10, 160),
            lambda: dsp.decode(dsp.encode(clip, RATE, "lpc")),
        ],
        rounds=50,
    )
    print(f"60 s at 8 kHz. Praat's covariance analysis: {praat * 1e3:.2f} ms")
    print(f"The fit: {fit * 1e3:.2f} ms, {praat / fit:.1f} times as fast")
    print(f"lpc to bytes and back: {whole * 1e3:.2f} ms, {whole / praat:.2f} times Praat's analysis")


def every_way_in(speech: np.ndarray, folder: Path) -> None:
    def process(*arguments: object) -> None:
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, cwd=folder)

    command = partial(process, "-m", "workbench")
    write_wav(folder / "in.wav", [speech[: 2 * RATE]], RATE)
    encode = partial(command, "encode", "in.wav", "a.lpcw")
    load = partial(process, "-c", "import numba, av")
    helping, loading, lpc, compact = fastest(
        [partial(command, "--help"), load, encode, partial(encode, "--kbps", 8)], 9
    )
    print(f"\nworkbench --help: {helping:.3f} s. Loading numba and PyAV alone: {loading:.3f} s")
    print(
        f"Encoding 2 s takes {lpc - loading:.3f} s more than that, or {compact - loading:.3f} s with compact"
    )
    print(f"{'ms':<20}{'dsp.encode':>12}{'dsp.decode':>12}{'encode':>9}{'decode':>9}{'info':>9}")
    for seconds in (2, 600):
        clip = np.resize(speech, seconds * RATE)
        write_wav(folder / "in.wav", [clip], RATE)
        for method in METHODS:
            times = fastest(
                [
                    partial(dsp.encode, clip, RATE, method),
                    partial(dsp.decode, dsp.encode(clip, RATE, method)),
                    partial(command, "encode", "in.wav", "a.lpcw", "--method", method, "--rate", RATE),
                    partial(command, "decode", "a.lpcw", "out.wav"),
                    partial(command, "info", "a.lpcw"),
                ],
                rounds=3,
            )
            cells = "".join(
                f"{1e3 * it:{width}.1f}" for it, width in zip(times, (12, 12, 9, 9, 9), strict=True)
            )
            print(f"{method:<13}{seconds:>4} s {cells}")


def main(folder: Path) -> None:
    speech = np.concatenate(speech_clips(folder, "held-out", RATE))
    beside_praat(speech)
    with tempfile.TemporaryDirectory() as scratch:
        every_way_in(speech, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
