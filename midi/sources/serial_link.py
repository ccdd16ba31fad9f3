"""Raw MIDI over a serial port, as the Arduino bridge sends it."""

import errno
import os

import serial
from mido import Message
from serial.tools import list_ports

from midi.errors import MidiError
from midi.serial_parser import SerialParser
from midi.sources.link import Link, Receiver, State, Status

BRIDGE_BAUD = 115200
BAUD_RATES = (9600, 19200, 31250, 38400, 57600, BRIDGE_BAUD, 230400)
MAX_BAUD = 12_000_000

# Each senseless byte adds one to the noise score, and each good one takes a little off.
_NOISE_ALARM = 16
_NOISE_CEILING = 24
_GOOD_BYTE_CREDIT = 0.25
# Read too fast, MIDI turns into runs of equal bits, which parse as notes off both ends of a piano,
# and as one program change after another.
_FALSE_NOTES = (0x00, 0x78, 0x7C, 0x7E, 0x7F)
_FALSE_PROGRAMS = (0x00, 0x38, 0x3C, 0x78)
_ADVICE = {
    errno.EACCES: "permission denied. On Linux, join the dialout group and log in again",
    errno.EBUSY: "another program is using it",
    errno.EWOULDBLOCK: "another program is using it",
}


def serial_ports() -> dict[str, str]:
    """Path to description, with USB devices first."""
    found = sorted(list_ports.comports(), key=lambda port: (port.vid is None, port.device))
    return {port.device: "" if port.description == "n/a" else port.description for port in found}


class SerialLink(Link):
    """Silence is never an error: an Uno says nothing for two seconds after its port is opened."""

    def __init__(self, path: str, baud: int, receiver: Receiver) -> None:
        super().__init__(path, receiver)
        self.baud = baud
        self._port = serial.Serial(exclusive=True)
        self._noise = 0.0
        self._last_status = 0

    def _open(self) -> None:
        self._noise = 0.0
        try:
            self._port.port, self._port.baudrate = self.name, self.baud
            self._port.open()
        except (OSError, ValueError) as error:
            raise MidiError(f"Cannot open {self.name}: {_cause(error)}") from error

    def _read(self) -> bytes:
        first = self._port.read(1)
        return first + self._port.read(self._port.in_waiting)

    def _interrupt(self) -> None:
        self._port.cancel_read()

    def _release(self) -> None:
        self._port.close()

    def _parse(self, parser: SerialParser, data: bytes) -> list[Message]:
        """Noise parses into random notes now and then. Hold those back, and name the likely cause."""
        before = parser.stray
        messages = parser.feed(data)
        senseless = parser.stray - before
        implausible = sum(map(self._implausible, messages))
        if senseless or self._noise:  # on a line that parses cleanly, even the oddest note is meant
            senseless += 3 * implausible
        score = self._noise + senseless - _GOOD_BYTE_CREDIT * max(len(data) - senseless, 0)
        self._noise = min(max(score, 0), _NOISE_CEILING)
        if senseless and self._noise >= _NOISE_ALARM:
            likely = 31250 if self.baud == BRIDGE_BAUD else BRIDGE_BAUD
            text = f"{self.name} sends noise at {self.baud} baud. The baud rate may be wrong: try {likely}."
            self._report(Status(State.NOISY, text))
            return []
        if not senseless and (not self._noise or any(message.type == "note_on" for message in messages)):
            self._report(Status(State.OPEN))
        return messages

    def _implausible(self, message: Message) -> bool:
        if message.is_realtime:
            return False
        status = message.bytes()[0]
        repeated, self._last_status = status == self._last_status, status
        if message.type == "program_change":
            return repeated and message.program in _FALSE_PROGRAMS
        return getattr(message, "note", None) in _FALSE_NOTES


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return _ADVICE.get(error.errno, os.strerror(error.errno).lower())
    return "it is not a serial port" if "Could not configure port" in str(error) else str(error)
