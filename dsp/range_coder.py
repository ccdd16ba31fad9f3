"""A range coder in integers alone, so that a file decodes alike on every CPU.

Encoder and decoder are each a small int64 `state` beside a uint8 `data` array. The decoder reads zeros past
the end of its data, so any bytes decode to some symbols, and the encoder leaves trailing zeros out.
"""

import numpy as np

from dsp.arrays import Integers
from dsp.kernel import kernel

_LOW, _RANGE, _POSITION = range(3)  # in the decoder, _LOW is the code's distance above the interval's low end
_TOP = 1 << 48
_BOTTOM = 1 << 40

_PROBABILITY_BITS = 15
_CLASS_BITS = 5
_MODEL_SIZE = 2 << _CLASS_BITS
MAX_INTEGER = 2**31 - 1


def as_data(payload: bytes) -> Integers:
    return np.frombuffer(bytearray(payload), np.uint8)


@kernel
def start_encoder() -> Integers:
    state = np.empty(3, np.int64)
    state[_LOW], state[_RANGE], state[_POSITION] = 0, _TOP, 0
    return state


@kernel(_nrt=False, forceinline=True)
def encode(state: Integers, data: Integers, start: int, size: int, bits: int) -> None:
    """Code the symbol that owns [start, start + size) out of 2**bits, for bits up to 24."""
    unit = state[_RANGE] >> bits
    low, width, position = state[_LOW] + unit * start, unit * size, state[_POSITION]
    if low >= _TOP:
        low -= _TOP
        for earlier in range(min(position, len(data)) - 1, -1, -1):
            data[earlier] += 1
            if data[earlier]:
                break
    while width < _BOTTOM:
        if position < len(data):
            data[position] = low >> 40
        low, width, position = low << 8 & _TOP - 1, width << 8, position + 1
    state[_LOW], state[_RANGE], state[_POSITION] = low, width, position


@kernel
def finish_encoder(state: Integers, data: Integers) -> int:
    """Flush, and return how many bytes of `data` to keep."""
    # The interval is at least one byte wide, so one more byte names a point inside it.
    state[_LOW], state[_RANGE] = state[_LOW] + _BOTTOM - 1 & -_BOTTOM, _BOTTOM
    encode(state, data, 0, 1, 8)
    length = state[_POSITION]
    if length > len(data):
        raise OverflowError("the range coder's buffer is too small")
    while length and not data[length - 1]:
        length -= 1
    return int(length)


def finish_in_full(state: Integers, data: Integers) -> int:
    """`finish_encoder`, keeping the trailing zeros, for a reader that checks `at_end`."""
    finish_encoder(state, data)
    return int(state[_POSITION])


def at_end(state: Integers, length: int) -> bool:
    """Whether the decoder stands exactly where `finish_in_full` left `length` bytes."""
    return bool(state[_POSITION] - 5 == length and state[_LOW] < _BOTTOM)


@kernel
def bits_written(state: Integers) -> float:
    """For accounting only."""
    return float(8 * state[_POSITION] + 48 - np.log2(state[_RANGE]))


@kernel
def start_decoder(data: Integers) -> Integers:
    state = np.empty(3, np.int64)
    state[_LOW], state[_RANGE], state[_POSITION] = 0, _TOP, 6
    for position in range(min(6, len(data))):
        state[_LOW] |= np.int64(data[position]) << 40 - 8 * position
    return state


@kernel(_nrt=False, forceinline=True)
def peek(state: Integers, bits: int) -> int:
    """A number inside the next symbol's share of 2**bits. Follow it with `consume`."""
    return int(min(state[_LOW] // (state[_RANGE] >> bits), (1 << bits) - 1))


@kernel(_nrt=False, forceinline=True)
def consume(state: Integers, data: Integers, start: int, size: int, bits: int) -> None:
    unit = state[_RANGE] >> bits
    width, position = unit * size, state[_POSITION]
    code = min(state[_LOW] - unit * start, width - 1)  # only damaged data lies outside the interval
    while width < _BOTTOM:
        code = code << 8 | (data[position] if position < len(data) else 0)
        width, position = width << 8, position + 1
    state[_LOW], state[_RANGE], state[_POSITION] = code, width, position


@kernel(_nrt=False, forceinline=True)
def encode_raw(state: Integers, data: Integers, value: int, bits: int) -> None:
    """Code up to 32 equally likely bits."""
    for done in range(0, bits, 16):
        part = min(16, bits - done)
        encode(state, data, value >> done & (1 << part) - 1, 1, part)


@kernel(_nrt=False, forceinline=True)
def decode_raw(state: Integers, data: Integers, bits: int) -> int:
    value = 0
    for done in range(0, bits, 16):
        part = min(16, bits - done)
        piece = peek(state, part)
        consume(state, data, piece, 1, part)
        value |= piece << done
    return value


@kernel
def adaptive_models(contexts: int) -> Integers:
    """Untrained models for `code_integer`. A cell holds P(bit is 0) above a byte that counts its uses."""
    return np.full((contexts, _MODEL_SIZE), 1 << _PROBABILITY_BITS + 7, np.int32)


@kernel(_nrt=False, forceinline=True)
def _code_bit(state: Integers, data: Integers, model: Integers, cell: int, bit: int, decoding: bool) -> int:
    zero, uses = model[cell] >> 8, model[cell] & 255
    one = (1 << _PROBABILITY_BITS) - zero
    if decoding:
        bit = int(state[_LOW] >= (state[_RANGE] >> _PROBABILITY_BITS) * zero)
        consume(state, data, zero * bit, one if bit else zero, _PROBABILITY_BITS)
    else:
        encode(state, data, zero * bit, one if bit else zero, _PROBABILITY_BITS)
    speed = 1 + (uses > 0) + (uses > 3) + (uses > 9) + (uses > 23) + (uses > 55)  # learns fast, then settles
    zero += -(zero >> speed) if bit else one >> speed
    model[cell] = zero << 8 | min(uses + 1, 255)
    return bit


@kernel(_nrt=False, forceinline=True)
def code_integer(state: Integers, data: Integers, model: Integers, value: int, decoding: bool) -> int:
    """Code a signed integer up to MAX_INTEGER with a model that learns; `value` is ignored when decoding.

    The magnitude's bit length and its second bit are modelled; its other bits and the sign are sent raw.
    """
    magnitude, length = abs(value), 0
    while magnitude >> length:
        length += 1
    node = 1
    for place in range(_CLASS_BITS - 1, -1, -1):
        node = 2 * node + _code_bit(state, data, model, node, length >> place & 1, decoding)
    length = node - (1 << _CLASS_BITS)
    if length == 0:
        return 0
    leading, rest = 1, max(length - 2, 0)
    if length > 1:
        leading = 2 + _code_bit(state, data, model, node, magnitude >> rest & 1, decoding)
    if not decoding:
        encode_raw(state, data, magnitude << 1 | (value < 0), rest + 1)
        return value
    tail = decode_raw(state, data, rest + 1)
    magnitude = leading << rest | tail >> 1
    return -magnitude if tail & 1 else magnitude
