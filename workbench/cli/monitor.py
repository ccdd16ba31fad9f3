from __future__ import annotations

import json
import sys
from contextlib import ExitStack, closing, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from mido import Message

    from midi.sources.link import Status


def monitor(
    port: Annotated[
        str | None, typer.Option(metavar="NAME", help="A MIDI port's name, or a part of it.")
    ] = None,
    serial: Annotated[
        str | None, typer.Option(metavar="PATH", help="A serial port, such as /dev/ttyACM0.")
    ] = None,
    baud: Annotated[
        int | None, typer.Option(metavar="N", help="The serial port's rate; 115200 if not given.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each line as a JSON object.")] = False,
) -> None:
    """Print the notes and the chord whenever they change, until Ctrl-C."""
    from midi.sources.serial_link import BRIDGE_BAUD, MAX_BAUD, SerialLink

    if (port is None) == (serial is None):
        raise WorkbenchError("Give either --port NAME or --serial PATH; `workbench devices` lists both kinds")
    if baud is not None and serial is None:
        raise WorkbenchError("--baud applies only to --serial")
    if baud is not None and not 1 <= baud <= MAX_BAUD:
        raise WorkbenchError(f"--baud must be from 1 to {MAX_BAUD}, not {baud}")

    printer = _Printer(as_json)
    with ExitStack() as stack, suppress(KeyboardInterrupt, BrokenPipeError):
        if serial is not None:
            stack.enter_context(closing(SerialLink(serial, baud or BRIDGE_BAUD, printer))).start()
        elif port is not None:
            from midi.sources.ports import Ports

            stack.enter_context(closing(Ports(printer, lambda name: False))).open_only(port)
        printer.run()


class _Printer:
    """Takes messages on the source's thread, and prints on the caller's."""

    def __init__(self, as_json: bool) -> None:
        from midi.notes import NoteState

        self._as_json = as_json
        self._notes = NoteState()
        self._events: SimpleQueue[Message | Status] = SimpleQueue()
        self._opened = False

    def receive(self, source: str, message: Message) -> None:
        self._events.put(message)

    def report(self, source: str, status: Status) -> None:
        self._events.put(status)

    def run(self) -> None:
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C cannot end a wait that has no timeout
                self._take(self._events.get(timeout=0.5))

    def _take(self, event: Message | Status) -> None:
        from midi.sources.link import State, Status

        before, opening = self._notes.sounding, False
        if not isinstance(event, Status):
            self._notes.apply(event)
        elif event.state is State.OPEN:
            opening = self._opened = True
        elif self._opened:
            print(event.text, file=sys.stderr, flush=True)
            self._notes.clear()
        else:
            raise WorkbenchError(event.text)
        if opening or self._notes.sounding != before:
            typer.echo(self._line().encode())  # as bytes, since a pipe's encoding may have no sharps

    def _line(self) -> str:
        from midi.chords import name_chord
        from midi.spelling import spell

        notes = self._notes.sounding
        chord = name_chord(notes)
        symbol = chord.symbol if chord else None
        names = [spell(note, chord=chord).name for note in notes]
        if self._as_json:
            velocities = [self._notes.velocities[note] for note in notes]
            return json.dumps({"notes": notes, "names": names, "velocities": velocities, "chord": symbol})
        return f"{symbol or '':<12}{' '.join(names) or '-'}"
