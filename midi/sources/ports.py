"""The computer's MIDI ports: which there are, and a link to each that is wanted."""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from midi.errors import MidiError
from midi.sources.link import RETRY_SECONDS, Link, Receiver, State, Status

_SCRIPT = Path(__file__).with_name("rtmidi_process.py")
# ALSA and Windows end a name with numbers that change when the cable goes into another socket.
_SOCKET_NUMBERS = re.compile(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$")
# JACK's copies of ALSA's ports. With both open, each note would come twice.
_BRIDGED = ("a2j:", "Midi-Bridge:", "system:midi_capture")
_NO_SYSTEM = "No MIDI system is running." + (
    " Load ALSA's sequencer (sudo modprobe snd-seq) or start JACK." if sys.platform == "linux" else ""
)


def stable_name(port: str) -> str:
    return _SOCKET_NUMBERS.sub("", port)


def is_loopback(name: str) -> bool:
    """ALSA always lists this port, though nobody plays it."""
    return "Midi Through" in name


class _Address(NamedTuple):
    api: int
    port: str


class _Child:
    """One run of rtmidi_process.py."""

    def __init__(self, *arguments: object) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(_SCRIPT), *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends this in good order
        )
        assert self._process.stdin and self._process.stdout
        self._lifeline, self.output = self._process.stdin, self._process.stdout

    def stop(self) -> None:
        self._lifeline.close()
        try:
            self._process.wait(1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class PortLink(Link):
    def __init__(self, name: str, address: _Address, receiver: Receiver) -> None:
        super().__init__(name, receiver)
        self.address = address

    def _open(self) -> None:
        self._child = _Child(*self.address)
        answer = self._child.output.readline()
        if answer != b"\n":
            self._release()
            raise MidiError(f"Cannot open {self.name}: {answer.decode().strip() or 'its driver failed'}")

    def _read(self) -> bytes:
        return self._child.output.read1()  # type: ignore[attr-defined]

    def _interrupt(self) -> None:
        self._child.stop()

    def _release(self) -> None:
        self._child.stop()
        self._child.output.close()


class Ports:
    """Follows the ports as they come and go, and keeps open those whose name `wanted` accepts.

    names: the ports there are now.
    problem: why there can be none, or "".
    """

    def __init__(
        self, receiver: Receiver, wanted: Callable[[str], bool], on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.names: tuple[str, ...] = ()
        self.problem = ""
        self._listed = threading.Event()
        self._receiver, self._wanted, self._on_change = receiver, wanted, on_change
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._systems: list[int] = []
        self._answers: dict[int, list[str] | None] = {}  # None where the system is not running
        self._watchers: dict[int, _Child] = {}
        self._links: dict[str, PortLink] = {}

    def start(self) -> None:
        try:
            self._systems = _midi_systems()
        except ImportError as error:
            self.problem = f"MIDI ports cannot be used: {error}. On Debian or Ubuntu, install libasound2."
            self._listed.set()
            self._on_change()
        for api in self._systems:
            threading.Thread(target=self._watch, args=(api,), name="MIDI ports", daemon=True).start()

    def start_and_list(self) -> tuple[str, ...]:
        """Start, and wait for the first list. Raises MidiError if there is no MIDI system."""
        self.start()
        if not self._listed.wait(10):
            raise MidiError("The MIDI system does not answer.")
        if self.problem:
            raise MidiError(self.problem)
        return self.names

    def open_only(self, wish: str) -> None:
        """Start, and follow the one port whose name is, or holds, `wish`."""
        names = self.start_and_list()
        exact = [name for name in names if name in (wish, stable_name(wish))]
        matches = exact or [name for name in names if wish.casefold() in name.casefold()]
        if len(matches) != 1:
            problem = "More than one MIDI port matches" if matches else "No MIDI port is called"
            raise MidiError(f"{problem} '{wish}'. Ports: {', '.join(matches or names) or 'none'}")
        self._wanted = lambda name: name == matches[0]
        self.refresh()

    def refresh(self) -> None:
        """Open and close links to match the ports there are, and the answers that `wanted` gives now."""
        with self._lock:
            present = self._addresses()
            self.names = tuple(present)
            keep = {} if self._closing.is_set() else {n: a for n, a in present.items() if self._wanted(n)}
            for name, link in list(self._links.items()):
                if keep.get(name) != link.address:
                    self._links.pop(name).close()
                    status = Status(State.CLOSED) if name in present else Status.unplugged(name)
                    self._receiver.report(name, status)
            for name in keep.keys() - self._links.keys():
                self._links[name] = PortLink(name, keep[name], self._receiver)
                self._links[name].start()

    def close(self) -> None:
        with self._lock:
            self._closing.set()
            self.refresh()
            for watcher in self._watchers.values():
                watcher.stop()

    def _addresses(self) -> dict[str, _Address]:
        found: dict[str, _Address] = {}
        running = [api for api in self._systems if self._answers.get(api) is not None]
        for api in running:
            for port in self._answers[api] or ():
                if api != running[0] and port.startswith(_BRIDGED):
                    continue
                name, twin = stable_name(port), 1
                while name in found:
                    twin += 1
                    name = f"{stable_name(port)} ({twin})"
                found[name] = _Address(api, port)
        return found

    def _watch(self, api: int) -> None:
        while True:
            with self._lock:
                if self._closing.is_set():
                    return
                watcher = self._watchers[api] = _Child(api)
            with watcher.output:
                for line in watcher.output:
                    self._take(api, json.loads(line).get("ports"))
            with self._lock:
                watcher.stop()
                if api not in self._answers:
                    self._take(api, None)
            self._closing.wait(RETRY_SECONDS)

    def _take(self, api: int, ports: list[str] | None) -> None:
        with self._lock:
            self._answers[api] = ports
            if len(self._answers) < len(self._systems):
                return
            self.problem = _NO_SYSTEM if all(answer is None for answer in self._answers.values()) else ""
            self.refresh()
        self._listed.set()
        self._on_change()


class _Nobody:
    def receive(self, source: str, message: object) -> None: ...

    def report(self, source: str, status: Status) -> None: ...


def port_names() -> tuple[str, ...]:
    """The input ports there are now. Raises MidiError if there is no MIDI system."""
    with contextlib.closing(Ports(_Nobody(), lambda name: False)) as ports:
        return ports.start_and_list()


def _midi_systems() -> list[int]:
    """All that RtMidi was built for, unless mido's MIDO_BACKEND names one."""
    import rtmidi

    chosen = getattr(rtmidi, "API_" + os.environ.get("MIDO_BACKEND", "").partition("/")[2], None)
    return [chosen] if chosen else rtmidi.get_compiled_api()
