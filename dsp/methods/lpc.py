"""The coefficients through the block quantizer too; the residual is computed with the quantized ones."""

from dsp.arrays import Floats
from dsp.bits import FieldReader
from dsp.open_loop import OpenLoop
from dsp.quantizer import Quantized
from dsp.settings import Settings


class Lpc(OpenLoop):
    def send_coefficients(self, fitted: Floats, settings: Settings) -> Quantized:
        return Quantized.of(fitted.ravel(), settings.order, settings.bits, settings.alpha)

    def read_coefficients(self, reader: FieldReader, blocks: int, settings: Settings) -> Quantized:
        return Quantized.read(reader, blocks * settings.order, settings.order, settings.bits)


METHOD = Lpc()
