"""The entropy model: which trained distribution codes each value. It uses integers alone.

Every distribution is a row of cumulative frequencies, and all rows lie in one flat table. One walk through
a segment serves both to write and to read it, so the two cannot disagree.
"""

import numpy as np

from dsp import range_coder
from dsp.arrays import Integers
from dsp.compact.layout import (
    FINENESSES,
    HELD,
    LAGS,
    LEVELS,
    MAX_PULSE,
    PITCH_GAINS,
    SLOTS,
    STAGE_SIZE,
    STAGES,
)
from dsp.compact.pitch import NEAR
from dsp.kernel import kernel

PRECISION = 15
RECENT_CLASSES = 8
RECENT_DECAY = 13  # sixteenths
RANKS = 32  # the last means "this or more", and the rest follows in plain bits
LEVEL_CONTEXTS = 4
_LEVEL_REACH = 3  # the largest change of level that the fineness's context tells apart

# Contexts, then symbols.
SHAPES = {
    "depth": (HELD + 1, HELD + 1),
    "entry": (STAGES, STAGE_SIZE),
    "gain": (PITCH_GAINS, PITCH_GAINS),
    "lag change": (3, 2 * NEAR + 2),
    "lag jump": (LAGS,),
    "level": (LEVEL_CONTEXTS, LEVELS, LEVELS),
    "fineness": (2 * _LEVEL_REACH + 1, FINENESSES, FINENESSES),
    "rank": (FINENESSES, 2, 2 * RECENT_CLASSES, RANKS),
}
STARTS = np.cumsum([0, *(np.prod(shape) for shape in SHAPES.values())])
_DEPTH, _ENTRY, _GAIN, _LAG_CHANGE, _LAG_JUMP, _LEVEL, _FINENESS, _RANK, CELLS = map(int, STARTS)

# By state and parity: Ungerboeck's 16-state trellis, whose parity checks are 23 and 4 in octal.
NEXT_STATE = np.array(
    [[state >> 1 ^ (state & 1) * 9 ^ parity * 2 for parity in (0, 1)] for state in range(16)]
)


def level_contexts(gains: Integers) -> Integers:
    """Whether each slot is voiced, and whether the one before is."""
    return 2 * (gains > 0) + np.append(0, gains[:-1] > 0)


def fineness_contexts(levels: Integers) -> Integers:
    """How the level has just changed."""
    return np.clip(np.diff(levels, prepend=levels[0]), -_LEVEL_REACH, _LEVEL_REACH) + _LEVEL_REACH


@kernel(_nrt=False, inline="always")
def _code(state: Integers, data: Integers, table: Integers, row: int, symbol: int, reading: bool) -> int:
    """`table` holds where each symbol's share ends; every row ends at 2**PRECISION."""
    if reading:
        point, symbol = range_coder.peek(state, PRECISION), 0
        while table[row + symbol] <= point:
            symbol += 1
    start = int(table[row + symbol - 1]) if symbol else 0
    if reading:
        range_coder.consume(state, data, start, table[row + symbol] - start, PRECISION)
    else:
        range_coder.encode(state, data, start, table[row + symbol] - start, PRECISION)
    return symbol


@kernel(_nrt=False)
def _code_noted(
    state: Integers,
    data: Integers,
    table: Integers,
    row: int,
    symbol: int,
    reading: bool,
    cells: Integers,
    at: int,
) -> int:
    symbol = _code(state, data, table, row, symbol, reading)
    cells[at] = row + symbol
    return symbol


