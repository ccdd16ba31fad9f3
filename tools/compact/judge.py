"""The three objective scores by which `compact` is tuned and compared."""

from functools import cache
from typing import Any

import numpy as np
import soxr

from dsp import scores
from dsp.arrays import Floats


def judge(original: Floats, decoded: Floats, rate: int) -> tuple[float, float, float]:
    """PESQ, STOI and ViSQOL."""
    wide = (soxr.resample(np.asarray(it, float), rate, 16000) for it in (original, decoded))
    visqol = _visqol().measure_from_arrays(*wide, 16000).moslqo
    return scores.pesq(original, decoded, rate), scores.stoi(original, decoded, rate), visqol


@cache
def _visqol() -> Any:
    from visqol import VisqolApi

    api = VisqolApi()
    api.create(mode="speech", use_lattice_model=True)  # or it may fall back on a polynomial, silently
    return api
