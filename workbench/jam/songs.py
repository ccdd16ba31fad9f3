"""Reading what can be replayed, and exporting what was played."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from midi import recorder
from midi.errors import MidiError
from midi.files import read_messages
from midi.notation import Notation
from midi.notes import is_strike
from midi.sources.replay import Song
from midi.spelling import Key
from workbench import background
from workbench.files.atomic import atomic_output
from workbench.paths import ASSETS
from workbench.ui.threads import in_thread

DEMO = ASSETS / "demo-jam.mid"
_SMALL_BYTES = 50_000

Result = TypeVar("Result")


def beside_window(size: int, work: Callable[[], Result]) -> "Future[Result]":
    """Work on `size` bytes of music. A short piece is done before a child process would have started."""
    return in_thread(work if size < _SMALL_BYTES else lambda: background.result(background.submit(work)))


def read_song(path: Path) -> Song:
    """A MIDI file or a recorded jam."""
    if path.suffix.lower() == recorder.SUFFIX:
        messages = recorder.shown_messages(recorder.parse_jam(path.read_bytes(), path.name))
    else:
        messages = read_messages(path)
    if not any(is_strike(message) for _, message in messages):
        raise MidiError(f"{path.name} holds no notes")
    return Song(messages)


def export_midi(jam: bytes, name: str, output: Path, source: Path | None) -> None:
    data = recorder.midi_file_bytes(recorder.parse_jam(jam, name))
    with atomic_output(output, [source]) as file:
        file.write(data)


def export_chart(
    jam: bytes, name: str, output: Path, source: Path | None, notation: Notation, key: Key | None
) -> None:
    from midi.chart import follow, text_chart

    text = text_chart(follow(recorder.shown_messages(recorder.parse_jam(jam, name)), key), name, notation)
    with atomic_output(output, [source]) as file:
        file.write(text.encode())
