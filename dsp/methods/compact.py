"""The `compact` method: the best speech per bit that we can make. Its stages are in `dsp.compact`."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dsp import predictor
from dsp.arrays import Floats, stretch
from dsp.compact import envelope, payload, rate, synthesis, tables
from dsp.compact.analysis import analyse
from dsp.compact.layout import RATES, SEGMENT_FRAMES, SUBFRAMES, Coded, frame_length
from dsp.method import BlockDetail, Method
from dsp.parallel import Runner
from dsp.settings import KBPS, Settings

WIDEBAND_KBPS = 5.0


def _tables(settings: Settings) -> tables.Tables:
    return tables.load(settings.rate, settings.kbps)


class Compact(Method[Coded]):
    settings = (KBPS,)
    rates = RATES
    looks_back = True
    previews_exactly = False

    def suited_rate(self, values: Mapping[str, float]) -> int:
        return RATES[values["kbps"] >= WIDEBAND_KBPS]

    def block_length(self, settings: Settings) -> int:
        return frame_length(settings.rate)

    def segment_length(self, settings: Settings) -> int:
        return SEGMENT_FRAMES * frame_length(settings.rate)

    def encode_segments(
        self, clip: Floats, spans: Sequence[range], settings: Settings, run: Runner
    ) -> Iterable[bytes]:
        return rate.encode(clip, spans, settings, _tables(settings), run)

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Coded:
        return rate.estimate(clip, span, _tables(settings))

    def synthesize(
        self, coded: Coded, before: Coded | None, after: Coded | None, settings: Settings
    ) -> Floats:
        from dsp.compact import decoder  # here, so that encoding starts sooner

        return decoder.decode(coded, before, _tables(settings))

    def pack(self, coded: Coded, settings: Settings) -> bytes:
        return payload.pack(coded, _tables(settings))

    def unpack(self, data: bytes, count: int, settings: Settings) -> Coded:
        return payload.unpack(data, count, _tables(settings))

    def excitation(self, coded: Coded, settings: Settings) -> Floats:
        return np.ldexp(synthesis.excitation(coded, _tables(settings))[: coded.count], coded.exponent)

    def field_bits(self, coded: Coded, settings: Settings) -> dict[str, Floats]:
        # The frame that overlaps the next segment is charged to the last block.
        blocks = np.arange(-(-coded.count // frame_length(settings.rate)))
        return {
            name: np.add.reduceat(bits, blocks)
            for name, bits in payload.field_bits(coded, _tables(settings)).items()
        }

    def inspect(self, clip: Floats, span: range, coded: Coded, settings: Settings, block: int) -> BlockDetail:
        chosen, frame = _tables(settings), frame_length(settings.rate)
        inside, around = span[block * frame : (block + 1) * frame], slice(block, block + 1)
        filters = synthesis.filters(coded.envelope, chosen)[block * SUBFRAMES : (block + 1) * SUBFRAMES]
        order = filters.shape[1]
        signal = stretch(clip, inside.start - order, inside.stop)
        fitted = analyse(clip, inside, settings.rate).frequencies
        sent = envelope.dequantize(coded.envelope, chosen.predictor, chosen.books)[around]
        return BlockDetail(
            samples=signal[order:],
            target=predictor.residual(signal, filters, frame // SUBFRAMES),
            quantized=self.excitation(coded, settings)[block * frame : (block + 1) * frame],
            fitted=envelope.filters(fitted)[0],
            used=envelope.filters(sent)[0],
        )


METHOD = Compact()
