"""Any audio file that FFmpeg knows, as chunks of floats."""

import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedReader
from itertools import chain, groupby
from pathlib import Path
from typing import cast

import av
import numpy as np

from workbench.errors import WorkbenchError
from workbench.files.ogg import is_cut_off_ogg
from workbench.files.riff import Ending, find_ending, is_wav

MAX_HOURS = 6
MAX_CHANNELS = 64
MAX_RATE = 3_072_000
# A chunk takes about a millisecond to handle, so that no step keeps the GIL from the window or the player.
_CHUNK = 1 << 17
_READ_BYTES = 1 << 18
_SECONDS_TO_FORETELL = 1800
# Frames with no header for the whole. An MP3 file that has one also states where its audio starts.
_BARE_STREAMS = ("mp3", "aac", "ac3", "eac3", "amr")
_CODED = "it is a coded file, from which workbench decode makes a WAV file"
_UNREADABLE = "it is not an audio file, or its header is damaged"


class AudioReader:
    """One pass over the audio in a file, whatever its name says that it is. Use it in a `with` block."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._length = 0
        self._unfinished = False
        self._damaged = False

    def __enter__(self) -> "AudioReader":
        with ExitStack() as opened:
            try:
                self._size = self._regular_file_size()
                self._file = opened.enter_context(self._path.open("rb"))
                self._container = opened.enter_context(self._open_container(self._file))
            except av.error.PatchWelcomeError as error:
                raise self._refusal("its sample format is not supported") from error
            except av.FFmpegError as error:
                raise self._refusal(
                    _CODED if self._path.suffix.lower() == ".lpcw" else _UNREADABLE
                ) from error
            except OSError as error:
                raise self._refusal(error.strerror or str(error)) from error
            self._stream = self._audio_stream()
            self._decoder = self._stream.codec_context
            self.rate: int = self._decoder.rate
            self.channels: int = self._decoder.channels
            self._layout = self._decoder.layout
            self._stated_seconds = self._read_stated_seconds()
            self._check_length(self._stated_seconds)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    @property
    def fraction_read(self) -> float:
        if self._stated_seconds:
            return min(self._length / self.rate / self._stated_seconds, 1.0)
        return min(self._file.tell() / self._size, 1.0)

    @property
    def notice(self) -> str:
        """What the user should know about the file, once it has been read."""
        seconds = self._length / self.rate
        # Lossy formats state their length only to within their padding.
        tolerance = 0.25 if self._decoder.codec.lossy else 0.01
        if self._damaged:
            return f"Parts of the file are damaged; using the {seconds:.2f} s that can be read."
        if self._unfinished or seconds < self._stated_seconds - tolerance:
            return f"The file is cut off, damaged or unfinished; using the {seconds:.2f} s that it holds."
        return ""

    def chunks(self) -> Iterator[list[np.ndarray]]:
        """Yield a float32 array for each channel at a time."""
        try:
            for frame in self._as_floats(self._frames()):
                self._length += frame.samples
                seconds = self._length / self.rate
                # Once there is enough to go by, a length that was not stated is foretold, less a margin.
                foretold = 0.9 * seconds / self.fraction_read if seconds > _SECONDS_TO_FORETELL else 0
                self._check_length(max(seconds, foretold))
                yield [np.frombuffer(cast(bytes, plane), np.float32, frame.samples) for plane in frame.planes]
        except (av.FFmpegError, ValueError) as error:
            raise self._refusal(_UNREADABLE) from error
        if not self._length:
            raise self._refusal("it holds no audio")

    def _regular_file_size(self) -> int:
        status = self._path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise self._refusal("it is a folder" if self._path.is_dir() else "it is not an ordinary file")
        if not status.st_size:
            raise self._refusal("it is empty and holds no audio")
        return status.st_size

    def _open_container(self, file: BufferedReader) -> av.container.InputContainer:
        if file.peek(4).startswith(b"RIFX"):  # FFmpeg reads some of these with swapped bytes and no error
            raise self._refusal("big-endian WAV (RIFX) is not supported; save it as an ordinary WAV")
        # With no protocol allowed, a playlist reaches neither other files nor the network.
        options = {"protocol_whitelist": "none"}
        if is_wav(file):
            options |= self._wav_options(file)
        else:
            self._unfinished = is_cut_off_ogg(file, self._size)
        return av.open(file, "r", container_options=options, buffer_size=_READ_BYTES)

    def _wav_options(self, file: BufferedReader) -> dict[str, str]:
        # Large packets are quick to read, but FFmpeg searches the first slowly, for codecs posing as PCM.
        packet_bytes = min(max(self._size // 128, _READ_BYTES // 16), _READ_BYTES)
        ending = find_ending(file, self._size)
        self._unfinished = ending != Ending.AS_STATED
        return {
            "max_size": str(packet_bytes),
            "max_probe_packets": "1",
            "ignore_length": str(int(ending == Ending.LATE)),
        }

    def _audio_stream(self) -> av.AudioStream:
        stream = self._container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise self._refusal("it holds no audio")
        decoder = stream.codec_context
        if decoder is None:
            raise self._refusal("its sample format is not supported")
        if not (decoder.rate and decoder.channels):
            raise self._refusal(_UNREADABLE)
        if decoder.channels > MAX_CHANNELS:
            raise self._refusal(f"it claims {decoder.channels} channels, and the limit is {MAX_CHANNELS}")
        if decoder.rate > MAX_RATE:
            raise self._refusal(f"it claims a rate of {decoder.rate} Hz, and the limit is {MAX_RATE}")
        if not decoder.codec.lossy:  # a damaged frame would decode to loud noise
            decoder.options = {"err_detect": "crccheck+explode"}
        return stream

    def _read_stated_seconds(self) -> float:
        """0 where the file does not say. FFmpeg then guesses from the first frames, at times far too high."""
        stream, container = self._stream, self._container
        if container.format.name in _BARE_STREAMS and not stream.start_time:
            return 0
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0

    def _frames(self) -> Iterator[av.AudioFrame]:
        failed = False
        try:
            for packet in self._container.demux(self._stream):
                self._unfinished |= packet.is_corrupt
                try:
                    frames = self._stream.decode(packet)
                except av.FFmpegError:
                    failed = True
                    continue
                # A failure with no audio after it is only padding or a tag.
                self._damaged |= failed and bool(frames) and packet.size > 0
                yield from frames
        except av.FFmpegError:
            self._damaged = True
        except OSError as error:
            raise self._refusal(error.strerror or str(error)) from error

    def _as_floats(self, frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        # Files joined end to end can change their format midway.
        for _, run in groupby(
            frames, lambda frame: (frame.rate, frame.layout.nb_channels, frame.format.name)
        ):
            converter = av.AudioResampler("fltp", self._layout, self.rate, threads=1)
            for frame in chain(_joined(run), [None]):
                yield from converter.resample(frame)

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise self._refusal(f"it is longer than the limit of {MAX_HOURS} hours")

    def _refusal(self, cause: str) -> WorkbenchError:
        return WorkbenchError(f"Cannot open {self._path}: {cause}")


def _joined(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Frames of about `_CHUNK` samples, since each costs the same in Python whatever its size."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue would refuse gaps
        queue.write(frame)
        if queue.samples >= _CHUNK and (joined := queue.read()):
            yield joined
    if rest := queue.read():
        yield rest
