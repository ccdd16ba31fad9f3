"""Times loading beside soundfile + soxr (what librosa.load runs), and measures long files' time and memory.

python -m tools.bench_files [--long]      # --long needs 1.2 GB of temporary disk space
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from tools.timing import fastest
from workbench.files.clip import load_clip
from workbench.paths import ASSETS

CODECS = {"wav": "pcm_s16le", "flac": "flac", "mp3": "libmp3lame"}


def make_file(path: Path, seconds: float, rate: int, channels: int) -> Path:
    """The sample, repeated."""
    speech = load_clip(ASSETS / "speech.wav", rate).samples
    second = np.stack([speech * gain for gain in (1, 0.8)[:channels]]).astype(np.float32)
    layout, length = ("mono", "stereo")[channels - 1], round(seconds * rate)
    with av.open(str(path), "w") as output:
        stream = output.add_stream(CODECS[path.suffix[1:]], rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.format = "s16p" if path.suffix == ".mp3" else "s16"
        for start in range(0, length, len(speech)):
            frame = av.AudioFrame.from_ndarray(second[:, : length - start].copy(), "fltp", layout)
            frame.sample_rate, frame.pts = rate, start
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def peer_load(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32")
    # A product is many times faster than the mean over the short axis that librosa takes.
    return soxr.resample(samples @ np.full(2, 0.5, np.float32) if samples.ndim > 1 else samples, rate, 8000)


def longest_wait_for_the_gil(path: Path) -> float:
    """How late a 1 ms sleep on this thread ends, at worst, while another loads the file."""
    sys.setswitchinterval(0.0005)  # as in the window
    loader, longest = threading.Thread(target=load_clip, args=(path, 8000)), 0.0
    loader.start()
    while loader.is_alive():
        start = time.perf_counter()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - start - 0.001)
    return longest


def time_and_memory(*command: object) -> str:
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return f"{time.perf_counter() - start:5.2f} s {usage.ru_maxrss / 1000:5.0f} MB"


def compare_loading(folder: Path) -> None:
    print(f"{'to 8 kHz mono':<32}{'ours':>10}{'peer':>11}{'ratio':>7}{'GIL wait':>11}")
    for ending, seconds, rate, channels in [
        ("wav", 2, 16000, 1),
        ("wav", 2, 48000, 2),
        ("wav", 600, 16000, 1),
        ("wav", 600, 48000, 2),
        ("flac", 600, 48000, 2),
        ("mp3", 600, 48000, 2),  # at 44.1 kHz, the LAME in PyAV 19.2 fails as it finishes
    ]:
        path = make_file(folder / f"clip.{ending}", seconds, rate, channels)
        ours, peer = fastest([partial(load_clip, path, 8000), partial(peer_load, path)], 3 + 100 // seconds)
        name = f"{seconds} s {ending}, {rate} Hz, {channels} ch"
        wait = longest_wait_for_the_gil(path)
        print(f"{name:<32}{ours * 1e3:7.2f} ms{peer * 1e3:8.2f} ms{peer / ours:6.1f}x{wait * 1e3:8.1f} ms")


def measure_long_files(folder: Path) -> None:
    loading = "import sys; from workbench.files.clip import load_clip; load_clip(sys.argv[1], 8000)"
    print(f"\n{'48 kHz stereo':<16}{'load':<20}{'encode':<20}decode")
    for minutes in (10, 60, 100):
        path, coded = make_file(folder / "long.wav", 60 * minutes, 48000, 2), folder / "long.lpcw"
        figures = [
            time_and_memory("-c", loading, path),
            time_and_memory("-m", "workbench", "encode", path, coded),
            time_and_memory("-m", "workbench", "decode", coded, folder / "decoded.wav"),
        ]
        print(f"{minutes:>3} minutes     " + "    ".join(figures))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (measure_long_files if "--long" in sys.argv else compare_loading)(Path(scratch))
