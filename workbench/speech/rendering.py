"""One clip under one choice of settings, coded segment by segment as it is asked for, by any thread."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from dsp import codec, container
from dsp.arrays import Floats, Integers
from dsp.method import BlockDetail
from dsp.methods import get_method
from dsp.parallel import Runner
from dsp.scores import ErrorSums, error_sums
from dsp.settings import Settings
from workbench.files.clip import Clip

Value = TypeVar("Value")

SEGMENTS_KEPT = 32
_PCM_BITS = 16


@dataclass(frozen=True)
class Measures:
    kbps: float
    ratio: float
    """How many times smaller than 16-bit PCM at the same sample rate."""
    sums: ErrorSums
    repaired: Integers
    """The numbers of the blocks whose poles were shrunk."""


@dataclass(frozen=True)
class Track:
    """What the player reads."""

    rate: int
    length: int
    read: Callable[[int, int], Floats]


class Rendering:
    """It is itself the reconstruction's track. Only recent segments are kept, so it is cheap to hold."""

    def __init__(self, clip: Clip, settings: Settings, payloads: list[bytes] | None = None) -> None:
        self.clip, self.settings = clip, settings
        self.rate, self.length = clip.rate, clip.length
        self.method = get_method(settings.method)
        self.block_length = self.method.block_length(settings)
        self.segment_length = self.method.segment_length(settings)
        self.blocks = -(-self.length // self.block_length)
        self.segments = -(-self.length // self.segment_length)
        self.final = payloads is not None or self.method.previews_exactly
        """Whether this is exactly what the saved file decodes to."""
        self._payloads = payloads
        # These close over locals and not `self`: a drag makes many renderings, to be freed at once.
        method, count, step = self.method, self.segments, self.segment_length
        self.span: Callable[[int], range] = lambda index: range(clip.length)[
            index * step : (index + 1) * step
        ]
        span = self.span
        self.coded = coded = _Recent(
            codec.unpacker(container.Contents(settings, clip.length, payloads))
            if payloads
            else lambda index: method.quantize(clip.samples, span(index), settings)
        )
        self._decoded = _Recent(lambda index: codec.synthesize_segment(coded, index, count, settings))
        self._excitation = _Recent(lambda index: method.excitation(coded(index), settings))

    def read(self, start: int, stop: int) -> Floats:
        return self._joined(self._decoded, start, stop)

    def track(self, signal: str) -> Track:
        """One of original, reconstruction, residual and error."""
        readers: dict[str, Callable[[int, int], Floats]] = {
            "original": self.clip.read,
            "reconstruction": self.read,
            "residual": lambda start, stop: self._joined(self._excitation, start, stop),
            "error": lambda start, stop: self.clip.read(start, stop) - self.read(start, stop),
        }
        return Track(self.rate, self.length, readers[signal])

    def inspect(self, block: int) -> tuple[BlockDetail, dict[str, float]]:
        """The inside of a block, counted from the start of the clip, and its bits by field."""
        index, within = divmod(block, self.segment_length // self.block_length)
        coded = self.coded(index)
        bits = {
            name: float(each[within]) for name, each in self.method.field_bits(coded, self.settings).items()
        }
        return self.method.inspect(self.clip.samples, self.span(index), coded, self.settings, within), bits

    def finalized(self, run: Runner) -> "Rendering":
        """The rendering of exactly the bytes that would be saved."""
        spans = self.method.spans(self.length, self.settings)
        payloads = self.method.encode_segments(self.clip.samples, spans, self.settings, run)
        return Rendering(self.clip, self.settings, list(payloads))

    def measure(self, run: Runner) -> Measures:
        sizes, sums, repaired = zip(*run(self._measure_segment, range(self.segments)), strict=True)
        size = container.file_size(self.settings, self.length, sizes)
        return Measures(
            kbps=codec.true_kbps(size, self.length, self.rate),
            ratio=_PCM_BITS * self.length / (8 * size),
            sums=sum(sums, ErrorSums()),
            repaired=np.concatenate(repaired),
        )

    def _measure_segment(self, index: int) -> tuple[int, ErrorSums, Integers]:
        span, coded = self.span(index), self.coded(index)
        payload = self._payloads[index] if self._payloads else self.method.pack(coded, self.settings)
        sums = error_sums(self.clip.read(span.start, span.stop), self._decoded(index), self.rate)
        return (
            len(payload),
            sums,
            np.flatnonzero(self.method.repaired(coded)) + span.start // self.block_length,
        )

    def _joined(self, segment: Callable[[int], Floats], start: int, stop: int) -> Floats:
        stop, step = min(stop, self.length), self.segment_length
        pieces = [
            segment(index)[max(start - index * step, 0) : stop - index * step]
            for index in range(start // step, -(-stop // step))
        ]
        return np.concatenate(pieces or [np.empty(0)], dtype=np.float32)


class _Recent(Generic[Value]):
    """Remembers the latest results. Unlike with `lru_cache`, threads that want the same one share it."""

    def __init__(self, compute: Callable[[int], Value]) -> None:
        self._compute = compute
        self._lock = threading.Lock()
        self._slots: OrderedDict[int, tuple[threading.Lock, list[Value]]] = OrderedDict()

    def __call__(self, index: int) -> Value:
        with self._lock:
            lock, result = self._slots.setdefault(index, (threading.Lock(), []))
            self._slots.move_to_end(index)
            if len(self._slots) > SEGMENTS_KEPT:
                self._slots.popitem(last=False)
        with lock:
            if not result:
                result.append(self._compute(index))
        return result[0]
