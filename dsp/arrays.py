"""Array types, and the one way to cut a stretch out of a clip."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def stretch(clip: Floats, start: int, stop: int, dtype: type = np.float64) -> Floats:
    """A fresh copy of `clip[start:stop]`, with zeros where that lies outside the clip.

    A clip may be read-only, strided or memory-mapped, and numba would compile a kernel anew for each kind.
    """
    copy: Floats = np.empty(stop - start, dtype)
    first = min(max(start, 0), stop)
    last = max(min(stop, len(clip)), first)
    copy[: first - start] = 0
    copy[first - start : last - start] = clip[first:last]
    copy[last - start :] = 0
    return copy