@kernel
def code_side(
    state: Integers, data: Integers, table: Integers, envelope: Integers, gains: Integers, lags: Integers,
    levels: Integers, fineness: Integers, reading: bool,
) -> tuple[Integers, Integers]:  # fmt: skip
    """Write, or read in place, all but the pulses. Returns the cells used (or -1) by frame and by slot."""
    by_frame, by_slot = np.full(envelope.shape, -1), np.full((len(gains), 5), -1)
    depth = gain = level = fine = change = 0
    lag = -1
    for frame in range(len(envelope)):
        codes, cells = envelope[frame], by_frame[frame]
        depth = codes[0] = _code_noted(
            state, data, table, _DEPTH + depth * (HELD + 1), codes[0], reading, cells, 0
        )
        for stage in range(1, depth % HELD + 1):
            row = _ENTRY + (stage - 1) * STAGE_SIZE
            codes[stage] = _code_noted(state, data, table, row, codes[stage], reading, cells, stage)
        for slot in range(frame * SLOTS, (frame + 1) * SLOTS):
            cells, was_voiced = by_slot[slot], gain > 0
            gain = gains[slot] = _code_noted(
                state, data, table, _GAIN + gain * PITCH_GAINS, gains[slot], reading, cells, 0
            )
            if gain:
                jump = symbol = 2 * NEAR + 1
                if was_voiced:
                    symbol = lags[slot] - lag + NEAR if abs(lags[slot] - lag) <= NEAR else jump
                    row = _LAG_CHANGE + ((change >= 0) + (change > 0)) * (jump + 1)
                    symbol = _code_noted(state, data, table, row, symbol, reading, cells, 1)
                if symbol == jump:
                    lag, change = _code_noted(state, data, table, _LAG_JUMP, lags[slot], reading, cells, 2), 0
                else:
                    lag, change = min(max(lag + symbol - NEAR, 0), LAGS - 1), symbol - NEAR
                lags[slot] = lag
            row = _LEVEL + ((2 * (gain > 0) + was_voiced) * LEVELS + level) * LEVELS
            level = levels[slot] = _code_noted(state, data, table, row, levels[slot], reading, cells, 3)
            rise = min(max(level - levels[max(slot - 1, 0)], -_LEVEL_REACH), _LEVEL_REACH)
            row = _FINENESS + ((rise + _LEVEL_REACH) * FINENESSES + fine) * FINENESSES
            fine = fineness[slot] = _code_noted(state, data, table, row, fineness[slot], reading, cells, 4)
    return by_frame, by_slot


@kernel(_nrt=False)
def code_pulses(
    state: Integers, data: Integers, table: Integers, recent_scales: Integers, gains: Integers,
    fineness: Integers, pulses: Integers, reading: bool, cells: Integers,
) -> None:  # fmt: skip
    """Write the pulses, or read them in place. `cells`, unless empty, gets the cell that each one used."""
    size, trellis, recent = len(pulses) // len(gains), 0, 0
    for slot in range(len(gains)):
        if fineness[slot] == 0:
            recent = 0
            continue
        rows = _RANK + (2 * fineness[slot] + (gains[slot] > 0)) * 2 * RECENT_CLASSES * RANKS
        scale = recent_scales[fineness[slot]]
        for n in range(slot * size, (slot + 1) * size):
            odd = trellis & 1
            row = rows + (min(recent * scale >> 16, RECENT_CLASSES - 1) + odd * RECENT_CLASSES) * RANKS
            wanted = abs(int(pulses[n])) + 1 >> 1
            rank = _code(state, data, table, row, min(wanted, RANKS - 1), reading)
            if len(cells):
                cells[n] = row + rank
            magnitude = 0
            if rank:
                extra = 10 if rank == RANKS - 1 else 0
                tail = wanted - rank << 1 | (pulses[n] < 0)
                if reading:
                    tail = range_coder.decode_raw(state, data, extra + 1)
                else:
                    range_coder.encode_raw(state, data, tail, extra + 1)
                rank += tail >> 1
                magnitude = min(2 * rank - odd, MAX_PULSE)
                if reading:
                    pulses[n] = magnitude * (1 - 2 * (tail & 1))
            trellis = NEXT_STATE[np.uint64(trellis), rank & 1]
            recent = (recent * RECENT_DECAY >> 4) + (magnitude << 8)
