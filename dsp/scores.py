"""How close a reconstruction is to its original. A score that is undefined for the input is NaN."""

import math
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

FRAME_SECONDS = 0.02
# Each frame's SNR is held to this range, as is usual, so that pauses and exact frames do not dominate.
FRAME_SNR_RANGE_DB = (-10.0, 35.0)
_FRAMES_AT_ONCE = 1024
# The reference PESQ code has room for 50 utterances, and overruns its buffers beyond that.
_PESQ_PIECE_SECONDS = 15


@dataclass(frozen=True)
class ErrorSums:
    """Sums over a stretch of audio. Those of several stretches add up to those of the whole."""

    samples: int = 0
    signal_energy: float = 0.0
    error_energy: float = 0.0
    frames: int = 0
    frame_snr_total_db: float = 0.0

    def __add__(self, other: "ErrorSums") -> "ErrorSums":
        return ErrorSums(
            self.samples + other.samples,
            self.signal_energy + other.signal_energy,
            self.error_energy + other.error_energy,
            self.frames + other.frames,
            self.frame_snr_total_db + other.frame_snr_total_db,
        )

    @property
    def mse(self) -> float:
        return self.error_energy / self.samples if self.samples else math.nan

    @property
    def snr_db(self) -> float:
        """Infinite for an exact copy, NaN for a silent original."""
        if not self.signal_energy:
            return math.nan
        return 10 * math.log10(self.signal_energy / self.error_energy) if self.error_energy else math.inf

    @property
    def segmental_snr_db(self) -> float:
        """The mean SNR of the 20 ms frames in which the original is not exactly silent."""
        return self.frame_snr_total_db / self.frames if self.frames else math.nan


def error_sums(reference: np.ndarray, other: np.ndarray, rate: int = 8000) -> ErrorSums:
    """Compare two equally long stretches. Frames count from their start, and the last may be short."""
    _check_lengths(reference, other)
    frame = max(1, round(FRAME_SECONDS * rate))
    step = frame * _FRAMES_AT_ONCE
    total = ErrorSums()
    for start in range(0, len(reference), step):
        piece = np.asarray(reference[start : start + step], np.float64)
        signal = _frame_energies(piece, frame)
        error = _frame_energies(piece - other[start : start + step], frame)
        sounding = signal > 0
        with np.errstate(divide="ignore", over="ignore"):
            snrs = np.clip(10 * np.log10(signal[sounding] / error[sounding]), *FRAME_SNR_RANGE_DB)
        total += ErrorSums(len(piece), float(signal.sum()), float(error.sum()), len(snrs), float(snrs.sum()))
    return total


def mse(reference: np.ndarray, other: np.ndarray) -> float:
    return error_sums(reference, other).mse


def snr_db(reference: np.ndarray, other: np.ndarray) -> float:
    return error_sums(reference, other).snr_db


def segmental_snr_db(reference: np.ndarray, other: np.ndarray, rate: int) -> float:
    return error_sums(reference, other, rate).segmental_snr_db


def stoi(reference: np.ndarray, other: np.ndarray, rate: int) -> float:
    """Short-time objective intelligibility, up to 1. It needs 0.4 s of sound.

    To score many reconstructions of one original, make a `dsp.stoi.Stoi` once.
    """
    from dsp.stoi import Stoi

    _check_lengths(reference, other)
    return Stoi(reference, rate).score(other)


def has_pesq() -> bool:
    return find_spec("pesq") is not None


def pesq(reference: np.ndarray, other: np.ndarray, rate: int) -> float:
    """PESQ (MOS-LQO, 1 to 4.6): narrowband below 16 kHz, else wideband. NaN unless `has_pesq()`.

    Long input is scored in equal pieces of at most 15 s, and the mean is returned.
    """
    _check_lengths(reference, other)
    if not has_pesq():
        return math.nan
    import pesq as itu
    import soxr

    pesq_rate, mode = (8000, "nb") if rate < 16000 else (16000, "wb")
    count = max(1, math.ceil(len(reference) / rate / _PESQ_PIECE_SECONDS))
    scores = []
    for pair in zip(np.array_split(reference, count), np.array_split(other, count), strict=True):
        if not all(piece.any() for piece in pair):
            continue
        ours, theirs = (
            piece if rate == pesq_rate else soxr.resample(piece, rate, pesq_rate) for piece in pair
        )
        score = itu.pesq(pesq_rate, ours, theirs, mode, on_error=itu.PesqError.RETURN_VALUES)
        if score > 0:  # otherwise too short, or without speech
            scores.append(score)
    return float(np.mean(scores)) if scores else math.nan


def _check_lengths(reference: np.ndarray, other: np.ndarray) -> None:
    if len(reference) != len(other):
        raise ValueError(f"Cannot compare {len(reference)} samples with {len(other)}")


def _frame_energies(samples: np.ndarray, frame: int) -> np.ndarray:
    if len(samples) % frame:
        samples = np.pad(samples, (0, -len(samples) % frame))
    frames = samples.reshape(-1, frame)
    return np.einsum("ij,ij->i", frames, frames)
