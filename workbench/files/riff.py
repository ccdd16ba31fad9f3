"""What FFmpeg does not notice about a WAV file: that its header was never finished."""

import re
from enum import Enum, auto
from io import BufferedReader

_HEADER_BYTES = 4096
_MOST_PADDING = 4096
_TAG = re.compile(rb"\0?[A-Za-z_]{2}[A-Za-z0-9]")  # such as ID3 or LIST


class Ending(Enum):
    AS_STATED = auto()
    EARLY = auto()
    LATE = auto()
    """The recorder died and left the sizes of an earlier moment. The audio runs to the end of the file."""


def is_wav(file: BufferedReader) -> bool:
    header = file.peek(12)
    return header.startswith((b"RIFF", b"RF64")) and header[8:12] == b"WAVE"


def find_ending(file: BufferedReader, size: int) -> Ending:
    """Where a WAV file of `size` bytes ends, against what its header says."""
    header = file.peek(_HEADER_BYTES)
    if header.startswith(b"RF64"):
        stated = _number(header[20:28]) + 8
        if not _number(header[28:36]):
            return Ending.LATE
    else:
        stated, data = _number(header[4:8]) + 8, header.find(b"data")
        audio_bytes = _number(header[data + 4 : data + 8])
        if data > 0 and not audio_bytes:
            return Ending.LATE if size > max(stated, data + 8) else Ending.AS_STATED
        if data + 8 + audio_bytes == stated and size > stated + _MOST_PADDING:
            file.seek(stated)
            is_tag = _TAG.match(file.read(5))
            file.seek(0)
            return Ending.AS_STATED if is_tag else Ending.LATE
    # Some writers count the first eight bytes too, or leave out the last byte of padding.
    return Ending.EARLY if stated > size + 9 else Ending.AS_STATED


def _number(octets: bytes) -> int:
    return int.from_bytes(octets, "little")
