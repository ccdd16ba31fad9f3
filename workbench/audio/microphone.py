"""Mono sound from an input device."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from workbench.audio.devices import Description, Stream, close_stream, device_names, is_alsa, open_stream

_BLOCK_SECONDS = 0.01
_BUFFERED_BLOCKS = 20  # they add no delay, and hold the sound while Python is busy elsewhere
_STALL_SECONDS = 2.0


class Microphone:
    """Off until started. Its samples go to `listener`, on a thread of its own, or else wait for `read`."""

    def __init__(
        self, device: str | None = None, listener: Callable[[np.ndarray], None] | None = None
    ) -> None:
        self.device = device
        self.rate = 0
        self.level = 0.0  # the recent peak, 0 to 1
        self._unread: deque[np.ndarray] = deque()
        self._listener = listener or self._unread.append
        self._stream: Stream | None = None
        self._reader: threading.Thread | None = None
        self._heard_at = 0.0

    def start(self) -> None:
        """Open the device at its own rate. Raises WorkbenchError with the cause."""
        self.stop()
        self._unread.clear()
        device_names("input")  # finds one that has just been plugged in
        stream = open_stream("input", self.device, _BUFFERED_BLOCKS, self._make_stream)
        self._heard_at, self._stream = time.monotonic(), stream
        if self._reader:
            self._reader.start()

    def stop(self) -> None:
        """Close the device. What it heard can still be read."""
        stream, self._stream = self._stream, None
        if stream is not None:
            if self._reader:
                self._reader.join(_STALL_SECONDS)
            close_stream(stream)
        self.level = 0.0

    def read(self) -> np.ndarray:
        """The samples heard since the last call."""
        blocks = [self._unread.popleft() for _ in range(len(self._unread))]
        return np.concatenate([np.empty(0, np.float32), *blocks])

    @property
    def active(self) -> bool:
        return self._stream is not None and time.monotonic() - self._heard_at < _STALL_SECONDS

    @property
    def problem(self) -> str:
        """Empty unless the device vanished while in use."""
        return "The microphone stopped. Is it still plugged in?" if self._stream and not self.active else ""

    def _make_stream(self, portaudio: Any, description: Description, rate: int) -> Stream:
        self.rate, self._reader = rate, None
        # With a callback on ALSA, PortAudio 19.6 and 19.7 can loop for ever once the device has gone.
        if is_alsa(description):
            self._reader = threading.Thread(
                target=self._fetch, args=(portaudio,), name="microphone", daemon=True
            )
        return portaudio.InputStream(
            device=description["index"],
            samplerate=self.rate,
            channels=1,
            dtype="float32",
            blocksize=round(self.rate * _BLOCK_SECONDS),
            latency=_BUFFERED_BLOCKS * _BLOCK_SECONDS,
            callback=None if self._reader else self._hear,
        )

    def _fetch(self, portaudio: Any) -> None:
        """Takes only what is already there, since waiting for more is where that loop lies."""
        with suppress(portaudio.PortAudioError):
            while stream := self._stream:
                if count := stream.read_available:
                    self._hear(stream.read(count)[0])
                time.sleep(_BLOCK_SECONDS / 2)

    def _hear(self, block: np.ndarray, *_: object) -> None:
        samples = np.nan_to_num(block[:, 0], posinf=0.0, neginf=0.0)
        self.level = min(
            max(float(np.abs(samples).max()), self.level * 0.01 ** (len(samples) / self.rate)), 1.0
        )
        self._heard_at = time.monotonic()
        self._listener(samples)
