"""Coefficients as 32-bit floats; the residual through the block quantizer."""

from dataclasses import dataclass

import numpy as np

from dsp.arrays import Floats
from dsp.bits import FieldReader, float_bytes
from dsp.open_loop import OpenLoop
from dsp.settings import Settings


@dataclass(frozen=True)
class FloatCoefficients:
    values: Floats

    def rebuild(self) -> Floats:
        return self.values.astype(np.float64).ravel()

    def to_bytes(self) -> bytes:
        return float_bytes(self.values)

    def field_bits(self, name: str) -> dict[str, Floats]:
        blocks, order = self.values.shape
        return {name: np.full(blocks, 32.0 * order)}


class Residual(OpenLoop):
    def send_coefficients(self, fitted: Floats, settings: Settings) -> FloatCoefficients:
        return FloatCoefficients(fitted.astype(np.float32))

    def read_coefficients(self, reader: FieldReader, blocks: int, settings: Settings) -> FloatCoefficients:
        return FloatCoefficients(reader.floats(blocks * settings.order).reshape(blocks, -1))


METHOD = Residual()
