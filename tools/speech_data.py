"""A folder of speech, split by speaker into clips to train on, to tune on, and to hold out.

Files are named CORPUS-SPEAKER-ANYTHING.flac. A speaker's part depends on their name alone.
"""

import zlib
from pathlib import Path
from typing import Literal

import numpy as np

from dsp.arrays import Floats
from workbench.files.clip import load_clip

Part = Literal["train", "tune", "held-out"]
_PARTS: tuple[Part, ...] = ("held-out", "tune", *("train",) * 7)


def speech_files(folder: Path, part: Part) -> list[Path]:
    """Outside training, each speaker has one clip, so that none outweighs the others."""
    by_speaker: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*-*-*.flac")):
        by_speaker.setdefault(path.name.split("-")[1], []).append(path)
    chosen = [paths for name, paths in by_speaker.items() if _PARTS[zlib.crc32(name.encode()) % 9] == part]
    if not chosen:
        raise SystemExit(f"{folder} holds no clips named CORPUS-SPEAKER-ANYTHING.flac for the {part} part")
    return [path for paths in chosen for path in (paths if part == "train" else paths[:1])]


def speech_clips(folder: Path, part: Part, rate: int) -> list[Floats]:
    return [np.array(load_clip(path, rate).samples) for path in speech_files(folder, part)]
