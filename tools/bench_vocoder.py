"""The vocoder beside LPC-10 (sox) and Codec2 2400 (c2enc, c2dec), on held-out speakers and one core.

python -m tools.bench_vocoder FOLDER
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from dsp import codec, container, scores
from dsp.arrays import Floats
from dsp.methods import make_settings
from dsp.parallel import Runner
from dsp.vocoder.frames import RATE
from tools.speech_data import speech_files
from workbench.files.clip import load_clip
from workbench.files.peers import align

TUNED_ON = "libri-233-*"  # held out elsewhere, but among the speakers that set the vocoder's constants
ONE_CORE = Runner(threads=1)
RAW = "-t raw -r 8000 -e signed -b 16 -c 1"


def encode(pcm: bytes) -> bytes:
    return b"".join(codec.encode_pieces(from_pcm(pcm), make_settings("vocoder"), ONE_CORE))


def decode(data: bytes) -> bytes:
    return b"".join(map(to_pcm, codec.decode_segments(container.read(data), ONE_CORE)))


def run(command: str, data: bytes) -> bytes:
    """Through files, since Codec2 flushes a pipe after every frame."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(data)
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        return Path(folder, "out").read_bytes()


CODECS: dict[str, tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]] = {
    "vocoder": (encode, decode),
    "Codec2 2400": (partial(run, "c2enc 2400 in out"), partial(run, "c2dec 2400 in out")),
    "LPC-10": (partial(run, f"sox -D {RAW} in -t lpc10 out"), partial(run, f"sox -D -t lpc10 in {RAW} out")),
}


def to_pcm(samples: Floats) -> bytes:
    return np.rint(samples * 32768).clip(-32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Floats:
    return np.frombuffer(pcm, "<i2") / np.float32(32768)


def main(folder: Path) -> None:
    clips = [load_clip(it, RATE).samples for it in speech_files(folder, "held-out") if not it.match(TUNED_ON)]
    joined = np.concatenate(clips)
    seconds = len(joined) / RATE
    print(f"{len(clips)} speakers, {seconds:.0f} s. Speeds are times real time, on the clips joined.")
    print("codec         kbit/s (most)  PESQ   STOI  encode  decode  clips where vocoder leads (PESQ, STOI)")
    ours = None
    for name, (encoder, decoder) in CODECS.items():
        rows = []
        for clip in clips:
            data = encoder(to_pcm(clip))
            heard = from_pcm(decoder(data))
            heard = heard if name == "vocoder" else align(clip, heard)
            kbps = codec.true_kbps(len(data), len(clip), RATE)
            rows.append((scores.pesq(clip, heard, RATE), scores.stoi(clip, heard, RATE), kbps))
        table = np.array(rows)
        ours = table if ours is None else ours
        jobs = partial(encoder, to_pcm(joined)), partial(decoder, encoder(to_pcm(joined)))
        speeds = "".join(f"{seconds / min(timeit.repeat(job, number=1, repeat=5)):8.0f}" for job in jobs)
        pesq, stoi, kbps = table.mean(axis=0)
        leads = "" if ours is table else (ours > table).sum(axis=0)[:2]
        print(f"{name:13} {kbps:6.2f} ({table[:, 2].max():.2f})  {pesq:.2f}  {stoi:.3f}{speeds}  {leads}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
