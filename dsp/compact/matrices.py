"""Matrix products and convolutions without BLAS, whose sums would depend on its number of threads.

`values` have a column for each slot, padded to a multiple of COLUMNS. `weights` have a multiple of 4 rows.
"""

import numpy as np

from dsp.arrays import Floats
from dsp.compact.lanes import LANES, larger, load, spread, store
from dsp.kernel import kernel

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


@kernel
def multiply(weights: Floats, values: Floats) -> Floats:
    """`weights @ values`."""
    product = aligned(len(weights) * values.shape[1]).reshape(len(weights), -1)
    accumulate(product, weights, values, 0, -np.inf)
    return product


@kernel
def accumulate(sums: Floats, weights: Floats, values: Floats, reach: int, lowest: float) -> None:
    """Add `weights @ max(values, lowest)`. With a `reach`, each column of values is stacked between those
    that far before and after it, which makes this a convolution. Zeros at the ends of rows cost nothing."""
    (rows, inner), (inputs, columns) = weights.shape, values.shape
    limits, tile = np.empty((rows // 4, 2), np.uint64), scratch(inner * COLUMNS)
    for row in range(0, rows, 4):
        w0, w1, w2, w3 = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        low, high = 0, inner
        while low < high and w0[low] == w1[low] == w2[low] == w3[low] == 0:
            low += 1
        while low < high and w0[high - 1] == w1[high - 1] == w2[high - 1] == w3[high - 1] == 0:
            high -= 1
        limits[row // 4, 0], limits[row // 4, 1] = low, high
    for column in range(0, columns, COLUMNS):
        for tap in range(inner // inputs):
            _gather(values, column + (tap - 1) * reach, lowest, tile[tap * inputs * COLUMNS :])
        for row in range(0, rows, 4):
            _four_rows(sums, row * columns + column, weights[row : row + 4], tile, limits[row // 4])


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
def _four_rows(sums: Floats, at: int, weights: Floats, tile: Floats, limits: Floats) -> None:
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(0)
    for k in range(limits[0], limits[1]):
        a, b = load(tile, np.int64(k) * COLUMNS), load(tile, np.int64(k) * COLUMNS + LANES)
        w0, w1, w2, w3 = weights[0, k], weights[1, k], weights[2, k], weights[3, k]
        a0, a1, a2, a3 = a0 + a * w0, a1 + a * w1, a2 + a * w2, a3 + a * w3
        b0, b1, b2, b3 = b0 + b * w0, b1 + b * w1, b2 + b * w2, b3 + b * w3
    for a, b in ((a0, b0), (a1, b1), (a2, b2), (a3, b3)):
        store(sums, at, load(sums, at) + a)
        store(sums, at + LANES, load(sums, at + LANES) + b)
        at += sums.shape[1]
