"""Everything that is heard: the player's decks plus the instrument, limited, at the chosen volume."""

from functools import cache
from typing import Any

import numpy as np
from numba import carray, types

from dsp.kernel import kernel, native_callback
from dsp.live.instrument import add_instrument
from dsp.live.playback import play_decks
from dsp.live.state import MIXER, TAPE_FRAMES, Record
from dsp.live.voices import approach

CEILING = 0.98
_RECOVERY_SECONDS = 0.15
_VOLUME_SECONDS = 0.01
_OUTPUT_UNDERFLOW = 4  # PortAudio's status flag


@kernel(_nrt=False)
def mix(mixer: Record, out: np.ndarray) -> None:
    """Fill `out` with interleaved frames. How a stretch of time is cut into calls does not change it."""
    quantum, channels, unsent, ready = mixer["quantum"], mixer["channels"], mixer["unsent"], mixer["ready"]
    frames = len(out) // channels
    for frame in range(frames):
        if unsent == 0:
            _make_quantum(mixer)
            unsent = quantum
        for channel in range(channels):
            out[frame * channels + channel] = ready[quantum - unsent]
        unsent -= 1
    mixer["unsent"] = unsent
    mixer["delivered"] += frames


@kernel(_nrt=False)
def _make_quantum(mixer: Record) -> None:
    rate, quantum = mixer["rate"], mixer["quantum"]
    newest, delayed, ready = mixer["newest"][:quantum], mixer["delayed"], mixer["ready"]
    play_decks(mixer["playback"], rate, newest)
    add_instrument(mixer["instrument"], rate, newest)

    # The limiter looks one quantum ahead, so its gain is down before a peak arrives.
    peak = CEILING
    for n in range(quantum):
        if not np.isfinite(newest[n]):
            newest[n] = 0.0
        peak = max(peak, abs(newest[n]), abs(delayed[n]))
    gain, volume = mixer["limiter_gain"], mixer["glided_volume"]
    next_gain = min(_toward(gain, 1.0, quantum / rate, _RECOVERY_SECONDS), CEILING / peak)
    next_volume = _toward(volume, mixer["volume"], quantum / rate, _VOLUME_SECONDS)
    for n in range(quantum):
        share = (n + 1) / quantum
        value = delayed[n] * ((1.0 - share) * gain + share * next_gain)
        if mixer["taping"]:
            mixer["tape"][mixer["taped"] % TAPE_FRAMES] = value
            mixer["taped"] += 1
        ready[n] = value * (volume + share * (next_volume - volume))
        delayed[n] = newest[n]
    mixer["limiter_gain"], mixer["glided_volume"] = next_gain, next_volume


@kernel(_nrt=False)
def _toward(value: float, target: float, seconds: float, time_constant: float) -> float:
    if abs(target - value) < 1e-4:
        return target
    return value + approach(seconds, time_constant) * (target - value)


@cache
def stream_callback() -> Any:
    """PortAudio's callback. It never takes the GIL, so no Python code can make the sound drop out."""
    pointer, count = types.voidptr, types.ulong
    return native_callback(types.intc(pointer, pointer, count, pointer, count, pointer), _fill_stream)


def _fill_stream(_input: Any, output: Any, frames: int, _time: Any, status: int, mixer_address: Any) -> int:
    mixer = carray(mixer_address, 1, MIXER)[0]
    if status & _OUTPUT_UNDERFLOW:
        mixer["underruns"] += 1
    mix(mixer, carray(output, np.int64(frames) * mixer["channels"], np.float32))
    return 0
