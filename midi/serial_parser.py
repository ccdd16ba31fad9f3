"""Raw MIDI bytes to messages.

`mido.Parser` drops running-status messages and any message with a clock byte inside it, and that is
most of what a real keyboard sends down a wire.
"""

from functools import lru_cache

from mido import Message

_SYSEX = 0xF0
_SYSEX_END = 0xF7
_FIRST_REALTIME = 0xF8
_REALTIME = (0xF8, 0xFA, 0xFB, 0xFC, 0xFE, 0xFF)
_DATA_BYTES = {status: 1 if 0xC0 <= status < 0xE0 else 2 for status in range(0x80, 0xF0)}
_DATA_BYTES |= {0xF1: 1, 0xF2: 2, 0xF3: 1, 0xF6: 0}
MAX_SYSEX_BYTES = 65536


@lru_cache(maxsize=4096)
def _decode(*data: int) -> Message:
    """Copying a message is several times quicker than checking a new one."""
    return Message.from_bytes(data)


class SerialParser:
    """Feed it bytes in pieces of any size. `stray` counts those that belonged to no message."""

    def __init__(self) -> None:
        self.stray = 0
        self._status = 0
        self._data = bytearray()
        self._unproven = False  # a status byte has come, but no whole message with it yet

    def feed(self, data: bytes) -> list[Message]:
        messages = []
        for byte in data:
            if byte >= _FIRST_REALTIME:  # may come between any two bytes, and disturbs nothing
                if byte in _REALTIME:
                    messages.append(_decode(byte).copy())
                else:
                    self.stray += 1
                continue
            if byte < 0x80:
                self._take_data(byte)
            elif byte == _SYSEX_END and self._status == _SYSEX:
                messages.append(Message("sysex", data=self._data))
                self._finish()
            else:
                self._start(byte)
            if len(self._data) == _DATA_BYTES.get(self._status):
                messages.append(_decode(self._status, *self._data).copy())
                self._finish()
        return messages

    def _take_data(self, byte: int) -> None:
        if len(self._data) == MAX_SYSEX_BYTES:
            self._abandon()
        if self._status:
            self._data.append(byte)
        else:
            self.stray += 1

    def _start(self, status: int) -> None:
        self._abandon()
        if status in _DATA_BYTES or status == _SYSEX:
            self._status, self._unproven = status, True
        else:
            self.stray += 1

    def _finish(self) -> None:
        self._data.clear()
        self._unproven = False
        if self._status >= _SYSEX:  # only channel messages have running status
            self._status = 0

    def _abandon(self) -> None:
        self.stray += len(self._data) + self._unproven
        self._finish()
        self._status = 0
