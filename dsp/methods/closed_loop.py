"""Each sample is predicted from decoded samples, so the error never exceeds half a step.

The quantizer does not clip, since a closed loop around a clipping quantizer overloads; a range coder makes
the rare large values cheap. Filters are sent as reflection coefficients, which are always stable.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dsp import predictor, range_coder, stability
from dsp.arrays import Flags, Floats, Integers, stretch
from dsp.bits import FieldReader, float_bytes
from dsp.errors import require_intact
from dsp.kernel import kernel
from dsp.method import BlockDetail, Method, ceiling_for
from dsp.settings import ALPHA, BITS, BLOCK, ORDER, Settings

_REFLECTION_LEVELS = 32  # on each side of zero
_STEPS_PER_OCTAVE = 8
_LARGEST_STEP, _SMALLEST_STEP = 3 * _STEPS_PER_OCTAVE, -24 * _STEPS_PER_OCTAVE  # relative to the peak
_MAGNITUDE_CONTEXTS = 40
_FIELDS = ("repair", "coefficient", "step", "residual")


@dataclass(frozen=True)
class Looped:
    ceiling: np.float32
    peak: np.float32
    """The unit of the steps."""
    sides: Integers
    """A row for each block: 1 if it was repaired, its reflection indices, and its step's index."""
    codes: Integers

    def filters(self) -> Floats:
        return _filters(self.sides)

    def steps(self) -> Floats:
        # Rounding to 32 bits hides how the last bit of exp2 differs between machines.
        return np.exp2(self.sides[:, -1] / _STEPS_PER_OCTAVE).astype(np.float32) * np.float64(self.peak)


