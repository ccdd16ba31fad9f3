"""Keeps all-pole filters stable. Least squares does not promise that, and quantizing makes it worse."""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel

# A pole beyond this rings for so long that it might as well be on the unit circle.
UNSTABLE_RADIUS = 0.998
REPAIRED_RADIUS = 0.99
MAX_SHRINK = 255


@kernel
def shrink_amounts(coefficients: Floats) -> Integers:
    """For each block, 0 if it is stable, or the least amount that brings its poles to REPAIRED_RADIUS."""
    amounts = np.zeros(len(coefficients), np.uint8)
    scratch = np.empty(coefficients.shape[1])
    for index in range(len(coefficients)):
        weights = coefficients[index]
        if _inside_circle(weights, 1 / UNSTABLE_RADIUS, scratch):
            continue
        too_little, enough = 0, MAX_SHRINK
        while enough - too_little > 1:
            amount = min((too_little + enough) // 2, 4 * too_little + 4)  # most blocks need little
            if _inside_circle(weights, (1 - amount / MAX_SHRINK) / REPAIRED_RADIUS, scratch):
                enough = amount
            else:
                too_little = amount
        amounts[index] = enough
    return amounts


@kernel
def shrink(coefficients: Floats, amounts: Integers) -> Floats:
    """Move each block's poles towards the origin, by the factor 1 - amount / MAX_SHRINK."""
    shrunk = np.empty_like(coefficients)
    for index in range(len(coefficients)):
        scale_poles(coefficients[index], 1 - amounts[index] / MAX_SHRINK, shrunk[index])
    return shrunk


@kernel(_nrt=False)
def scale_poles(weights: Floats, factor: float, scaled: Floats) -> None:
    power = 1.0
    for lag in range(len(weights)):
        power *= factor
        scaled[lag] = weights[lag] * power


@kernel(_nrt=False)
def _inside_circle(weights: Floats, factor: float, scratch: Floats) -> bool:
    scale_poles(weights, factor, scratch)
    return to_reflection(scratch)


@kernel(_nrt=False)
def to_reflection(weights: Floats) -> bool:
    """Turn predictor into reflection coefficients, in place. Stops and returns False if it is unstable."""
    for top in range(len(weights) - 1, -1, -1):
        k = weights[top]
        if not abs(k) < 1:
            return False
        gain = 1 / (1 - k * k)
        for low in range((top + 1) // 2):
            a, b = weights[low], weights[top - 1 - low]
            weights[low], weights[top - 1 - low] = (a + k * b) * gain, (b + k * a) * gain
    return True


@kernel(_nrt=False)
def from_reflection(weights: Floats) -> None:
    """Turn reflection into predictor coefficients, in place. Any inside (-1, 1) give a stable filter."""
    for top in range(len(weights)):
        k = weights[top]
        for low in range((top + 1) // 2):
            a, b = weights[low], weights[top - 1 - low]
            weights[low], weights[top - 1 - low] = a - k * b, b - k * a
