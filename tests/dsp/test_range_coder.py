import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsp import range_coder as rc


def encode_integers(values):
    data, state, model = np.empty(16 * len(values), np.uint8), rc.start_encoder(), rc.adaptive_models(1)[0]
    for value in values:
        rc.code_integer(state, data, model, value, False)
    return data[: rc.finish_encoder(state, data)].copy()


@given(st.lists(st.integers(-3, 3) | st.integers(-rc.MAX_INTEGER, rc.MAX_INTEGER), min_size=1, max_size=80))
def test_integers_round_trip(values):
    data = encode_integers(values)
    state, model = rc.start_decoder(data), rc.adaptive_models(1)[0]
    assert [rc.code_integer(state, data, model, 0, True) for _ in values] == values


@given(st.lists(st.sampled_from([(0, 1), (1, 30000), (30001, 35534), (65535, 1)]), min_size=1, max_size=200))
def test_symbols_round_trip_within_a_byte_of_their_information(symbols):
    data, state = np.empty(1000, np.uint8), rc.start_encoder()
    for start, size in symbols:
        rc.encode(state, data, start, size, 16)
    data = data[: rc.finish_encoder(state, data)].copy()
    assert len(data) <= sum(16 - np.log2(size) for _, size in symbols) / 8 + 1.01
    state = rc.start_decoder(data)
    for start, size in symbols:
        assert start <= rc.peek(state, 16) < start + size
        rc.consume(state, data, start, size, 16)


def test_the_adaptive_model_comes_near_the_entropy():
    values = np.rint(np.random.default_rng(0).laplace(0, 3, 20000)).astype(int)
    shares = np.unique(values, return_counts=True)[1] / len(values)
    assert 8 * len(encode_integers(values.tolist())) < -1.03 * len(values) * (shares @ np.log2(shares))


def test_a_full_buffer_is_an_error():
    data, state = np.empty(2, np.uint8), rc.start_encoder()
    rc.encode_raw(state, data, 0xABCDEF, 24)
    with pytest.raises(OverflowError):
        rc.finish_encoder(state, data)
