"""A segment's coded values to bytes and back, and what each field costs."""

import numpy as np

from dsp import range_coder
from dsp.arrays import Floats, Integers
from dsp.compact import entropy
from dsp.compact.layout import EXPONENT_BITS, LOWEST_EXPONENT, SLOTS, STAGES, Coded, frame_count, frame_length
from dsp.compact.tables import Tables
from dsp.errors import require_intact

_UNWANTED = np.empty(0, np.int64)


def pack(coded: Coded, tables: Tables) -> bytes:
    return _write(coded, tables, _UNWANTED)[0]


def unpack(payload: bytes, count: int, tables: Tables) -> Coded:
    data, frames = range_coder.as_data(payload), frame_count(count, tables.rate)
    state = range_coder.start_decoder(data)
    exponent = range_coder.decode_raw(state, data, EXPONENT_BITS) + LOWEST_EXPONENT + 1
    envelope = np.zeros((frames, STAGES + 1), np.int64)
    pulses = np.zeros(frames * frame_length(tables.rate), np.int16)
    levels, gains, lags, fineness = np.zeros((4, frames * SLOTS), np.int64)
    coded = Coded(count, exponent, envelope, levels, gains, lags, fineness, pulses)
    _walk(state, data, coded, tables, True, _UNWANTED)
    # Any bytes decode to something, usually loud. Only the encoder's end here, and with the same exponent.
    repeated = range_coder.decode_raw(state, data, EXPONENT_BITS) + LOWEST_EXPONENT + 1
    require_intact(repeated == exponent and range_coder.at_end(state, len(data)), "a segment does not add up")
    return coded


def cells_used(coded: Coded, tables: Tables) -> dict[str, Integers]:
    """For each field, the cells of the model that it used (or -1), with a row for each frame."""
    by_pulse = np.full(len(coded.pulses), -1)
    by_frame, by_slot = _write(coded, tables, by_pulse)[1]
    cells = {"envelope": by_frame, "pitch": by_slot[:, :3], "level": by_slot[:, 3:], "residual": by_pulse}
    return {name: used.reshape(len(by_frame), -1) for name, used in cells.items()}


def field_bits(coded: Coded, tables: Tables) -> dict[str, Floats]:
    """For each field, the bits that each frame spends on it."""
    bits = {
        name: np.where(used < 0, 0, tables.bits[used]).sum(1)
        for name, used in cells_used(coded, tables).items()
    }
    bits["level"][0] += 2 * EXPONENT_BITS
    return bits


def _write(coded: Coded, tables: Tables, by_pulse: Integers) -> tuple[bytes, tuple[Integers, Integers]]:
    data, state = np.empty(4 * len(coded.pulses) + 64, np.uint8), range_coder.start_encoder()
    range_coder.encode_raw(state, data, coded.exponent - LOWEST_EXPONENT - 1, EXPONENT_BITS)
    cells = _walk(state, data, coded, tables, False, by_pulse)
    range_coder.encode_raw(state, data, coded.exponent - LOWEST_EXPONENT - 1, EXPONENT_BITS)
    return data[: range_coder.finish_in_full(state, data)].tobytes(), cells


def _walk(
    state: Integers, data: Integers, coded: Coded, tables: Tables, reading: bool, by_pulse: Integers
) -> tuple[Integers, Integers]:
    model, gains, fineness = tables.cumulative, coded.gains, coded.fineness
    cells = entropy.code_side(
        state, data, model, coded.envelope, gains, coded.lags, coded.levels, fineness, reading
    )
    entropy.code_pulses(
        state, data, model, tables.recent_scales, gains, fineness, coded.pulses, reading, by_pulse
    )
    return cells
