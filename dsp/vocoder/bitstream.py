"""Coded values to bytes and back. Each value is range-coded by a trained table that its neighbours select."""

import json
from pathlib import Path

import numpy as np

from dsp import range_coder
from dsp.arrays import Floats, Integers
from dsp.errors import require_intact
from dsp.kernel import kernel
from dsp.vocoder.coding import GROUP, PITCHES, Voiced, group_count
from dsp.vocoder.envelope import TERMS

TABLES_PATH = Path(__file__).with_name("tables.json")
TABLE_BITS = 15
PLAIN = 16  # smaller magnitudes are symbols; the others send their bit length, then their bits
SYMBOLS = PLAIN + 12
LOWEST_LEVEL, HIGHEST_LEVEL = -64, 33

_PITCH_CONTEXTS = 2
_ACTIVITY = np.digitize(np.arange(256), [1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 60, 100, 170])
_ZONE = np.digitize((np.arange(GROUP)[:, None] + 0.7) * (np.arange(TERMS) + 3), [3, 8, 20, 45, 90, 180])
_ACTIVITIES = int(_ACTIVITY.max()) + 1
CONTEXTS = _PITCH_CONTEXTS + _ACTIVITIES * (int(_ZONE.max()) + 1)

_STARTS = np.pad(np.cumsum(json.loads(TABLES_PATH.read_text()), axis=1, dtype=np.int32), ((0, 0), (1, 0)))


def pack(coded: Voiced) -> bytes:
    return bytes([coded.level - LOWEST_LEVEL, coded.step]) + _encode(coded, _tallies(coded, False))


def unpack(payload: bytes, count: int, frames: int) -> Voiced:
    require_intact(len(payload) >= 2, "a segment is cut short")
    terms = np.zeros((GROUP, TERMS, group_count(frames)), np.int32)
    coded = Voiced(count, payload[0] + LOWEST_LEVEL, payload[1], np.zeros(frames, np.int32), terms)
    data = range_coder.as_data(payload[2:])
    _code(range_coder.start_decoder(data), data, _STARTS, coded.pitches, terms, _tallies(coded, False), True)
    require_intact(coded.level <= HIGHEST_LEVEL, "a segment's level is out of range")
    require_intact(0 <= coded.pitches.min() <= coded.pitches.max() <= PITCHES, "a pitch is out of range")
    return coded


def trace(coded: Voiced) -> tuple[Integers, Integers, Floats]:
    """The context, symbol and cost in bits of every value: the pitches, then the terms group by group."""
    tallies = _tallies(coded, True)
    _encode(coded, tallies)
    contexts, symbols = tallies.T
    raw = (symbols > 0) + np.maximum(symbols - PLAIN, 0)
    return contexts, symbols, TABLE_BITS - np.log2(np.diff(_STARTS)[contexts, symbols]) + raw


def _tallies(coded: Voiced, wanted: bool) -> Integers:
    return np.zeros((wanted * (coded.pitches.size + coded.terms.size), 2), np.int32)


def _encode(coded: Voiced, tallies: Integers) -> bytes:
    data, state = np.empty(4 * (coded.pitches.size + coded.terms.size), np.uint8), range_coder.start_encoder()
    _code(state, data, _STARTS, coded.pitches, coded.terms, tallies, False)
    return data[: range_coder.finish_encoder(state, data)].tobytes()


@kernel
def _code(
    state: Integers,
    data: Integers,
    starts: Integers,
    pitches: Integers,
    terms: Integers,
    tallies: Integers,
    decoding: bool,
) -> None:
    """Write the values, or read them into the arrays."""
    last = PITCHES // 2
    for frame in range(len(pitches)):
        context = int(frame > 0 and pitches[frame - 1] != 0)
        change = pitches[frame] - last
        value = change + (change >= 0) if pitches[frame] else 0  # 0 is kept for "unvoiced"
        value = _code_value(state, data, starts, context, value, tallies, frame, decoding)
        last += value - (value > 0)
        pitches[frame] = last if value else 0

    # Magnitudes, with a border. Until a cell is overwritten it holds the last group's.
    sizes = np.zeros((GROUP + 2, TERMS + 3), np.int64)
    position = len(pitches)
    for group in range(terms.shape[2]):
        for speed in range(GROUP):
            here, slower, slowest = sizes[speed + 2], sizes[speed + 1], sizes[speed]
            for term in range(TERMS):
                near = 2 * (here[term + 1] + slower[term + 2]) + here[term] + here[term + 2]
                near += slower[term + 1] + slower[term + 3] + slowest[term + 2]
                context = _PITCH_CONTEXTS + _ZONE[speed, term] * _ACTIVITIES + _ACTIVITY[min(near, 255)]
                value = int(terms[speed, term, group])
                value = _code_value(state, data, starts, context, value, tallies, position, decoding)
                terms[speed, term, group], here[term + 2] = value, abs(value)
                position += 1


@kernel(_nrt=False, forceinline=True)
def _code_value(
    state: Integers,
    data: Integers,
    starts: Integers,
    context: int,
    value: int,
    tallies: Integers,
    position: int,
    decoding: bool,
) -> int:
    table, symbol = starts[context], 0
    if decoding:
        point = range_coder.peek(state, TABLE_BITS)
        while table[symbol + 1] <= point:
            symbol += 1
        range_coder.consume(state, data, table[symbol], table[symbol + 1] - table[symbol], TABLE_BITS)
    else:
        symbol = min(abs(value), PLAIN)
        while symbol >= PLAIN and abs(value) - PLAIN + 1 >> symbol - PLAIN > 1:
            symbol += 1
        range_coder.encode(state, data, table[symbol], table[symbol + 1] - table[symbol], TABLE_BITS)
    if len(tallies):
        tallies[position, 0], tallies[position, 1] = context, symbol
    if symbol == 0:
        return 0
    extra = max(symbol - PLAIN, 0)
    least = min(symbol, PLAIN) + (1 << extra) - 1
    if not decoding:
        range_coder.encode_raw(state, data, abs(value) - least << 1 | (value < 0), extra + 1)
        return value
    tail = range_coder.decode_raw(state, data, extra + 1)
    return (least + (tail >> 1)) * (1 - 2 * (tail & 1))
