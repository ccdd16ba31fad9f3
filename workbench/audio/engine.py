"""The program's one output stream, kept open through the loss and return of its device."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from dsp.live import warm_up
from dsp.live.state import forget_strikes, new_mixer, set_format
from workbench.audio.devices import Description, NoPortAudio, Stream, close_stream, device_names, open_stream
from workbench.audio.instrument import Instrument
from workbench.audio.player import Player
from workbench.errors import WorkbenchError

_QUANTA_PER_BLOCK = 3  # 4 ms, the longest that a message waits for the callback
_BUFFERED_BLOCKS = 8
_STALL_SECONDS = 1.5
_AWAKE_AFTER_OPENING_SECONDS = 5.0
_AWAKE_AFTER_USE_SECONDS = 20.0  # an open stream costs some percent of a core, even when it is silent
_RETRY_SECONDS = (0.5, 4.0)  # the first wait, which doubles, and the longest


class Engine:
    """The player and the instrument, and the device that they are heard on.

    Both work, silently, before `start` and with no device. Only `start`, `rescan` and `close` block.
    """

    def __init__(self) -> None:
        self.mixer = new_mixer()
        self.player = Player(self.mixer, self.wake)
        self.instrument = Instrument(self.mixer, self.wake)
        self.device: str | None = None  # the one in use or awaited; None is the system's default
        self.resting = False  # the device is let go until there is something to play
        self._needed_until = 0.0
        self._volume = 1.0
        self._problem = ""
        self._names: list[str] = []
        self._stream: Stream | None = None
        self._busy = threading.Lock()  # held while the stream is being replaced
        self._closed = False
        self._progress = (0, 0.0)  # frames delivered, and when that count was first seen
        self._retry_wait = _RETRY_SECONDS[0]
        self._retry_at = float("inf")

    def start(self, device: str | None = None) -> None:
        """Open `device`, or the default if it is absent. Call it on a worker; `problem` says how it went."""
        with self._busy:
            self._open(device, or_default=True)

    def select(self, device: str | None) -> None:
        """`start`, without waiting."""
        threading.Thread(target=self.start, args=(device,), name="open sound", daemon=True).start()

    def devices(self) -> list[str]:
        """The outputs found by the last `start` or `rescan`."""
        return list(self._names)

    def rescan(self) -> None:
        """Look for outputs plugged in since. That takes reopening the stream, so not while there is sound."""
        with self._busy:
            if self.running and not (self.player.playing or self.instrument.sounding or self.mixer["taping"]):
                self._open(self.device, or_default=False)

    @property
    def problem(self) -> str:
        """Why there is no sound and what to do about it; empty when all is well."""
        return self._problem or self.player.problem

    @property
    def running(self) -> bool:
        return self._stream is not None or self.resting

    @property
    def rate(self) -> int:
        return int(self.mixer["rate"])

    @property
    def latency(self) -> float:
        """The device's delay in seconds, as it reports it."""
        stream = self._stream
        return float(stream.latency) if stream else 0.0

    @property
    def underruns(self) -> int:
        return int(self.mixer["underruns"])

    @property
    def volume(self) -> float:
        """0 to 1. The gain is its square, so a slider's travel sounds even."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = min(max(0.0, volume), 1.0)
        self.mixer["volume"] = self._volume**2

    def poll(self) -> None:
        """Notice a lost device and try to get it back, or let an unused one rest. Call it twice a second."""
        if self.player.playing or self.instrument.in_use or self.mixer["taping"]:
            self.wake()
        if self._closed or not self._busy.acquire(blocking=False):
            return
        now, delivered = time.monotonic(), int(self.mixer["delivered"])
        if delivered != self._progress[0]:
            self._progress = delivered, now
        stream = self._stream
        if stream is not None and (not stream.active or now - self._progress[1] > _STALL_SECONDS):
            self._problem = self._loss_message()
            self._in_background(self._recover)
        elif now >= self._retry_at:
            self._in_background(self._recover)
        elif stream is not None and now > self._needed_until:
            self._in_background(self._rest)
        else:
            self._busy.release()

    def wake(self) -> None:
        """Have the device ready now, for sound that may come. Waking takes it about 20 ms."""
        self._needed_until = time.monotonic() + _AWAKE_AFTER_USE_SECONDS
        if self.resting and self._busy.acquire(blocking=False):
            self._in_background(self._resume)

    def close(self) -> None:
        self._closed = True
        if self._busy.acquire(timeout=_STALL_SECONDS):
            self._close_stream()
            self._busy.release()
        self.player.close()

    def _in_background(self, action: Callable[[], None]) -> None:
        """Hand `_busy`, which the caller holds, to a thread: any call into a driver may block."""

        def run() -> None:
            try:
                action()
            finally:
                self._busy.release()

        threading.Thread(target=run, name="sound device", daemon=True).start()

    def _rest(self) -> None:
        # Closed, not stopped: PortAudio hangs on restarting a stream whose server has gone meanwhile.
        self._close_stream()
        self.resting = True
        if time.monotonic() < self._needed_until:
            self._resume()

    def _resume(self) -> None:
        self.resting = False
        try:
            self._open_stream()
        except WorkbenchError:
            self._recover()

    def _recover(self) -> None:
        problem = self._problem or self._loss_message()
        # Not the default instead: what was meant for headphones should not come out of the speakers.
        self._open(self.device, or_default=False)
        self._problem = self._problem and problem

    def _loss_message(self) -> str:
        name = f" “{self.device}”" if self.device else ""
        return f"The sound output{name} was lost. Sound returns when it does, or choose another."

    def _open(self, device: str | None, or_default: bool) -> None:
        if self._closed:
            return
        self._close_stream()
        self.resting = False
        try:
            self._names = device_names("output")
            self.device = None if or_default and device not in self._names else device
            warm_up()
            forget_strikes(self.mixer)
            self._open_stream()
        except NoPortAudio as error:
            self._problem = str(error)
        except WorkbenchError as error:
            self._problem = str(error)
            self._retry_at = time.monotonic() + self._retry_wait
            self._retry_wait = min(2 * self._retry_wait, _RETRY_SECONDS[1])
        else:
            self._problem, self._retry_at, self._retry_wait = "", float("inf"), _RETRY_SECONDS[0]

    def _open_stream(self) -> None:
        if not self._closed:
            self._stream = open_stream("output", self.device, _BUFFERED_BLOCKS, self._make_stream)
            self._progress = int(self.mixer["delivered"]), time.monotonic()
            self._needed_until = max(self._needed_until, time.monotonic() + _AWAKE_AFTER_OPENING_SECONDS)

    def _make_stream(self, portaudio: Any, description: Description, rate: int) -> Stream:
        from dsp.live.mixer import stream_callback

        channels = min(description["max_output_channels"], 2)
        set_format(self.mixer, rate, channels)
        block = _QUANTA_PER_BLOCK * int(self.mixer["quantum"])
        self.player.start(rate)
        # sounddevice's documented way to a callback in machine code is its base class.
        stream = portaudio._StreamBase(
            "output",
            device=description["index"],
            samplerate=rate,
            channels=channels,
            dtype="float32",
            blocksize=block,
            latency=_BUFFERED_BLOCKS * block / rate,
            callback=stream_callback().address,
            userdata=portaudio._ffi.cast("void *", np.asarray(self.mixer.base).ctypes.data),
        )
        stream.mixer = self.mixer  # its memory must outlive even a stream that had to be abandoned
        return stream

    def _close_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            close_stream(stream)
