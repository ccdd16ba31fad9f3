"""Between a predictor and its line spectral frequencies.

A `polynomial` is A(z) = 1 + a[1]/z + ..., of even order. Its frequencies are the roots, in radians, of its
symmetric and antisymmetric parts in turn. Any that ascend from 0 to pi give back a stable filter.
"""

import numpy as np

from dsp.arrays import Floats
from dsp.kernel import kernel

_GRID = 256
_COSINES = np.cos(np.outer(np.arange(9), np.linspace(0, np.pi, _GRID + 1)))


@kernel
def lsf_from_polynomial(polynomial: Floats, frequencies: Floats) -> bool:
    """False if two roots lie too close together to be found."""
    order = len(frequencies)
    for part, sign in enumerate((1, -1)):
        values, term, found = np.zeros(_GRID + 1), 0.0, part
        for k in range(order // 2 + 1):
            # Dividing out the root at z = -1 or z = 1 leaves a cosine series.
            term = polynomial[k] + (sign * polynomial[order + 1 - k] if k else 0) - sign * term
            weight, cosines = term / (1 + (k == order // 2)), _COSINES[order // 2 - k]
            for point in range(_GRID + 1):
                values[point] += weight * cosines[point]
        for point in range(_GRID):
            if (values[point] > 0) != (values[point + 1] > 0) and found < order:
                frequencies[found] = (
                    (point + values[point] / (values[point] - values[point + 1])) * np.pi / _GRID
                )
                found += 2
        if found < order:
            return False
    return True


@kernel(_nrt=False)
def space_apart(frequencies: Floats, gap: float) -> None:
    """Make the frequencies ascend by at least `gap`, inside (0, pi)."""
    order = len(frequencies)
    for k in range(order):
        frequencies[k] = max(frequencies[k], (frequencies[k - 1] if k else 0) + gap)
    for k in range(order - 1, -1, -1):
        frequencies[k] = min(frequencies[k], (frequencies[k + 1] if k < order - 1 else np.pi) - gap)


@kernel(fastmath={"contract"})
def predictors_from_cosines(cosines: Floats) -> Floats:
    """(filters, order) predictor coefficients, from the (order, filters) cosines of their frequencies."""
    order, count = cosines.shape
    parts = np.zeros((2, order + 3, count))  # two rows of zeros, then the coefficients
    for part in range(2):
        terms = parts[part]
        terms[2] = 1
        for root in range(order // 2):
            cosine = cosines[2 * root + part]
            for k in range(2 * root + 4, 2, -1):
                term, last, before = terms[k], terms[k - 1], terms[k - 2]
                for n in range(count):
                    term[n] += before[n] - 2 * cosine[n] * last[n]
    coefficients = np.empty((count, order))
    for n in range(count):
        for k in range(order):
            coefficients[n, k] = (
                parts[1, k + 2, n] - parts[1, k + 3, n] - parts[0, k + 3, n] - parts[0, k + 2, n]
            ) / 2
    return coefficients
