"""What all sources share: whom they tell, and how a stream of bytes is kept connected."""

import threading
from abc import ABC, abstractmethod
from enum import Enum
from typing import NamedTuple, Protocol

from mido import Message

from midi.errors import MidiError
from midi.serial_parser import SerialParser

RETRY_SECONDS = 0.5


class State(Enum):
    OPEN = "open"
    NOISY = "noisy"  # bytes arrive, but they are not MIDI
    LOST = "lost"  # it was open, and is being waited for
    FAILED = "failed"  # it has not opened yet, and is being tried again
    CLOSED = "closed"


class Status(NamedTuple):
    state: State
    text: str = ""

    @classmethod
    def unplugged(cls, source: str) -> "Status":
        return cls(State.LOST, f"{source} was unplugged. It will reconnect by itself.")


class Receiver(Protocol):
    """Called on the source's thread. Any status but OPEN means that the source's notes have ended."""

    def receive(self, source: str, message: Message) -> None: ...

    def report(self, source: str, status: Status) -> None: ...


class Link(ABC):
    """A thread that reads raw MIDI from a device, and opens it again whenever it is lost."""

    def __init__(self, name: str, receiver: Receiver) -> None:
        self.name = name
        self._receiver = receiver
        self._status: Status | None = None
        self._closing = threading.Event()
        self._device_lock = threading.Lock()  # keeps _interrupt and _release apart
        self._connected = False
        self._thread = threading.Thread(target=self._run, name=f"MIDI in: {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Stop. Nothing is delivered afterwards, and the caller reports why."""
        self._closing.set()
        with self._device_lock:
            if self._connected:
                self._interrupt()
        self._thread.join(timeout=2)

    @abstractmethod
    def _open(self) -> None:
        """Raises MidiError."""

    @abstractmethod
    def _read(self) -> bytes:
        """Wait for bytes. Returns none, or raises OSError, once the device is gone."""

    @abstractmethod
    def _interrupt(self) -> None:
        """Make `_read` return, from another thread."""

    @abstractmethod
    def _release(self) -> None: ...

    def _parse(self, parser: SerialParser, data: bytes) -> list[Message]:
        return parser.feed(data)

    def _report(self, status: Status) -> None:
        if status != self._status and not self._closing.is_set():
            self._status = status
            self._receiver.report(self.name, status)

    def _run(self) -> None:
        was_open = False
        while not self._closing.is_set():
            try:
                self._open()
            except MidiError as error:
                if not was_open:
                    self._report(Status(State.FAILED, str(error)))
            else:
                was_open = True
                self._pump()
                self._report(Status.unplugged(self.name))
            self._closing.wait(RETRY_SECONDS)

    def _pump(self) -> None:
        self._connected = True
        parser = SerialParser()
        try:
            self._report(Status(State.OPEN))
            while not self._closing.is_set() and (data := self._read_or_nothing()):
                for message in self._parse(parser, data):
                    self._receiver.receive(self.name, message)
        finally:
            with self._device_lock:
                self._connected = False
                self._release()

    def _read_or_nothing(self) -> bytes:
        try:
            return self._read()
        except OSError:
            return b""
