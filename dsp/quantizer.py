"""The block quantizer: clip to mean ± alpha deviations, and cut what is left into 2^r equal steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.bits import FieldReader, float_bytes, pack_bits
from dsp.kernel import kernel

RANGE_BITS = 64


@dataclass(frozen=True)
class Quantized:
    codes: Integers
    """uint16, one for each value."""
    ranges: Floats
    """float32, the lowest and highest clipped value of each block."""
    block: int
    bits: int

    @classmethod
    def of(cls, values: Floats, block: int, bits: int, alpha: float) -> "Quantized":
        return cls(*_quantize(values, block, bits, alpha), block, bits)

    @classmethod
    def read(cls, reader: FieldReader, count: int, block: int, bits: int) -> "Quantized":
        ranges = reader.floats(2 * -(-count // block)).reshape(-1, 2)
        return cls(reader.codes(count, bits), ranges, block, bits)

    def to_bytes(self) -> bytes:
        return float_bytes(self.ranges) + pack_bits(self.codes, self.bits).tobytes()

    def rebuild(self, first_block: int = 0, out: Floats | None = None) -> Floats:
        """Each value at the centre of its step."""
        codes = self.codes[first_block * self.block :]
        out = np.empty(len(codes)) if out is None else out
        _rebuild(codes, self.ranges[first_block:], self.block, self.bits, out)
        return out

    def field_bits(self, name: str) -> dict[str, Floats]:
        counts = np.minimum(self.block, len(self.codes) - self.block * np.arange(len(self.ranges)))
        return {name: counts * float(self.bits), f"{name} ranges": np.full(len(counts), float(RANGE_BITS))}

    def describe(self, index: int, target: Floats, alpha: float) -> dict[str, Any]:
        """The quantizer's part of a BlockDetail, for the block whose values were `target`."""
        mean, reach = float(target.mean()), alpha * float(target.std())
        levels = np.empty(2**self.bits)
        _rebuild(np.arange(len(levels), dtype=np.uint16), self.ranges[index:], len(levels), self.bits, levels)
        quantized = levels[self.codes[index * self.block : (index + 1) * self.block]]
        limits = (mean - reach, mean + reach)
        return {"target": target, "quantized": quantized, "mean": mean, "limits": limits, "levels": levels}


@kernel(fastmath=True)
def _quantize(values: Floats, block: int, bits: int, alpha: float) -> tuple[Integers, Floats]:
    codes = np.empty(len(values), np.uint16)
    ranges = np.empty(((len(values) + block - 1) // block, 2), np.float32)
    steps = 1 << bits
    for index in range(len(ranges)):
        part, part_codes = values[index * block : (index + 1) * block], codes[index * block :]
        total, lowest, highest = 0.0, part[0], part[0]
        for n in range(len(part)):
            total += part[n]
            lowest = part[n] if part[n] < lowest else lowest
            highest = part[n] if part[n] > highest else highest
        mean, spread = total / len(part), 0.0
        for n in range(len(part)):
            spread += (part[n] - mean) ** 2
        reach = alpha * np.sqrt(spread / len(part))
        ranges[index, 0], ranges[index, 1] = max(lowest, mean - reach), min(highest, mean + reach)
        low, high = np.float64(ranges[index, 0]), np.float64(ranges[index, 1])
        scale = steps / (high - low) if high > low else 0.0
        for n in range(len(part)):
            part_codes[n] = np.int32(min(max((part[n] - low) * scale, 0.0), steps - 1.0))
    return codes, ranges


@kernel(_nrt=False)
def _rebuild(codes: Integers, ranges: Floats, block: int, bits: int, values: Floats) -> None:
    for index in range((len(codes) + block - 1) // block):
        part, part_codes = values[index * block : (index + 1) * block], codes[index * block :]
        low = np.float64(ranges[index, 0])
        step = (ranges[index, 1] - low) / (1 << bits)
        for n in range(len(part)):
            part[n] = low + (part_codes[n] + 0.5) * step
