import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dsp.bits import FieldReader
from dsp.quantizer import Quantized


def by_the_book(block, bits, alpha):
    clipped = np.clip(block, block.mean() - alpha * block.std(), block.mean() + alpha * block.std())
    step = np.ptp(clipped) / 2**bits
    index = np.minimum((clipped - clipped.min()) // step, 2**bits - 1)
    return clipped.min() + (index + 0.5) * step


def test_values_are_rebuilt_at_the_centres_of_their_steps():
    quantized = Quantized.of(np.array([0.0, 1.9, 2.1, 5.0, 8.0]), 5, 2, 8.0)
    assert quantized.codes.tolist() == [0, 0, 1, 2, 3]
    assert quantized.rebuild().tolist() == [1, 1, 3, 5, 7]


@given(st.integers(0, 10**6), st.integers(1, 8), st.floats(0.5, 8))
def test_each_block_is_clipped_to_its_own_mean_and_deviation(seed, bits, alpha):
    values = np.random.default_rng(seed).laplace(3, 1, 100) * np.repeat([1, 0.001, 50], 40)[:100]
    expected = np.concatenate([by_the_book(block, bits, alpha) for block in np.split(values, [40, 80])])
    assert (
        np.isclose(Quantized.of(values, 40, bits, alpha).rebuild(), expected, rtol=1e-4, atol=1e-8).mean()
        > 0.98
    )


@given(st.integers(1, 16), st.integers(1, 200))
def test_each_value_takes_exactly_its_bits(bits, count):
    quantized = Quantized.of(np.random.default_rng(count).normal(size=count), 50, bits, 2.0)
    data = quantized.to_bytes()
    assert len(data) == 8 * -(-count // 50) + -(-count * bits // 8)
    read = Quantized.read(FieldReader(data), count, 50, bits)
    assert read.codes.tolist() == quantized.codes.tolist()
    assert read.ranges.tolist() == quantized.ranges.tolist()
