"""Buzz or noise through an all-pole filter, in at most 2.4 kbit/s. See docs/vocoder.md.

No waveform is sent: only each 10 ms frame's filter, gain, pitch and voicing. A clip at another rate is
resampled inside, since so few bits cannot describe more than the telephone band.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dsp import predictor
from dsp.arrays import Floats, stretch
from dsp.kernel import kernel
from dsp.method import BlockDetail, Method
from dsp.settings import Settings
from dsp.vocoder import bitstream, coding, envelope, pitch, synthesis
from dsp.vocoder.coding import GROUP, Voiced
from dsp.vocoder.frames import HOP, MARGIN, RATE, frame_count

BYTES_PER_SECOND = 300
SEGMENT_HOPS = 700  # with a frame on each edge, that all but fills 44 groups
FILE_OVERHEAD, SEGMENT_OVERHEAD = 18, 2  # the most that the container adds, in bytes
LEAST_BUDGET = 24
OVERSHOOT = 1.25  # what resampling may add to a clip that was just within full scale
USUAL_STEP = 95
STEPS_PER_HALVING = 32  # of the payload, on speech
RUMBLE_POLE = math.exp(-2 * math.pi * 80 / RATE)


class Vocoder(Method[Voiced]):
    def block_length(self, settings: Settings) -> int:
        return 2 * _hop(settings)

    def segment_length(self, settings: Settings) -> int:
        return SEGMENT_HOPS * _hop(settings)

    def quantize(self, clip: Floats, span: range, settings: Settings) -> Voiced:
        signal = _inner_signal(clip, span, settings)
        level = math.ceil(math.log2(max(signal.max(), -signal.min(), 1e-30) / OVERSHOOT))
        level = min(max(level, bitstream.LOWEST_LEVEL), bitstream.HIGHEST_LEVEL)
        signal *= 2.0**-level
        _remove_rumble(signal)
        periods = pitch.track(signal, _frames(len(span), settings))
        series = coding.series_over_time(envelope.measure(signal, periods))
        pitches = coding.round_periods(periods)

        def at_step(step: int) -> Voiced:
            return Voiced(len(span), level, step, pitches, coding.round_terms(series, step))

        return _best_within(_budget(span, len(clip), settings), at_step)

    def synthesize(
        self, coded: Voiced, before: Voiced | None, after: Voiced | None, settings: Settings
    ) -> Floats:
        # Buzz is peakier than speech, and must not pass full scale where the speech did not.
        ceiling = 0.95 * min(max(2.0**-coded.level, 1.0), 4.0)
        return _outer_signal(synthesis.speak(coded.shapes(), coded.periods(), ceiling), coded, settings)

    def pack(self, coded: Voiced, settings: Settings) -> bytes:
        return bitstream.pack(coded)

    def unpack(self, payload: bytes, count: int, settings: Settings) -> Voiced:
        return bitstream.unpack(payload, count, _frames(count, settings))

    def excitation(self, coded: Voiced, settings: Settings) -> Floats:
        return _outer_signal(_driven(coded), coded, settings)

    def field_bits(self, coded: Voiced, settings: Settings) -> dict[str, Floats]:
        """A group's terms describe all of its frames, so their bits are shared out evenly."""
        frames, bits = len(coded.pitches), bitstream.trace(coded)[2]
        groups = np.arange(frames) // GROUP
        terms = bits[frames:].reshape(-1, GROUP, envelope.TERMS).sum(axis=1) / np.bincount(groups)[:, None]
        by_frame = {
            "coefficient": terms[groups, 1:].sum(axis=1),
            "gain": terms[groups, 0],
            "pitch and voicing": bits[:frames],
        }
        return {name: np.add.reduceat(it, np.arange(0, frames - 1, 2)) for name, it in by_frame.items()}

    def inspect(
        self, clip: Floats, span: range, coded: Voiced, settings: Settings, block: int
    ) -> BlockDetail:
        """The frame at the block's centre, at the vocoder's inner rate."""
        order, length, frame = envelope.ORDER, self.block_length(settings), 2 * block + 1
        where = span[block * length : (block + 1) * length]
        count = -(-len(where) * HOP // _hop(settings))
        signal = _inner_signal(clip, range(where.start, where.start + length), settings)
        filtered = signal.copy()
        _remove_rumble(filtered)
        fitted = envelope.fit(filtered, coded.periods()[frame - 1 : frame + 1])[:, 1]
        used = -envelope.filters(coded.shapes()[:, frame : frame + 1])[0][1:].T.astype(np.float64, order="C")
        samples = stretch(signal, MARGIN - order, MARGIN + count)
        return BlockDetail(
            samples[order:],
            target=predictor.residual(samples, used, 2 * HOP),
            quantized=_driven(coded)[MARGIN + 2 * HOP * block :][:count] * 2.0**coded.level,
            fitted=-fitted[1:].astype(np.float64),
            used=used[0],
            rate=settings.rate * HOP / _hop(settings),
        )


def _hop(settings: Settings) -> int:
    """Samples of the clip to a frame. It is whole, so the inner rate may lie a little below RATE."""
    return -(-settings.rate * HOP // RATE)


def _frames(count: int, settings: Settings) -> int:
    return frame_count(-(-count * HOP // _hop(settings)))


def _resampled(signal: Floats, hop: int, new_hop: int) -> Floats:
    if hop == new_hop:
        return signal
    import soxr

    return stretch(soxr.resample(signal, hop, new_hop), 0, len(signal) // hop * new_hop, np.float32)


def _inner_signal(clip: Floats, span: range, settings: Settings) -> Floats:
    hop, edge = _hop(settings), MARGIN // HOP
    stop = span.start + (_frames(len(span), settings) - 1 + edge) * hop
    return _resampled(stretch(clip, span.start - edge * hop, stop, np.float32), hop, HOP)


def _outer_signal(inner: Floats, coded: Voiced, settings: Settings) -> Floats:
    hop = _hop(settings)
    return _resampled(inner, HOP, hop)[MARGIN // HOP * hop :][: coded.count] * np.float32(2.0**coded.level)


def _driven(coded: Voiced) -> Floats:
    excitation, drive = synthesis.excite(coded.periods()), envelope.filters(coded.shapes())[2]
    gains = np.interp(np.arange(len(excitation)), MARGIN + HOP * np.arange(len(drive)), np.sqrt(drive))
    return excitation * gains.astype(np.float32)


def _budget(span: range, length: int, settings: Settings) -> int:
    """The first segment pays for the header, and for a last one too short to pay for itself."""
    budget = len(span) * BYTES_PER_SECOND // settings.rate - SEGMENT_OVERHEAD
    if span.start == 0:
        budget -= FILE_OVERHEAD + (LEAST_BUDGET + SEGMENT_OVERHEAD) * (span.stop < length)
    return max(budget, LEAST_BUDGET)


def _best_within(budget: int, at_step: Callable[[int], Voiced]) -> Voiced:
    """Close in on the finest step whose payload fits."""
    too_fine, fits, step, best = -1, coding.STEPS, USUAL_STEP, None
    while fits - too_fine > 1:
        coded = at_step(step)
        size = len(bitstream.pack(coded))
        if size > budget:
            too_fine = step
        else:
            fits, best = step, coded
            if size > 0.975 * budget:
                break
        step += math.ceil(STEPS_PER_HALVING * math.log2(size / budget))
        step = min(max(step, too_fine + 1), fits - 1)
    # Nothing fits only where a wildly jumping pitch takes every bit.
    return best or replace(coded, pitches=np.zeros_like(coded.pitches))


@kernel(fastmath=True)
def _remove_rumble(signal: Floats) -> None:
    """A high-pass run both ways, which leaves the timing alone. Rumble would take the filter's poles."""
    for direction in (signal[::1], signal[::-1]):
        low = np.float64(direction[0])
        for n in range(len(direction)):
            low = RUMBLE_POLE * low + (1 - RUMBLE_POLE) * direction[n] + 1e-20  # never slow denormals
            direction[n] = (direction[n] - low) * (1 + RUMBLE_POLE) / (2 * RUMBLE_POLE)


METHOD = Vocoder()
