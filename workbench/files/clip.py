"""A recording as the codecs want it: mono floats at a chosen rate."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.files.mixdown import Mix
from workbench.files.reader import AudioReader
from workbench.files.resampling import resampled
from workbench.files.spool import gather

# Room for floats saved on an integer scale; anything larger is not sound.
_MAX_AMPLITUDE = 2.0**31
_CHUNKS_AHEAD = 4
_CHUNK = 1 << 18

Progress = Callable[[float], object]


@dataclass(frozen=True, eq=False)
class Clip:
    """Mono float32 `samples` (memory-mapped when long), and where they came from.

    A clip is also a track for the player. `notice` is what the user should be told about the file.
    """

    samples: np.ndarray
    rate: int
    name: str
    path: Path | None
    source_rate: int
    channels: int = 1
    notice: str = ""

    @property
    def length(self) -> int:
        return len(self.samples)

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, start: int, stop: int) -> np.ndarray:
        return self.samples[start:stop]


def load_clip(
    path: Path | str, rate: int | None, channel: int | None = None, progress: Progress | None = None
) -> Clip:
    """Read any audio file at `rate` Hz (None: the file's own).

    `channel` counts from 0; None mixes the channels that sound. `progress` is given the fraction done,
    and may raise to cancel. A file that cannot be used raises `WorkbenchError`.
    """
    first = _Pass(Path(path), rate, channel, progress)
    clip = first.load()
    if first.mix == first.best_mix():
        return clip
    # The start of the file was not like the rest.
    del clip
    return _Pass(Path(path), rate, channel, progress, first.best_mix()).load()


def resampled_clip(clip: Clip, rate: int, progress: Progress | None = None) -> Clip:
    """For sound that has no audio file to be read again at another rate."""

    def chunks() -> Iterator[np.ndarray]:
        for start in range(0, clip.length, _CHUNK):
            if progress:
                progress(start / clip.length)
            yield clip.read(start, start + _CHUNK)

    if rate == clip.rate:
        return clip
    return replace(clip, samples=gather(resampled(chunks(), clip.rate, rate)), rate=rate)


@dataclass
class _Pass:
    """One reading of a file. Unless given a mix, it takes the one that suits the first chunk."""

    path: Path
    rate: int | None
    channel: int | None
    progress: Progress | None
    mix: Mix | None = None

    def load(self) -> Clip:
        with AudioReader(self.path) as reader:
            self._channels = reader.channels
            if self.channel is not None and not 0 <= self.channel < reader.channels:
                raise WorkbenchError(
                    f"Cannot open channel {self.channel + 1} of {self.path}: it has {reader.channels}"
                )
            self._products = np.zeros((reader.channels, reader.channels))
            rate = self.rate or reader.rate
            # The other thread must be done with the reader before that closes.
            with closing(_read_ahead(self._mono_chunks(reader))) as chunks:
                samples = gather(resampled(self._reported(chunks, reader), reader.rate, rate))
            mixing = self.mix.notice if self.mix and self.channel is None else ""
            notice = f"{reader.notice} {mixing}".strip()
        return Clip(samples, rate, self.path.name, self.path, reader.rate, reader.channels, notice)

    def best_mix(self) -> Mix:
        """The mix for all that has been read so far."""
        if self.channel is not None:
            return Mix.of_channel(self.channel, self._channels)
        return Mix.suited_to(self._products)

    def _mono_chunks(self, reader: AudioReader) -> Iterator[np.ndarray]:
        for channels in reader.chunks():
            with np.errstate(over="ignore", invalid="ignore"):
                products = np.array([[one @ other for other in channels] for one in channels])
            if not products.max() <= _MAX_AMPLITUDE**2:
                self._check_values(channels)
            self._products += products
            self.mix = self.mix or self.best_mix()
            yield self.mix.apply(channels)

    def _reported(self, chunks: Iterable[np.ndarray], reader: AudioReader) -> Iterator[np.ndarray]:
        for chunk in chunks:
            yield chunk
            if self.progress:
                self.progress(reader.fraction_read)

    def _check_values(self, channels: Sequence[np.ndarray]) -> None:
        peak = np.abs(channels).max()
        if not peak <= _MAX_AMPLITUDE:
            fault = "NaN (not a number)" if np.isnan(peak) else "infinity" if np.isinf(peak) else f"{peak:g}"
            raise WorkbenchError(f"Cannot open {self.path}: its samples include {fault}")


def _read_ahead(chunks: Iterator[np.ndarray]) -> Generator[np.ndarray, None, None]:
    """The same chunks. After the first few, another thread decodes while the caller resamples."""
    yield from islice(chunks, _CHUNKS_AHEAD)
    if (chunk := next(chunks, None)) is None:
        return
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, chunks, None) for _ in range(_CHUNKS_AHEAD))
        while chunk is not None:
            yield chunk
            coming.append(thread.submit(next, chunks, None))
            chunk = coming.popleft().result()
