"""The .lpcw file: a header, one payload per segment, and a checksum. See docs/file-format.md."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dsp.errors import FormatError, SettingError, require_intact
from dsp.methods import METHODS, get_method, make_settings
from dsp.settings import Settings

MAGIC = b"LPCW"
VERSION = 1
MAX_SAMPLES = 2**30
_CHECKSUM = struct.Struct("<I")
_FLOAT = struct.Struct("<f")


@dataclass(frozen=True)
class Contents:
    settings: Settings
    length: int
    payloads: list[bytes]


def write(settings: Settings, length: int, payloads: Iterable[bytes]) -> Iterator[bytes]:
    """The file's bytes, piece by piece."""
    header = _header(settings, length)
    checksum = zlib.crc32(header)
    yield header
    for payload in payloads:
        piece = _varint(len(payload)) + payload
        checksum = zlib.crc32(piece, checksum)
        yield piece
    yield _CHECKSUM.pack(checksum)


def file_size(settings: Settings, length: int, payload_sizes: Iterable[int]) -> int:
    return len(_header(settings, length)) + sum(map(segment_size, payload_sizes)) + _CHECKSUM.size


def segment_size(payload_size: int) -> int:
    return len(_varint(payload_size)) + payload_size


def read(data: bytes) -> Contents:
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise FormatError("this is not an .lpcw file" if data else "the .lpcw data is empty")
    reader = _Reader(data)
    version, number = reader.take(len(MAGIC) + 2)[-2:]
    names = {entry.number: name for name, entry in METHODS.items()}
    if version > VERSION:
        raise FormatError(f"this .lpcw file has format version {version}; it needs a newer workbench")
    require_intact(version == VERSION, "its format version is 0")
    intact = data[-_CHECKSUM.size :] == _CHECKSUM.pack(zlib.crc32(memoryview(data)[: -_CHECKSUM.size]))
    if number not in names:
        require_intact(intact, "its checksum does not match")
        raise FormatError(f"this .lpcw file uses method number {number}; it needs a newer workbench")

    method = get_method(names[number])
    rate, length = reader.varint(), reader.varint()
    values = {it.name: reader.varint() if it.whole else reader.float() for it in method.settings}
    try:
        settings = make_settings(names[number], rate, **values)
    except SettingError as error:
        raise FormatError(f"the .lpcw data is damaged: {error}") from error
    require_intact(0 < length <= MAX_SAMPLES, f"it claims to hold {length} samples")
    payloads = [reader.take(reader.varint()) for _ in method.spans(length, settings)]
    reader.take(_CHECKSUM.size)
    require_intact(intact, "its checksum does not match")
    require_intact(reader.position == len(data), "there are bytes after its last segment")
    return Contents(settings, length, payloads)


def _header(settings: Settings, length: int) -> bytes:
    header = (
        MAGIC + bytes([VERSION, METHODS[settings.method].number]) + _varint(settings.rate) + _varint(length)
    )
    for setting in get_method(settings.method).settings:
        value = getattr(settings, setting.name)
        header += _varint(value) if setting.whole else _FLOAT.pack(value)
    return header


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


@dataclass
class _Reader:
    data: bytes
    position: int = 0

    def take(self, count: int) -> bytes:
        if self.position + count > len(self.data):
            raise FormatError("the .lpcw data is cut short or damaged: it ends too early")
        self.position += count
        return self.data[self.position - count : self.position]

    def varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                break
        require_intact(byte < 128, "a number in it is too long")
        return value

    def float(self) -> float:
        return float(_FLOAT.unpack(self.take(_FLOAT.size))[0])
