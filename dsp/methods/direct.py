"""The waveform through the block quantizer, with no prediction."""

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.bits import FieldReader
from dsp.method import BlockDetail, Method
from dsp.quantizer import Quantized
from dsp.settings import ALPHA, BITS, BLOCK, Settings


class Direct(Method[Quantized]):
    settings = (BITS, ALPHA, BLOCK)

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Quantized:
        return Quantized.of(
            stretch(clip, span.start, span.stop), settings.block, settings.bits, settings.alpha
        )

    def synthesize(
        self, coded: Quantized, before: Quantized | None, after: Quantized | None, settings: Settings
    ) -> Floats:
        return coded.rebuild().astype(np.float32)

    def pack(self, coded: Quantized, settings: Settings) -> bytes:
        return coded.to_bytes()

    def unpack(self, payload: bytes, count: int, settings: Settings) -> Quantized:
        reader = FieldReader(payload)
        coded = Quantized.read(reader, count, settings.block, settings.bits)
        reader.finish()
        return coded

    def excitation(self, coded: Quantized, settings: Settings) -> Floats:
        return coded.rebuild()

    def field_bits(self, coded: Quantized, settings: Settings) -> dict[str, Floats]:
        return coded.field_bits("waveform")

    def inspect(
        self, clip: Floats, span: range, coded: Quantized, settings: Settings, block: int
    ) -> BlockDetail:
        where = span[block * settings.block : (block + 1) * settings.block]
        samples = stretch(clip, where.start, where.stop)
        return BlockDetail(samples, **coded.describe(block, samples, settings.alpha))


METHOD = Direct()
