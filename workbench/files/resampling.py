"""Changes the sample rate a chunk at a time, so that only the result need be held."""

from collections.abc import Iterable, Iterator

import numpy as np


def resampled(chunks: Iterable[np.ndarray], source_rate: int, rate: int) -> Iterator[np.ndarray]:
    if rate == source_rate:
        yield from chunks
        return
    import soxr

    stream = soxr.ResampleStream(source_rate, rate, 1)
    length = 0
    for chunk in chunks:
        length += len(chunk)
        yield stream.resample_chunk(chunk)
    # Silence is added if the whole is shorter than one sample at the new rate.
    padding = max(0, -(-source_rate // rate) - length)
    yield stream.resample_chunk(np.zeros(padding, np.float32), last=True)
