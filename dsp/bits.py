"""Fixed-width fields in a segment's payload. Everything is little-endian, and each field starts on a byte."""

import numpy as np
from numpy.typing import ArrayLike

from dsp.arrays import Floats, Integers
from dsp.errors import require_intact
from dsp.kernel import kernel


def float_bytes(values: ArrayLike) -> bytes:
    return np.asarray(values, "<f4").tobytes()


class FieldReader:
    def __init__(self, payload: bytes) -> None:
        self._rest = np.frombuffer(bytearray(payload), np.uint8)

    def octets(self, count: int) -> Integers:
        require_intact(count <= len(self._rest), "a segment is too short")
        taken, self._rest = self._rest[:count], self._rest[count:]
        return taken

    def floats(self, count: int) -> Floats:
        values = self.octets(4 * count).view("<f4").astype(np.float32)
        require_intact(np.isfinite(values).all(), "a value in it is not finite")
        return values

    def codes(self, count: int, bits: int) -> Integers:
        return _unpack_bits(self.octets((count * bits + 7) // 8), count, bits)

    def rest(self) -> Integers:
        return self.octets(len(self._rest))

    def finish(self) -> None:
        require_intact(len(self._rest) == 0, "a segment is too long")


@kernel
def pack_bits(codes: Integers, bits: int) -> Integers:
    words = np.empty(len(codes) * bits // 32 + 1, np.uint32)
    held, filled, position = np.int64(0), 0, 0
    for code in codes:
        held |= np.int64(code) << filled
        filled += bits
        if filled >= 32:
            words[position] = held
            held, filled, position = held >> 32, filled - 32, position + 1
    words[position] = held
    return words.view(np.uint8)[: (len(codes) * bits + 7) // 8]


@kernel
def _unpack_bits(octets: Integers, count: int, bits: int) -> Integers:
    codes = np.empty(count, np.uint16)
    words = np.zeros(len(octets) // 4 + 1, np.uint32)
    padded = words.view(np.uint8)
    for n in range(len(octets)):
        padded[n] = octets[n]
    held, filled, position = np.int64(0), 0, 0
    for n in range(count):
        if filled < bits:
            held |= np.int64(words[position]) << filled
            filled, position = filled + 32, position + 1
        codes[n] = held & (1 << bits) - 1
        held, filled = held >> bits, filled - bits
    return codes
