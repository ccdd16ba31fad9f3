"""Matrix products and convolutions without BLAS, whose sums would depend on its number of threads."""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel
from dsp.lanes import LANES, larger, load, spread, store

COLUMNS = 2 * LANES


@kernel
def scratch(size: int) -> Floats:
    """Room that starts on a cache line, so that no vector straddles two."""
    room = np.empty(size + LANES, np.float32)
    skip = -np.int64(room.ctypes.data) // 4 % LANES
    return room[skip : skip + size]


@kernel
def aligned(size: int) -> Floats:
    """`scratch`, filled with zeros."""
    room = scratch(size)
    room[:] = 0
    return room


def multiply(weights: Floats, values: Floats | Integers) -> Floats:
    """`weights @ values`, in 32 bits."""
    return convolve(weights, values, 0, -np.inf)


def convolve(weights: Floats, values: Floats | Integers, reach: int, lowest: float) -> Floats:
    """`weights @ max(values, lowest)`. With a `reach`, each column of values is stacked between those that
    far before and after it. The result is contiguous if `values` have a multiple of COLUMNS columns."""
    left, right = (np.ascontiguousarray(it, np.float32) for it in (weights, values))
    return _padded_product(left, right, reach, lowest)[: len(weights), : values.shape[1]]


@kernel
def _padded_product(weights: Floats, values: Floats, reach: int, lowest: float) -> Floats:
    """Four rows by COLUMNS at a time. Zeros at the ends of the rows of weights cost nothing."""
    (rows, inner), inputs = weights.shape, len(values)
    groups, columns = -(-rows // 4), -(-values.shape[1] // COLUMNS) * COLUMNS
    sums, tile = scratch(4 * groups * columns).reshape(4 * groups, columns), scratch(inner * COLUMNS)
    limits = np.empty((groups, 2), np.uint64)
    for group in range(groups):
        r0, r1, r2, r3 = _rows(group, len(weights))
        w0, w1, w2, w3 = weights[r0], weights[r1], weights[r2], weights[r3]
        low, high = 0, inner
        while low < high and w0[low] == w1[low] == w2[low] == w3[low] == 0:
            low += 1
        while low < high and w0[high - 1] == w1[high - 1] == w2[high - 1] == w3[high - 1] == 0:
            high -= 1
        limits[group, 0], limits[group, 1] = low, high
    for column in range(0, columns, COLUMNS):
        for tap in range(inner // inputs):
            _gather(values, column + (tap - 1) * reach, lowest, tile[tap * inputs * COLUMNS :])
        for group in range(groups):
            _four_rows(sums, column, weights, group, tile, limits)
    return sums


@kernel(_nrt=False, forceinline=True)
def _rows(group: int, rows: int) -> tuple[int, int, int, int]:
    """The last row stands in for any that the last group lacks."""
    return 4 * group, min(4 * group + 1, rows - 1), min(4 * group + 2, rows - 1), min(4 * group + 3, rows - 1)


@kernel(_nrt=False)
def _gather(values: Floats, column: int, lowest: float, tile: Floats) -> None:
    inputs, columns = values.shape
    for row in range(inputs):
        if 0 <= column <= columns - COLUMNS:
            for part in (0, LANES):
                store(tile, row * COLUMNS + part, larger(load(values, row * columns + column + part), lowest))
        else:
            for n in range(COLUMNS):
                tile[row * COLUMNS + n] = (
                    max(values[row, column + n], lowest) if 0 <= column + n < columns else 0
                )


@kernel(_nrt=False)
def _four_rows(
    sums: Floats, column: int, weights: Floats, group: int, tile: Floats, limits: Integers
) -> None:
    r0, r1, r2, r3 = _rows(group, len(weights))
    w0, w1, w2, w3 = weights[r0], weights[r1], weights[r2], weights[r3]
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(0)
    for k in range(limits[group, 0], limits[group, 1]):
        a, b = load(tile, np.int64(k) * COLUMNS), load(tile, np.int64(k) * COLUMNS + LANES)
        a0, a1, a2, a3 = a0 + a * w0[k], a1 + a * w1[k], a2 + a * w2[k], a3 + a * w3[k]
        b0, b1, b2, b3 = b0 + b * w0[k], b1 + b * w1[k], b2 + b * w2[k], b3 + b * w3[k]
    at = 4 * group * sums.shape[1] + column
    for a, b in ((a0, b0), (a1, b1), (a2, b2), (a3, b3)):
        store(sums, at, a)
        store(sums, at + LANES, b)
        at += sums.shape[1]
