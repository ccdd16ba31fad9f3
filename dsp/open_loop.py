"""What `residual` and `lpc` share: predict from the original samples, and block-quantize what is missed."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dsp import predictor, stability
from dsp.arrays import Flags, Floats, Integers, stretch
from dsp.bits import FieldReader, float_bytes
from dsp.method import BlockDetail, Method, ceiling_for
from dsp.quantizer import Quantized
from dsp.settings import ALPHA, BITS, BLOCK, ORDER, Settings

# A segment's filter is first run over this much of the one before: the slowest pole fades by 70 dB.
WARM_UP_SAMPLES = 4096


class SentCoefficients(Protocol):
    def rebuild(self) -> Floats: ...
    def to_bytes(self) -> bytes: ...
    def field_bits(self, name: str) -> dict[str, Floats]: ...


@dataclass(frozen=True)
class Predicted:
    ceiling: np.float32
    coefficients: SentCoefficients
    shrink: Integers
    residual: Quantized

    def unrepaired(self) -> Floats:
        return self.coefficients.rebuild().reshape(len(self.shrink), -1)

    def filters(self) -> Floats:
        return stability.shrink(self.unrepaired(), self.shrink)


class OpenLoop(Method[Predicted]):
    settings = (BITS, ALPHA, ORDER, BLOCK)
    looks_back = True
    segments_per_thread = 16

    @abstractmethod
    def send_coefficients(self, fitted: Floats, settings: Settings) -> SentCoefficients: ...

    @abstractmethod
    def read_coefficients(self, reader: FieldReader, blocks: int, settings: Settings) -> SentCoefficients: ...

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Predicted:
        return self.quantizer(clip, span, settings)(settings)

    def quantizer(self, clip: Floats, span: range, settings: Settings) -> Callable[[Settings], Predicted]:
        signal = stretch(clip, span.start - settings.order, span.stop)
        fitted = predictor.fit(signal, settings.order, settings.block)
        ceiling = ceiling_for(signal)

        def quantize(chosen: Settings) -> Predicted:
            sent = self.send_coefficients(fitted, chosen)
            received = sent.rebuild().reshape(-1, chosen.order)
            # Repair comes before the residual, so that the residual makes up for it.
            amounts = stability.shrink_amounts(received)
            missed = predictor.residual(signal, stability.shrink(received, amounts), chosen.block)
            return Predicted(
                ceiling, sent, amounts, Quantized.of(missed, chosen.block, chosen.bits, chosen.alpha)
            )

        return quantize

    def synthesize(
        self, coded: Predicted, before: Predicted | None, after: Predicted | None, settings: Settings
    ) -> Floats:
        past: Floats = np.zeros(settings.order)
        if before is not None:
            first_block = len(before.shrink) - -(-WARM_UP_SAMPLES // settings.block)
            past = _filtered(before, first_block, past, settings)[-settings.order :]
        return _filtered(coded, 0, past, settings).astype(np.float32)

    def pack(self, coded: Predicted, settings: Settings) -> bytes:
        head = float_bytes(coded.ceiling)
        return head + coded.coefficients.to_bytes() + coded.shrink.tobytes() + coded.residual.to_bytes()

    def unpack(self, payload: bytes, count: int, settings: Settings) -> Predicted:
        reader, blocks = FieldReader(payload), -(-count // settings.block)
        coded = Predicted(
            abs(reader.floats(1)[0]),
            self.read_coefficients(reader, blocks, settings),
            reader.octets(blocks),
            Quantized.read(reader, count, settings.block, settings.bits),
        )
        reader.finish()
        return coded

    def excitation(self, coded: Predicted, settings: Settings) -> Floats:
        return coded.residual.rebuild()

    def field_bits(self, coded: Predicted, settings: Settings) -> dict[str, Floats]:
        return {
            **coded.residual.field_bits("residual"),
            **coded.coefficients.field_bits("coefficient"),
            "repair": np.full(len(coded.shrink), 8.0),
        }

    def repaired(self, coded: Predicted) -> Flags:
        return coded.shrink > 0

    def inspect(
        self, clip: Floats, span: range, coded: Predicted, settings: Settings, block: int
    ) -> BlockDetail:
        where = span[block * settings.block : (block + 1) * settings.block]
        signal = stretch(clip, where.start - settings.order, where.stop)
        used = coded.filters()[block : block + 1]
        return BlockDetail(
            signal[settings.order :],
            **coded.residual.describe(
                block, predictor.residual(signal, used, settings.block), settings.alpha
            ),
            fitted=predictor.fit(signal, settings.order, settings.block)[0],
            unrepaired=coded.unrepaired()[block] if coded.shrink[block] else np.empty(0),
            used=used[0],
        )


def _filtered(coded: Predicted, first_block: int, past: Floats, settings: Settings) -> Floats:
    signal = np.empty(settings.order + len(coded.residual.codes) - first_block * settings.block)
    signal[: settings.order] = past
    coded.residual.rebuild(first_block, out=signal[settings.order :])
    predictor.reconstruct(signal, coded.filters()[first_block:], settings.block, float(coded.ceiling))
    return signal[settings.order :]
