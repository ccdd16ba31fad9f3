"""The waveform through the block quantizer, with no prediction."""

from dataclasses import dataclass

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.bits import FieldReader, float_bytes
from dsp.errors import require_intact
from dsp.method import BlockDetail, Method, ceiling_for
from dsp.quantizer import Quantized
from dsp.settings import ALPHA, BITS, BLOCK, Settings


@dataclass(frozen=True)
class Waveform:
    ceiling: np.float32
    samples: Quantized


class Direct(Method[Waveform]):
    settings = (BITS, ALPHA, BLOCK)
    segments_per_thread = 64

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Waveform:
        samples = Quantized.of(
            stretch(clip, span.start, span.stop), settings.block, settings.bits, settings.alpha
        )
        return Waveform(ceiling_for(samples.ranges), samples)

    def synthesize(
        self, coded: Waveform, before: Waveform | None, after: Waveform | None, settings: Settings
    ) -> Floats:
        return coded.samples.rebuild().astype(np.float32)

    def pack(self, coded: Waveform, settings: Settings) -> bytes:
        return float_bytes(coded.ceiling) + coded.samples.to_bytes()

    def unpack(self, payload: bytes, count: int, settings: Settings) -> Waveform:
        reader = FieldReader(payload)
        coded = Waveform(reader.floats(1)[0], Quantized.read(reader, count, settings.block, settings.bits))
        reader.finish()
        require_intact(
            np.abs(coded.samples.ranges).max() <= coded.ceiling, "a block is louder than its segment"
        )
        return coded

    def excitation(self, coded: Waveform, settings: Settings) -> Floats:
        return coded.samples.rebuild()

    def field_bits(self, coded: Waveform, settings: Settings) -> dict[str, Floats]:
        return coded.samples.field_bits("waveform")

    def inspect(
        self, clip: Floats, span: range, coded: Waveform, settings: Settings, block: int
    ) -> BlockDetail:
        where = span[block * settings.block : (block + 1) * settings.block]
        samples = stretch(clip, where.start, where.stop)
        return BlockDetail(samples, **coded.samples.describe(block, samples, settings.alpha))


METHOD = Direct()
