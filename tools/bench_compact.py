"""`compact` beside Opus and Codec2, in one run.

python -m tools.bench_compact FOLDER [--tables quality,curve,choice,hardship,speed] [--part held-out]

It needs the `scores` extra, and Codec2's `c2enc` and `c2dec`.
"""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soxr
from scipy import signal

import dsp
from dsp import codec, container
from dsp.arrays import Floats, stretch
from dsp.compact.layout import RATES
from tools.bench_vocoder import CODECS, from_pcm, to_pcm
from tools.compact import libopus
from tools.compact.judge import judge
from tools.speech_data import speech_clips
from workbench.files.peers import align, transcode

# For each setting of Opus: `compact` at three quarters of its true rate, and at half.
ROWS = {
    8000: {6: (4.0, 2.6), 8: (5.4, 3.5), 12: (8.2, 5.5)},
    16000: {9: (6.4, 4.2), 12: (8.4, 5.6), 16: (11.2, 7.4)},
}
CURVE = (2, 2.4, 3, 4, 5, 6, 8, 11, 16, 23, 32)
Clips = dict[int, list[Floats]]
Codec = Callable[[Floats, int], tuple[Floats, float]]
"""Gives the decoded clip and its true kbit/s."""


def compact(kbps: float, clip: Floats, rate: int) -> tuple[Floats, float]:
    data = dsp.encode(clip, rate, kbps=kbps)
    return dsp.decode(data)[0], codec.true_kbps(len(data), len(clip), rate)


def opus(kbps: float, clip: Floats, rate: int) -> tuple[Floats, float]:
    decoded, true_kbps = transcode(clip, rate, "opus", kbps)
    return align(clip, decoded, rate), true_kbps


def codec2(clip: Floats, rate: int) -> tuple[Floats, float]:
    encode, decode = CODECS["Codec2 2400"]
    return align(clip, from_pcm(decode(encode(to_pcm(clip)))), rate), 2.4


def report(name: str, coder: Codec, clips: list[Floats], rate: int) -> None:
    rows = []
    for clip in clips:
        decoded, kbps = coder(clip, rate)
        rows.append((kbps, *judge(clip, decoded, rate)))
    kbps, pesq, stoi, visqol = np.mean(rows, axis=0)
    print(f"{rate // 1000:3} {name:24} {kbps:6.2f} {pesq:6.2f} {stoi:7.4f} {visqol:6.2f}", flush=True)


def quality(clips: Clips) -> None:
    report("Codec2 2400", codec2, clips[8000], 8000)
    report("  compact 2.4", partial(compact, 2.4), clips[8000], 8000)
    for rate, rows in ROWS.items():
        for setting, ours in rows.items():
            report(f"Opus {setting}k", partial(opus, setting), clips[rate], rate)
            for kbps in ours:
                report(f"  compact {kbps}", partial(compact, kbps), clips[rate], rate)


def curve(clips: Clips) -> None:
    for rate in RATES:
        for kbps in CURVE:
            report(f"compact {kbps}", partial(compact, kbps), clips[rate], rate)


def choice(clips: Clips) -> None:
    """Both sample rates, scored against the wideband original."""

    def narrowband(kbps: float, clip: Floats, rate: int) -> tuple[Floats, float]:
        decoded, true_kbps = compact(kbps, soxr.resample(clip, rate, 8000), 8000)
        return stretch(soxr.resample(decoded, 8000, rate), 0, len(clip), np.float32), true_kbps

    for kbps in (3, 4, 5, 6):
        report(f"compact {kbps} at 8 kHz", partial(narrowband, kbps), clips[16000], 16000)
        report(f"compact {kbps} at 16 kHz", partial(compact, kbps), clips[16000], 16000)


def hardship(clips: Clips) -> None:
    """Spoilt speech, scored against what the codec was given."""
    random, rate = np.random.default_rng(0), 16000
    room = np.append(1, 0.04 * random.normal(size=rate // 2) * np.exp(-np.arange(rate // 2) / (0.07 * rate)))
    spoilers: dict[str, Callable[[Floats], Floats]] = {
        "noisy": lambda clip: clip + random.normal(0, clip.std() / 5.6, len(clip)),  # 15 dB down
        "quiet": lambda clip: clip / 100,
        "clipped": lambda clip: np.clip(clip / clip.std() / 4, -0.5, 0.5),
        "reverberant": lambda clip: signal.fftconvolve(clip, room)[: len(clip)] / 2,
    }
    for name, spoil in spoilers.items():
        spoilt = [spoil(clip).astype(np.float32) for clip in clips[rate][::3]]
        report(f"{name}: Opus 12k", partial(opus, 12), spoilt, rate)
        report("  compact 8.4", partial(compact, 8.4), spoilt, rate)


def speed(clips: Clips) -> None:
    print("Times real time on 60 s, and the ratio to Opus. Then kbit/s by field.")
    for rate, rows in ROWS.items():
        clip = np.resize(np.concatenate(clips[rate]), 60 * rate)
        for setting, (kbps, _) in rows.items():
            data, packets = dsp.encode(clip, rate, kbps=kbps), libopus.encode(clip, rate, setting)
            jobs = (
                partial(dsp.encode, clip, rate, kbps=kbps),
                partial(libopus.encode, clip, rate, setting),
                partial(dsp.decode, data),
                partial(libopus.decode, packets, rate),
            )
            times = np.min([[timeit.timeit(job, number=1) for job in jobs] for _ in range(7)], axis=0)
            encode, their_encode, decode, their_decode = 60 / times
            fields = codec.bits_by_field(container.read(data))
            print(
                f"{rate // 1000:3} kHz {kbps:4}: encode {encode:4.0f} against {their_encode:3.0f} "
                f"({encode / their_encode:.2f}), decode {decode:4.0f} against {their_decode:4.0f} "
                f"({decode / their_decode:.2f}); "
                + ", ".join(f"{name} {bits / 6e4:.2f}" for name, bits in fields.items())
            )


TABLES = {table.__name__: table for table in (quality, curve, choice, hardship, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", default="quality,speed")
    parser.add_argument("--part", default="held-out", choices=("held-out", "tune"))
    arguments = parser.parse_args()
    clips = {rate: speech_clips(arguments.folder, arguments.part, rate) for rate in RATES}
    print(f"{len(clips[8000])} speakers, {sum(map(len, clips[8000])) / 8000:.0f} s")
    for name in arguments.tables.split(","):
        if name != "speed":
            print(f"kHz {name:24} kbit/s   PESQ    STOI ViSQOL")
        TABLES[name](clips)


if __name__ == "__main__":
    main()
