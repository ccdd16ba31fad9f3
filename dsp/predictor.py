"""Least-squares linear prediction, block by block.

Coefficients `a` have shape (blocks, order), and predict x[n] as the sum of a[k] * x[n - 1 - k]. A `signal`
is float64 and starts with the `order` samples before its first block. The last block may be short.
"""

import numpy as np

from dsp.arrays import Floats
from dsp.kernel import kernel

_LANES = 32  # blocks solved side by side, so that each step of the solver is a vector instruction
_NEAR = 10  # lags that the all-pole filter holds in registers
_ZEROS = (0.0,) * _NEAR
_SINGULAR = 1e-12
_REORDER = {"reassoc", "contract", "nsz"}


@kernel(fastmath=_REORDER)
def fit(signal: Floats, order: int, block: int) -> Floats:
    """The coefficients that minimise each block's squared prediction error (the covariance method).

    Where several do, as for silence or a pure tone, lags that add nothing get the coefficient zero.
    """
    count = len(signal) - order
    blocks = (count + block - 1) // block
    coefficients = np.empty((blocks, order))
    covariance = np.zeros((order + 1, order + 1, _LANES))
    row = np.empty(order + 1)
    entering, leaving = np.zeros((order, _LANES)), np.zeros((order, _LANES))
    for first in range(0, blocks, _LANES):
        lanes = min(_LANES, blocks - first)
        for lane in range(lanes):
            start = order + (first + lane) * block
            stop = min(start + block, len(signal))
            _correlate(signal[start - order : stop], order, row)
            for lag in range(order + 1):
                covariance[lag, 0, lane] = row[lag]
            for lag in range(order):
                entering[lag, lane], leaving[lag, lane] = signal[start - 1 - lag], signal[stop - 1 - lag]
        # One step down a diagonal moves the window back by one sample.
        for i in range(order):
            for j in range(i + 1):
                for lane in range(lanes):
                    change = entering[i, lane] * entering[j, lane] - leaving[i, lane] * leaving[j, lane]
                    covariance[i + 1, j + 1, lane] = covariance[i, j, lane] + change
        _solve(covariance, lanes)
        for lane in range(lanes):
            for lag in range(order):
                coefficients[first + lane, lag] = covariance[lag + 1, 0, lane]
    return coefficients


@kernel(fastmath=_REORDER, _nrt=False, forceinline=True)
def _correlate(signal: Floats, order: int, row: Floats) -> None:
    """The block times itself at each lag, four lags to a pass."""
    now = signal[order:]
    for first in range(0, order + 1, 4):
        a, b, c, d = first, min(first + 1, order), min(first + 2, order), min(first + 3, order)
        at_a, at_b, at_c, at_d = (
            signal[order - a :],
            signal[order - b :],
            signal[order - c :],
            signal[order - d :],
        )
        sum_a = sum_b = sum_c = sum_d = 0.0
        for n in range(len(now)):
            sum_a += now[n] * at_a[n]
            sum_b += now[n] * at_b[n]
            sum_c += now[n] * at_c[n]
            sum_d += now[n] * at_d[n]
        row[a], row[b], row[c], row[d] = sum_a, sum_b, sum_c, sum_d


@kernel(fastmath=_REORDER, _nrt=False)
def dot(left: Floats, right: Floats) -> float:
    """Unlike BLAS, this gives the same sum however many threads there are."""
    total = 0.0
    for n in range(len(left)):
        total += left[n] * right[n]
    return total


@kernel(fastmath=_REORDER)
def _solve(system: Floats, lanes: int) -> None:
    """Solve the normal equations in place: the matrix is the lower triangle, column 0 the right-hand side."""
    size = len(system)
    floor, factor = np.zeros(_LANES), np.empty(_LANES)
    for i in range(size):
        for lane in range(lanes):
            floor[lane] = max(floor[lane], _SINGULAR * system[i, i, lane])
    for k in range(1, size):
        for lane in range(lanes):
            pivot = system[k, k, lane]
            system[k, k, lane] = 1 / pivot if pivot > floor[lane] + 1e-300 else 0.0
        for i in range(k + 1, size):
            for lane in range(lanes):
                factor[lane] = system[i, k, lane] * system[k, k, lane]
            _subtract_product(system[i, 0], factor, system[k, 0])
            for j in range(k + 1, i + 1):
                _subtract_product(system[i, j], factor, system[j, k])
    for k in range(size - 1, 0, -1):
        for i in range(k + 1, size):
            _subtract_product(system[k, 0], system[i, k], system[i, 0])
        for lane in range(lanes):
            system[k, 0, lane] *= system[k, k, lane]


@kernel(fastmath=_REORDER, _nrt=False, forceinline=True)
def _subtract_product(target: Floats, left: Floats, right: Floats) -> None:
    for lane in range(len(target)):
        target[lane] -= left[lane] * right[lane]


@kernel(fastmath={"contract"})
def residual(signal: Floats, coefficients: Floats, block: int) -> Floats:
    """What the prediction misses: the signal through the FIR filter 1 - sum of a[k] z^-(k+1)."""
    order = coefficients.shape[1]
    missed = signal[order:].copy()
    for index in range(len(coefficients)):
        part = missed[index * block : (index + 1) * block]
        for lag in range(order):
            weight, past = coefficients[index, lag], signal[index * block + order - 1 - lag :]
            for n in range(len(part)):
                part[n] -= weight * past[n]
    return missed


@kernel(_nrt=False, fastmath={"contract"})
def reconstruct(signal: Floats, coefficients: Floats, block: int, ceiling: float) -> None:
    """The all-pole filter, in place: `signal` holds `order` past outputs and then the residual.

    The filter's state is its past output, which stays right when the coefficients change. Each block's
    output saturates at ±ceiling: a coarse residual can drive a sharp resonance far above the input.
    """
    order = coefficients.shape[1]
    for index in range(len(coefficients)):
        part = signal[index * block : (index + 1) * block + order]
        near, far = _nearest(coefficients[index]), coefficients[index, _NEAR:][::-1]
        past = _nearest(part[:order][::-1])
        for n in range(len(part) - order):
            value, older = part[n + order], part[n:]
            for lag in range(len(far)):
                value += far[lag] * older[lag]
            # The newest sample enters last, so that the rest of the sum need not wait for it.
            for lag in range(_NEAR - 1, -1, -1):
                value += near[lag] * past[lag]
            part[n + order], past = value, (value,) + past[:-1]  # noqa: RUF005
        output = part[order:]
        for n in range(len(output)):
            output[n] = output[n] if abs(output[n]) <= ceiling else np.copysign(ceiling, output[n])


@kernel(_nrt=False, forceinline=True)
def _nearest(values: Floats) -> tuple[float, ...]:
    """The first _NEAR values, padded with zeros."""
    nearest = _ZEROS
    for lag in range(_NEAR - 1, -1, -1):
        nearest = (values[lag] if lag < len(values) else 0.0,) + nearest[:-1]  # noqa: RUF005
    return nearest
