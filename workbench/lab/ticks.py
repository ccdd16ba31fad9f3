"""Where a chart's axes are marked, and with what."""

import math
from collections.abc import Sequence

Ticks = Sequence[tuple[float, str]]


def round_ticks(low: float, high: float, most: float, scale: float = 1, unit: str = "") -> Ticks:
    """About `most` round values, written in multiples of `scale`. The last one carries the `unit`."""
    decade = 10 ** math.floor(math.log10((high - low) / most))
    step = next(factor * decade for factor in (1, 2, 5, 10) if (high - low) / (factor * decade) <= most)
    values = _multiples(low, high, step)
    return [(value, f"{value / scale:.4g}" + unit * (value == values[-1])) for value in values]


def decade_ticks(low: float, high: float) -> Ticks:
    """For an axis in powers of ten."""
    return [(power, f"1e{power}") for power in _multiples(low, high, math.ceil((high - low) / 5))]


def octave_ticks(low: float, high: float, most: float) -> Ticks:
    """For an axis in powers of two."""
    powers = _multiples(max(low, 0), high, math.ceil((high - low) / most))
    return [(power, f"{2**power}") for power in powers]


def _multiples(low: float, high: float, step: float) -> list[float]:
    slack = 1e-6  # an end that is a multiple stays in, however it was rounded
    first, last = math.ceil(low / step - slack), math.floor(high / step + slack)
    return [count * step for count in range(first, last + 1)]
