"""A keyboard on a real JACK port, a serial cable on a pty, and the real firmware in a simulated Uno."""

import os
import pty
import subprocess
import threading
import tty
from pathlib import Path

from midi.notes import NoteState
from midi.sources.link import State
from workbench.paths import ASSETS

ARDUINO_TOOLS = ("arduino-builder", "avr-gcc", "gcc")


class Keyboard:
    """Plugged in for as long as its `with` block lasts."""

    def __init__(self, client="rig"):
        self._client = client
        self.name = f"{client}:kbd"

    def __enter__(self):
        import rtmidi

        self._output = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, self._client)
        self._output.open_virtual_port("kbd")
        return self

    def __exit__(self, *_):
        self._output.close_port()
        self._output.delete()

    def send(self, *messages):
        for message in messages:
            self._output.send_message(bytes.fromhex(message))


class Cable:
    """A serial port that comes and goes at `path`, as a USB one does."""

    def __init__(self, path):
        self.path = str(path)

    def __enter__(self):
        self.far_end, self._near_end = pty.openpty()
        tty.setraw(self._near_end)
        Path(self.path).symlink_to(os.ttyname(self._near_end))
        return self

    def __exit__(self, *_):
        Path(self.path).unlink()
        os.close(self._near_end)
        os.close(self.far_end)

    def send(self, data):
        os.write(self.far_end, bytes.fromhex(data) if isinstance(data, str) else data)


class Ear:
    """A receiver that keeps what it is told."""

    def __init__(self):
        self.messages, self.statuses = [], []
        self.notes = NoteState()
        self._lock = threading.Lock()

    def receive(self, source, message):
        with self._lock:
            self.notes.apply(message, source)
            self.messages.append(message)

    def report(self, source, status):
        with self._lock:
            if status.state is not State.OPEN:
                self.notes.clear(source)
            self.statuses.append(status)

    @property
    def state(self):
        return self.statuses[-1].state if self.statuses else None


class Silent:
    """Stands in for the sound engine's instrument."""

    sound = "off"

    def __init__(self):
        self.messages = []
        self.send = self.messages.append


def build_uno(sketch, folder):
    """The command that runs a shipped sketch; see simulated_uno.c for the arguments that follow."""
    hardware = ["-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"]
    # Debian's core needs this macro, which Debian's avr-gcc lacks.
    options = ["-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__", "-build-path", folder]
    source = ASSETS / "arduino" / sketch / f"{sketch}.ino"
    builder = ["arduino-builder", "-compile", "-tools", "/usr/bin", "-fqbn", "arduino:avr:uno"]
    subprocess.run([*builder, *hardware, *options, source], check=True)
    simulator = Path(__file__).with_name("simulated_uno.c")
    subprocess.run(["gcc", "-O2", simulator, "-o", folder / "uno", "-lsimavr", "-lelf"], check=True)
    return [folder / "uno", folder / f"{sketch}.ino.elf"]
