"""The vector arithmetic that `compact` and the vocoder share, against numpy and scipy."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from scipy import linalg

from dsp import matrices
from dsp.levinson import levinson_columns


@pytest.mark.parametrize(("rows", "columns"), [(8, 96), (1, 1), (7, 33), (25, 31)])
def test_products_and_convolutions_of_any_shape(rows, columns):
    random = np.random.default_rng(0)
    weights, values = random.normal(size=(rows, 15)), random.normal(size=(5, columns))
    weights[4:, :3] = weights[4:, -2:] = 0
    np.testing.assert_allclose(matrices.multiply(weights[:, :5], values), weights[:, :5] @ values, atol=1e-5)
    padded = np.pad(np.maximum(values, 0), ((0, 0), (3, 3)))
    stacked = np.vstack([padded[:, k : k + columns] for k in (0, 3, 6)])
    np.testing.assert_allclose(matrices.convolve(weights, values, 3, 0.0), weights @ stacked, atol=1e-5)


@pytest.mark.parametrize("order", [1, 10, 25])
def test_levinson_solves_the_normal_equations(order):
    signals = np.random.default_rng(0).normal(size=(9, 200)).cumsum(1)
    correlations = np.array([np.correlate(it, it, "full")[199 : 200 + order] for it in signals])
    polynomials, missed = levinson_columns(correlations.T.copy())
    for correlation, polynomial, power in zip(correlations, polynomials.T, missed, strict=True):
        expected = np.append(1, -linalg.solve_toeplitz(correlation[:-1], correlation[1:]))
        np.testing.assert_allclose(polynomial, expected, atol=1e-9)
        assert power == pytest.approx(expected @ correlation)


_PICK = """
import numba, numpy as np
from dsp.lanes import load, pick, store
values, indices = np.arange(16, dtype="f4") ** 2, np.arange(16, dtype="f4") * 7 % 19
picked = np.empty(16, "f4")
numba.njit(lambda a, b, c: store(c, 0, pick(load(a, 0), load(b, 0))))(values, indices, picked)
assert (picked == values[indices.astype(int) % 16]).all()
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="these are x86 instruction sets")
@pytest.mark.parametrize("features", ["", "+avx,+avx2"])
def test_lanes_change_places_alike_on_older_cpus(features):
    older = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-c", _PICK], env=os.environ | older, check=True)
