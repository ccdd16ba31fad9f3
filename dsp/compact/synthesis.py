"""From coded values to the excitation, and through the all-pole filter to speech."""

import numpy as np

from dsp import predictor
from dsp.arrays import Floats, Integers
from dsp.compact import envelope, pitch
from dsp.compact.layout import CEILING, HISTORY, PER_SLOT, Coded
from dsp.compact.pitch import PHASES
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from dsp.lanes import LANES


def innovation_levels(levels: Integers, gains: Integers, tables: Tables) -> Floats:
    """For each slot, the RMS of what the pitch predictor is expected to miss."""
    return tables.levels[levels] * tables.unpredicted[gains]


def steps(levels: Integers, gains: Integers, fineness: Integers, tables: Tables) -> Floats:
    return innovation_levels(levels, gains, tables) * tables.steps[fineness]


def pitch_filters(lags: Integers, gains: Integers, tables: Tables) -> tuple[Integers, Floats]:
    """For each block, the period and the taps that predict from it."""
    periods = pitch.periods(lags, gains, tables.rate)
    return periods, tables.taps[np.repeat(gains, PER_SLOT), periods % PHASES]


def filters(codes: Integers, tables: Tables, first_frame: int = 0) -> Floats:
    return envelope.filters(envelope.dequantize(codes, tables.predictor, tables.books)[first_frame:])


def excitation(coded: Coded, tables: Tables) -> Floats:
    step_sizes = steps(coded.levels, coded.gains, coded.fineness, tables)
    return _excite(coded.pulses, step_sizes, *pitch_filters(coded.lags, coded.gains, tables))


def speech(drive: Floats, coefficients: Floats) -> Floats:
    order = coefficients.shape[1]
    signal = np.concatenate([np.zeros(order), drive])
    predictor.reconstruct(signal, coefficients, len(drive) // len(coefficients), CEILING)
    return signal[order:]


@kernel
def _excite(pulses: Integers, step_sizes: Floats, periods: Integers, taps: Floats) -> Floats:
    signal, size = np.zeros(HISTORY + len(pulses) + LANES, np.float32), len(pulses) // len(periods)
    for block in range(len(periods)):
        start = HISTORY + block * size
        pitch.delay(signal, start, periods[block], taps[block], signal, start, size)
        step = step_sizes[block // PER_SLOT]
        part, added = signal[start:], pulses[block * size :]
        for n in range(size):
            part[n] += step * np.float32(added[n])
    return signal[HISTORY:-LANES]
