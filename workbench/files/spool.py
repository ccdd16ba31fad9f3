"""Chunks of samples gathered into one array, on disk when there are many."""

import mmap
import tempfile
from collections.abc import Iterable
from itertools import chain

import numpy as np

from workbench.errors import WorkbenchError

MAX_SAMPLES_IN_MEMORY = 8_000_000  # 32 MB, or 16 minutes at 8 kHz


def gather(chunks: Iterable[np.ndarray]) -> np.ndarray:
    """Join `chunks` into one float32 array. A long one is mapped from a temporary file without a name."""
    remaining = (np.ascontiguousarray(chunk, np.float32) for chunk in chunks)
    held, length = [np.empty(0, np.float32)], 0
    for chunk in remaining:
        held.append(chunk)
        length += len(chunk)
        if length > MAX_SAMPLES_IN_MEMORY:
            return _map_from_disk(chain(held, remaining))
    return np.concatenate(held)


def page_out(samples: np.ndarray) -> None:
    """Give back the memory that reading `gather`'s mapped array has taken. It can still be read."""
    if isinstance(samples.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        samples.base.madvise(mmap.MADV_DONTNEED)


def _map_from_disk(chunks: Iterable[np.ndarray]) -> np.ndarray:
    try:
        with tempfile.TemporaryFile(prefix="workbench-") as file:
            file.writelines(chunk.data for chunk in chunks)
            file.flush()
            # Writable, because numba would compile every kernel again for a read-only array.
            return np.memmap(file, np.float32, "r+")
    except OSError as error:
        raise WorkbenchError(
            f"Cannot keep a long recording in {tempfile.gettempdir()}: {error.strerror}"
        ) from error