class ClosedLoop(Method[Looped]):
    settings = (BITS, ALPHA, ORDER, BLOCK)

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Looped:
        return self.quantizer(clip, span, settings)(settings)

    def quantizer(self, clip: Floats, span: range, settings: Settings) -> Callable[[Settings], Looped]:
        order, block = settings.order, settings.block
        signal = stretch(clip, span.start - order, span.stop)
        fitted = predictor.fit(signal, order, block)
        amounts = stability.shrink_amounts(fitted)
        peak, sides = np.float32(np.abs(signal).max()), _sides(stability.shrink(fitted, amounts), amounts)
        filters = _filters(sides)
        missed, starts = predictor.residual(signal, filters, block), np.arange(0, len(span), block)
        # The deviation is taken about zero, since no mean is sent.
        deviation = np.sqrt(np.add.reduceat(missed**2, starts) / np.diff(starts, append=len(span)))

        def quantize(chosen: Settings) -> Looped:
            coded = Looped(ceiling_for(np.array([peak])), peak, sides.copy(), np.zeros(len(span), np.int32))
            if peak > 0:
                octaves = np.log2(2 * chosen.alpha * deviation / 2**chosen.bits / peak + 1e-30)
                coded.sides[:, -1] = np.rint(_STEPS_PER_OCTAVE * octaves).clip(_SMALLEST_STEP, _LARGEST_STEP)
                _close_loop(signal[order:], filters, coded.steps(), block, coded.codes)
            return coded

        return quantize

    def synthesize(
        self, coded: Looped, before: Looped | None, after: Looped | None, settings: Settings
    ) -> Floats:
        return self._decoded(coded, settings)[settings.order :].astype(np.float32)

    def _decoded(self, coded: Looped, settings: Settings) -> Floats:
        signal = np.concatenate([np.zeros(settings.order), self.excitation(coded, settings)])
        predictor.reconstruct(signal, coded.filters(), settings.block, float(coded.ceiling))
        return signal

    def pack(self, coded: Looped, settings: Settings) -> bytes:
        return float_bytes([coded.ceiling, coded.peak]) + _encode(coded, settings)[0]

    def unpack(self, payload: bytes, count: int, settings: Settings) -> Looped:
        reader, blocks = FieldReader(payload), -(-count // settings.block)
        (ceiling, peak), data = reader.floats(2), reader.rest()
        coded = Looped(
            ceiling, peak, np.zeros((blocks, settings.order + 2), np.int32), np.zeros(count, np.int32)
        )
        _code(range_coder.start_decoder(data), data, coded.sides, coded.codes, settings.block, True)
        require_intact(0 <= peak <= ceiling, "a segment's level is out of range")
        require_intact((np.abs(coded.sides[:, 1:-1]) < _REFLECTION_LEVELS).all(), "a filter is out of range")
        require_intact(coded.sides[:, -1].max() <= _LARGEST_STEP, "a step is out of range")
        return coded

    def excitation(self, coded: Looped, settings: Settings) -> Floats:
        return coded.codes * np.repeat(coded.steps(), settings.block)[: len(coded.codes)]

    def field_bits(self, coded: Looped, settings: Settings) -> dict[str, Floats]:
        return dict(reversed(list(zip(_FIELDS, _encode(coded, settings)[1].T, strict=True))))

    def repaired(self, coded: Looped) -> Flags:
        return coded.sides[:, 0] != 0

    def inspect(
        self, clip: Floats, span: range, coded: Looped, settings: Settings, block: int
    ) -> BlockDetail:
        order, part = settings.order, slice(block * settings.block, (block + 1) * settings.block)
        signal = stretch(clip, span[part].start - order, span[part].stop)
        codes, step = coded.codes[part], coded.steps()[block]
        prediction = self._decoded(coded, settings)[order:][part] - codes * step
        fitted = predictor.fit(signal, order, settings.block)[0]
        lowest, highest = np.clip([codes.min(), codes.max()], -(2**15), 2**15)
        return BlockDetail(
            signal[order:],
            target=signal[order:] - prediction,
            quantized=codes * step,
            levels=np.arange(lowest, highest + 1) * step,
            fitted=fitted,
            unrepaired=fitted if coded.sides[block, 0] else np.empty(0),
            used=coded.filters()[block],
        )


@kernel
def _sides(stable: Floats, amounts: Integers) -> Integers:
    sides = np.zeros((len(stable), stable.shape[1] + 2), np.int32)
    for index in range(len(stable)):
        sides[index, 0] = amounts[index] > 0
        stability.to_reflection(stable[index])
        for lag, k in enumerate(stable[index]):
            # Levels crowd towards ±1, where the spectrum is most sensitive.
            level = min(round(_REFLECTION_LEVELS * (1 - np.sqrt(max(1 - abs(k), 0)))), _REFLECTION_LEVELS - 1)
            sides[index, lag + 1] = level if k > 0 else -level
    return sides


@kernel
def _filters(sides: Integers) -> Floats:
    filters = np.empty((len(sides), sides.shape[1] - 2))
    for index in range(len(sides)):
        for lag in range(filters.shape[1]):
            level = sides[index, lag + 1] / _REFLECTION_LEVELS
            filters[index, lag] = level * (2 - abs(level))
        stability.from_reflection(filters[index])
    return filters


@kernel
def _close_loop(samples: Floats, filters: Floats, steps: Floats, block: int, codes: Integers) -> None:
    order = filters.shape[1]
    decoded = np.zeros(order + len(samples))
    for index in range(len(filters)):
        weights, step, scale = filters[index, ::-1], steps[index], 1 / steps[index]
        for n in range(index * block, min((index + 1) * block, len(samples))):
            prediction, past = 0.0, decoded[n:]
            for lag in range(order):
                prediction += weights[lag] * past[lag]
            code = np.rint((samples[n] - prediction) * scale)
            if abs(code) > range_coder.MAX_INTEGER:
                code = np.copysign(range_coder.MAX_INTEGER, code)
            codes[n] = code
            decoded[n + order] = code * step + prediction


def _encode(coded: Looped, settings: Settings) -> tuple[bytes, Floats]:
    data, state = np.empty(16 * (coded.codes.size + coded.sides.size), np.uint8), range_coder.start_encoder()
    bits = _code(state, data, coded.sides, coded.codes, settings.block, False)
    return data[: range_coder.finish_encoder(state, data)].tobytes(), bits


@kernel
def _code(
    state: Integers, data: Integers, sides: Integers, codes: Integers, block: int, decoding: bool
) -> Floats:
    """Write the values, or read them into the arrays. Returns each block's bits for each of _FIELDS."""
    columns = sides.shape[1]
    models = range_coder.adaptive_models(columns + _MAGNITUDE_CONTEXTS)
    bits, counted, recent = np.zeros((len(sides), len(_FIELDS))), 0.0, 0
    for index in range(len(sides)):
        for column in range(columns + 1):
            if column < columns:
                last = sides[index - 1, column] if index and column else 0
                change = range_coder.code_integer(
                    state, data, models[column], sides[index, column] - last, decoding
                )
                sides[index, column] = last + change
            else:
                for n in range(index * block, min((index + 1) * block, len(codes))):
                    context = 0  # half an octave of the recent magnitudes each
                    while recent >> context // 2 > 3:
                        context += 2
                    context = min(context + (recent >> context // 2 & 1), _MAGNITUDE_CONTEXTS - 1)
                    code = range_coder.code_integer(
                        state, data, models[columns + context], int(codes[n]), decoding
                    )
                    codes[n] = code
                    recent += 4 * abs(code) - (recent + 7 >> 3)
            written = range_coder.bits_written(state)
            bits[index, min(column, 1) + max(column - columns + 2, 0)] += written - counted
            counted = written
    return bits


METHOD = ClosedLoop()
