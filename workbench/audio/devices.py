"""PortAudio, which may be missing, and its devices, which come and go. Calls here may block."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from workbench.errors import WorkbenchError

Direction = Literal["input", "output"]
Description = dict[str, Any]  # of a device, by sounddevice
Stream = Any  # a sounddevice stream

_CLOSE_SECONDS = 1.0
_lock = threading.RLock()  # PortAudio is not thread-safe
_open_streams: set[Stream] = set()
_old_libraries: list[Any] = []  # kept loaded, for the threads that may be stuck in them


class NoPortAudio(WorkbenchError):
    """Unlike a device, it will not turn up by waiting."""


def device_names(direction: Direction) -> list[str]:
    """Look for "input" or "output" devices. Raises WorkbenchError if PortAudio is missing."""
    with _lock:
        loaded, portaudio = "sounddevice" in sys.modules, _portaudio()
        if loaded and not _open_streams:
            # PortAudio looks for devices only as it starts, and restarting it would end any open stream.
            with contextlib.suppress(OSError, portaudio.PortAudioError):
                if _has_lost_jack(portaudio):
                    _start_afresh(portaudio)
                else:
                    with contextlib.suppress(portaudio.PortAudioError):
                        portaudio._terminate()
                    portaudio._initialize()
        try:
            if _jack(portaudio):
                atexit.unregister(portaudio._exit_handler)
                atexit.unregister(_leave_jack)
                atexit.register(_leave_jack)
            return list(_devices(portaudio, direction))
        except portaudio.PortAudioError as error:
            raise WorkbenchError(f"The sound system does not answer: {error}") from None


def open_stream(
    direction: Direction, name: str | None, blocks: int, make: Callable[[Any, Description, int], Stream]
) -> Stream:
    """Start `make(sounddevice, description, rate)` on the named device, or on the system's default.

    `blocks` is how many of the callback's blocks make up the latency that `make` asks for.
    """
    kind = "microphone" if direction == "input" else "sound output"
    with _lock:
        portaudio = _portaudio()
        try:
            if name is None:
                description = portaudio.query_devices(kind=direction)
            else:
                description = _devices(portaudio, direction)[name]
        except (KeyError, portaudio.PortAudioError):
            missing = f"No {kind} was found" if name is None else f"The {kind} “{name}” is not connected"
            raise WorkbenchError(f"{missing}. Plug one in, or choose another.") from None
        stream = None
        try:
            rate = round(description["default_samplerate"])
            if is_alsa(description):
                rate = _prepare_alsa(portaudio, direction, description, blocks)
            stream = make(portaudio, description, rate)
            _open_streams.add(stream)
            stream.start()
        except (portaudio.PortAudioError, ValueError) as error:
            if stream is not None:
                close_stream(stream)
            raise WorkbenchError(f"Cannot open the {kind} “{description['name']}”: {error}") from None
        return stream


def close_stream(stream: Stream) -> None:
    """Close a stream, or abandon it if its driver hangs, as JACK's does once the server has died."""

    def close() -> None:
        stream.close()
        _open_streams.discard(stream)

    with _lock:
        closer = threading.Thread(target=close, name="close stream", daemon=True)
        closer.start()
        closer.join(_CLOSE_SECONDS)
        if closer.is_alive():
            portaudio = _portaudio()
            atexit.unregister(portaudio._exit_handler)  # shutting PortAudio down would hang too
            with contextlib.suppress(OSError, portaudio.PortAudioError):
                _start_afresh(portaudio)
                _open_streams.discard(stream)


def _jack(portaudio: Any) -> Description | None:
    return next((api for api in portaudio.query_hostapis() if api["name"].startswith("JACK")), None)


def _has_lost_jack(portaudio: Any) -> bool:
    """If so, shutting PortAudio down would abort the whole program, even if JACK was never played on."""
    jack = None
    try:
        if jack := _jack(portaudio):
            device = jack["default_output_device"]
            portaudio.RawOutputStream(device=device, channels=1, callback=lambda *_: None).close()
    except portaudio.PortAudioError:
        return jack is not None
    return False


def _leave_jack() -> None:
    """A client that just vanishes can freeze the server for 5 s, but the server may be gone by now."""
    portaudio = _portaudio()
    with contextlib.suppress(portaudio.PortAudioError):
        if not _open_streams and not _has_lost_jack(portaudio):
            portaudio._terminate()


def _start_afresh(portaudio: Any) -> None:
    """Go on with a new copy of the library, in place of one that cannot be shut down. On Linux only."""
    if not (library := re.search(r"/.*/libportaudio\S*", Path("/proc/self/maps").read_text())):
        raise OSError("PortAudio's file was not found")
    copy = Path(f"/proc/self/fd/{os.memfd_create('portaudio')}")
    copy.write_bytes(Path(library[0]).read_bytes())
    _old_libraries.append(portaudio._lib)
    portaudio._libname, portaudio._lib = str(copy), portaudio._ffi.dlopen(str(copy))
    portaudio._initialize()


def is_alsa(description: Description) -> bool:
    return bool(_portaudio().query_hostapis(description["hostapi"])["name"] == "ALSA")


def _prepare_alsa(portaudio: Any, direction: Direction, description: Description, blocks: int) -> int:
    """Ask to be woken for every block, not four times a buffer. Gives the rate to use."""
    library = ctypes.CDLL(portaudio._libname)
    library.PaAlsa_SetNumPeriods(blocks + 1)
    # ALSA would print every underrun. Its handler runs on the sound's thread, so it is a harmless C function.
    library.snd_lib_error_set_handler(library.getpid)
    # ALSA calls 44.1 kHz the default wherever it is possible, though servers and chips mostly run at 48.
    try:
        getattr(portaudio, f"check_{direction}_settings")(description["index"], 1, samplerate=48_000)
    except portaudio.PortAudioError:
        return round(description["default_samplerate"])
    return 48_000


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        raise NoPortAudio(
            "There is no sound because the PortAudio library is missing. "
            "On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from None
    except Exception as error:  # its PortAudioError, a class that the failed import takes with it
        raise WorkbenchError(f"There is no sound because the sound system did not start: {error}") from None
    return sounddevice


def _devices(portaudio: Any, direction: Direction) -> dict[str, Description]:
    """By name. Windows offers each device through several drivers; the first is the default's."""
    found: dict[str, Description] = {}
    for description in portaudio.query_devices():
        if description[f"max_{direction}_channels"]:
            found.setdefault(description["name"], description)
    return found
