"""Whole clips to .lpcw bytes and back, by any method."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dsp import container
from dsp.arrays import Floats
from dsp.container import MAX_SAMPLES, Contents
from dsp.errors import CodecError
from dsp.methods import get_method, make_settings
from dsp.parallel import Runner
from dsp.settings import RATE, Settings

MAX_LEVEL = 2.0**32
_ALL_CORES = Runner()


def encode(samples: ArrayLike, rate: int, method: str | None = None, **values: float | None) -> bytes:
    """Code mono samples, full scale 1.0, at the rate given. Returns exactly what a .lpcw file holds.

    `values` are the method's settings: `bits`, `alpha`, `order` and `block`, or `kbps`. Without a `method`,
    `kbps` selects "compact" and anything else "lpc". Raises `CodecError` for what cannot be coded.
    """
    return b"".join(encode_pieces(samples, make_settings(method, int(RATE.check(rate)), **values)))


def decode(data: bytes) -> tuple[Floats, int]:
    """Rebuild (float32 samples, rate): as many as were coded, with no delay. Raises `FormatError`."""
    contents = container.read(data if isinstance(data, bytes) else bytes(memoryview(data)))
    return np.concatenate(list(decode_segments(contents))), contents.settings.rate


def encode_pieces(samples: ArrayLike, settings: Settings, run: Runner = _ALL_CORES) -> Iterator[bytes]:
    """The file's bytes, piece by piece, so that a long one need not be held."""
    clip = _checked(samples)
    method = get_method(settings.method)
    spans = method.spans(len(clip), settings)
    payloads = method.encode_segments(
        clip, spans, settings, run.at_most(len(spans) // method.segments_per_thread)
    )
    return container.write(settings, len(clip), payloads)


def decode_segments(contents: Contents, run: Runner = _ALL_CORES) -> Iterator[Floats]:
    settings, count = contents.settings, len(contents.payloads)
    run = run.at_most(count // get_method(settings.method).segments_per_thread)
    coded_at = lru_cache(maxsize=8 * run.threads)(unpacker(contents))
    return run(lambda index: synthesize_segment(coded_at, index, count, settings), range(count))


def unpacker(contents: Contents) -> Callable[[int], Any]:
    """A function from a segment's number to its coded values."""
    settings = contents.settings
    method = get_method(settings.method)
    spans = method.spans(contents.length, settings)
    return lambda index: method.unpack(contents.payloads[index], len(spans[index]), settings)


def synthesize_segment(coded_at: Callable[[int], Any], index: int, count: int, settings: Settings) -> Floats:
    """Segment `index` of `count`, asking for only those neighbours that the method needs."""
    method = get_method(settings.method)
    coded = coded_at(index)
    before = coded_at(index - 1) if method.looks_back and index > 0 else None
    after = coded_at(index + 1) if method.looks_ahead and index + 1 < count else None
    return method.synthesize(coded, before, after, settings)


def true_kbps(size: float, length: int, rate: int) -> float:
    """Bytes written over duration."""
    return size * 8 * rate / length / 1000


def bits_by_field(contents: Contents, run: Runner = _ALL_CORES) -> dict[str, int]:
    """Where a file's bits go. They add up to its size: "framing" is header, sizes, padding and checksum."""
    settings, coded_at = contents.settings, unpacker(contents)
    method = get_method(settings.method)
    totals: Counter[str] = Counter()
    for fields in run(
        lambda index: method.field_bits(coded_at(index), settings), range(len(contents.payloads))
    ):
        totals.update({name: int(bits.sum()) for name, bits in fields.items()})
    size = container.file_size(settings, contents.length, map(len, contents.payloads))
    return {**totals, "framing": 8 * size - totals.total()}


def warm_up(method_name: str) -> None:
    """Run every kernel of a method once, which compiles it or loads it from the cache."""
    method = get_method(method_name)
    for rate in method.rates or (None,):
        settings = make_settings(method_name, rate)
        clip = np.random.default_rng(0).normal(0, 0.1, settings.rate // 4).astype(np.float32)
        span = range(len(clip))
        decode(b"".join(encode_pieces(clip, settings)))
        coded = method.quantize(clip, span, settings)
        method.synthesize(coded, None, None, settings)
        method.excitation(coded, settings)
        method.field_bits(coded, settings)
        method.inspect(clip, span, coded, settings, 0)


def _checked(samples: ArrayLike) -> Floats:
    clip = np.asarray(samples)
    if clip.ndim != 1 or clip.dtype.kind not in "fiu":
        raise CodecError(
            f"samples must be one channel of real numbers, not {clip.dtype} of shape {clip.shape}"
        )
    if not 0 < len(clip) <= MAX_SAMPLES:
        raise CodecError(f"there must be from 1 to {MAX_SAMPLES} samples, not {len(clip)}")
    peak = max(float(clip.max()), -float(clip.min()))
    if not np.isfinite(peak):
        raise CodecError(f"the samples hold {'NaN' if np.isnan(peak) else 'infinity'}")
    if peak > MAX_LEVEL:
        raise CodecError(f"the samples reach {peak:.3g}, where full scale is 1.0")
    return clip
