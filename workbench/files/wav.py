"""Mono WAV output."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.files.atomic import Inputs, atomic_output
from workbench.files.spool import gather

_FULL_SCALE = 32768
_CHUNK = 1 << 18
_PCM, _FLOAT = 1, 3
_MAX_DATA_BYTES = 2**32 - 64
# How far below the signal each kind of damage must stay for 16 bits to be used: 50 dB and 30 dB.
_ROUNDING_ALLOWED = 1e-5
_SATURATION_ALLOWED = 1e-3


def write_wav(path: Path | str, chunks: Iterable[np.ndarray], rate: int, inputs: Inputs = ()) -> None:
    """Write mono samples (full scale 1.0) atomically, as 16-bit PCM that saturates at full scale.

    Audio that 16 bits would spoil, being very quiet or far above full scale, is written as 32-bit floats.
    """
    with atomic_output(path, inputs) as file:
        samples = gather(chunks)
        as_integers = _fits_16_bits(samples)
        width = 2 if as_integers else 4
        if len(samples) * width > _MAX_DATA_BYTES:
            raise WorkbenchError(f"Cannot write {path}: a WAV file holds at most 4 GB; use a lower rate")
        file.write(_header(_PCM if as_integers else _FLOAT, width, rate, len(samples)))
        for piece in _pieces(samples):
            file.write((to_16_bits(piece) if as_integers else piece.astype("<f4")).data)


def to_16_bits(samples: np.ndarray) -> np.ndarray:
    """Round to 16-bit integers, saturating at full scale."""
    return np.rint(np.clip(samples, -1, 1 - 1 / _FULL_SCALE) * _FULL_SCALE).astype("<i2")


def _pieces(samples: np.ndarray) -> Iterator[np.ndarray]:
    return (samples[start : start + _CHUNK] for start in range(0, len(samples), _CHUNK))


def _fits_16_bits(samples: np.ndarray) -> bool:
    signal = rounding = saturation = 0.0
    for piece in _pieces(samples):
        in_range = np.clip(piece, -1, 1)
        signal += _energy(piece)
        saturation += _energy(piece - in_range)
        rounding += _energy(in_range - np.rint(in_range * _FULL_SCALE) / _FULL_SCALE)
    return rounding <= _ROUNDING_ALLOWED * signal and saturation <= _SATURATION_ALLOWED * signal


def _energy(samples: np.ndarray) -> float:
    return float(np.einsum("i,i", samples, samples))


def _header(encoding: int, width: int, rate: int, length: int) -> bytes:
    layout = struct.pack("<HHIIHH", encoding, 1, rate, rate * width, width, 8 * width)
    if encoding == _PCM:
        chunks = struct.pack("<4sI16s", b"fmt ", 16, layout)
    else:  # other encodings need an extension size (here 0) and a sample count
        chunks = struct.pack("<4sI18s4sII", b"fmt ", 18, layout, b"fact", 4, length)
    chunks += struct.pack("<4sI", b"data", length * width)
    return struct.pack("<4sI4s", b"RIFF", 4 + len(chunks) + length * width, b"WAVE") + chunks
