"""The libopus inside PyAV's wheel, called directly. Through FFmpeg it would decode at 48 kHz, several times
more slowly, which would flatter us."""

import ctypes
from functools import cache
from pathlib import Path

import av
import numpy as np

from dsp.arrays import Floats

_VOIP, _SET_BITRATE, _SET_COMPLEXITY, _SET_VBR_CONSTRAINT = 2048, 4002, 4010, 4020


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(next(Path(av.__file__).parent.parent.glob("av.libs/libopus*"))))


def encode(clip: Floats, rate: int, kbps: int) -> list[bytes]:
    """Packets of 60 ms."""
    opus, size, packet = _library(), rate * 60 // 1000, ctypes.create_string_buffer(1500)
    state = ctypes.create_string_buffer(opus.opus_encoder_get_size(1))
    opus.opus_encoder_init(state, rate, 1, _VOIP)
    for request, value in ((_SET_BITRATE, kbps * 1000), (_SET_COMPLEXITY, 10), (_SET_VBR_CONSTRAINT, 0)):
        opus.opus_encoder_ctl(state, request, value)
    samples = np.ctypeslib.as_ctypes(clip)
    return [
        ctypes.string_at(
            packet, opus.opus_encode_float(state, ctypes.byref(samples, 4 * start), size, packet, 1500)
        )
        for start in range(0, len(clip) - size + 1, size)
    ]


def decode(packets: list[bytes], rate: int) -> Floats:
    opus, size = _library(), rate * 60 // 1000
    state = ctypes.create_string_buffer(opus.opus_decoder_get_size(1))
    opus.opus_decoder_init(state, rate, 1)
    clip = np.empty(len(packets) * size, np.float32)
    samples = np.ctypeslib.as_ctypes(clip)
    for index, packet in enumerate(packets):
        opus.opus_decode_float(state, packet, len(packet), ctypes.byref(samples, 4 * index * size), size, 0)
    return clip
