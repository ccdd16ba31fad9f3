"""The small convolutional network that serves, with different weights, the weighting and the post-filter."""

import numpy as np

from dsp.arrays import Floats
from dsp.compact.tables import read
from dsp.matrices import convolve, multiply

REACHES = (1, 2, 4, 1)  # of its layers, in slots
LIMITS = (-5, 2)


def run(name: str, features: Floats) -> Floats:
    """Features and outputs have a column for each slot. The last feature is one, and serves as the bias."""
    weights = read(name)
    hidden = multiply(weights["first"], features)
    for layer, reach in zip(weights["middle"], REACHES, strict=True):
        hidden += convolve(layer, hidden, reach, 0.0)
    outputs = multiply(weights["direct"], features)
    outputs += convolve(weights["last"], hidden, 0, 0.0)
    return np.clip(outputs, *LIMITS, out=outputs)
