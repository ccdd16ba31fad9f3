"""What a coding method provides.

A clip is cut into segments of a few seconds, whose boundaries depend only on the settings. Encoding one
never needs another's result, and decoding one needs at most its neighbours' coded values. Preview,
threads, progress, cancelling and long files all rest on that.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from dsp.arrays import Flags, Floats
from dsp.parallel import Runner
from dsp.settings import RATE, Setting, Settings

Coded = TypeVar("Coded")

SEGMENT_SAMPLES = 32768
HEADROOM = 8


def ceiling_for(signal: Floats) -> np.float32:
    """A level to send with a segment, which its decoder never passes, whatever the settings or the damage."""
    return np.float32(HEADROOM * max(signal.max(), -signal.min()))


def _nothing() -> Floats:
    return np.empty(0)


@dataclass(frozen=True)
class BlockDetail:
    """What happened inside one block. What a method lacks is empty or None.

    Coefficients predict: x[n] is about the sum of a[k] * x[n - 1 - k].
    """

    samples: Floats
    target: Floats
    """What the quantizer was given: the residual, or the samples where nothing is predicted."""
    quantized: Floats
    """What the decoder has in its place."""
    mean: float | None = None
    limits: tuple[float, float] | None = None
    """Where the target is clipped."""
    levels: Floats = field(default_factory=_nothing)
    fitted: Floats = field(default_factory=_nothing)
    """Coefficients as the analysis found them."""
    unrepaired: Floats = field(default_factory=_nothing)
    """The coefficients whose poles had to be shrunk, if any had."""
    used: Floats = field(default_factory=_nothing)
    """Coefficients as the decoder applies them."""
    rate: float | None = None
    """The sample rate of all this, where the method resamples the clip."""

    @property
    def prediction(self) -> Floats:
        return self.samples - self.target

    def clipped(self) -> Flags:
        low, high = self.limits or (-np.inf, np.inf)
        return (self.target < low) | (self.target > high)


class Method(ABC, Generic[Coded]):
    """`Coded` is the method's own record of one segment's coded values.

    `clip` is always the whole clip, finite and mono, and `span` the segment's samples in it.
    """

    settings: tuple[Setting, ...] = ()
    rates: tuple[int, ...] = ()
    """The only sample rates that it works at; empty for any."""
    looks_back = False
    looks_ahead = False
    """Whether `synthesize` is given the segments before and after."""
    segments_per_thread = 1
    """With fewer, another thread would cost more than it saves."""
    previews_exactly = True
    """False where `encode_segments` does more than pack what `quantize` gives."""

    def suited_rate(self, values: Mapping[str, float]) -> int:
        """The sample rate to code at when the user names none."""
        return int(RATE.default)

    def block_length(self, settings: Settings) -> int:
        return settings.block

    def segment_length(self, settings: Settings) -> int:
        """A whole number of blocks."""
        block = self.block_length(settings)
        return SEGMENT_SAMPLES // block * block

    def spans(self, length: int, settings: Settings) -> list[range]:
        step = self.segment_length(settings)
        return [range(start, min(start + step, length)) for start in range(0, length, step)]

    def encode_segments(
        self, clip: Floats, spans: Sequence[range], settings: Settings, run: Runner
    ) -> Iterable[bytes]:
        """Every segment's payload, in order. A method that shares out bits over the file overrides this."""
        return run(lambda span: self.pack(self.quantize(clip, span, settings), settings), spans)

    @abstractmethod
    def quantize(self, clip: Floats, span: range, settings: Settings) -> Coded:
        """Samples to coded values."""

    def quantizer(self, clip: Floats, span: range, settings: Settings) -> Callable[[Settings], Coded]:
        """`quantize` for any r and alpha. A method overrides it to share work among a sweep's trials."""
        return lambda chosen: self.quantize(clip, span, chosen)

    @abstractmethod
    def synthesize(
        self, coded: Coded, before: Coded | None, after: Coded | None, settings: Settings
    ) -> Floats:
        """Coded values to the segment's samples, as finite float32."""

    @abstractmethod
    def pack(self, coded: Coded, settings: Settings) -> bytes:
        """Coded values to bytes."""

    @abstractmethod
    def unpack(self, payload: bytes, count: int, settings: Settings) -> Coded:
        """Any bytes to the coded values of `count` samples that are safe to synthesize, or a FormatError."""

    @abstractmethod
    def excitation(self, coded: Coded, settings: Settings) -> Floats:
        """The segment's residual as the decoder has it: what drives the filter."""

    @abstractmethod
    def field_bits(self, coded: Coded, settings: Settings) -> dict[str, Floats]:
        """For each field, the bits that each block spends on it."""

    @abstractmethod
    def inspect(self, clip: Floats, span: range, coded: Coded, settings: Settings, block: int) -> BlockDetail:
        """The inside of one block, counted from the start of the segment."""

    def repaired(self, coded: Coded) -> Flags:
        """For each block, whether its poles had to be shrunk; empty where that cannot happen."""
        return np.zeros(0, bool)
