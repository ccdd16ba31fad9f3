"""The Levinson-Durbin recursion: from autocorrelations to the best predictor, which is always stable.

A `polynomial` is A(z) = 1 + a[1]/z + ..., with as many terms as there are lags.
"""

import numpy as np

from dsp.arrays import Floats
from dsp.kernel import kernel


@kernel(fastmath=True)
def levinson_columns(correlations: Floats) -> tuple[Floats, Floats]:
    """For each column, the polynomial and the power of what it fails to predict."""
    terms, columns = correlations.shape
    polynomials, missed, reflections = np.zeros((terms, columns)), correlations[0].copy(), np.empty(columns)
    polynomials[0] = 1
    for order in range(1, terms):
        reflections[:] = 0
        for k in range(order):
            for n in range(columns):
                reflections[n] -= polynomials[k, n] * correlations[order - k, n]
        for n in range(columns):
            reflections[n] = min(max(reflections[n] / missed[n], -0.9999), 0.9999)
            missed[n] *= 1 - reflections[n] * reflections[n]
        for k in range(order // 2 + 1):
            low, high = polynomials[k], polynomials[order - k]
            for n in range(columns):
                low[n], high[n] = low[n] + reflections[n] * high[n], high[n] + reflections[n] * low[n]
    return polynomials, missed
