"""Labelled performances: loading them, splitting them into sets, and playing them differently."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mido import Message

from midi.files import read_messages

Span = tuple[float, float, str]
SETS = ("train", "tune", "held-out")
ACCOMPANIMENT = 2  # its channel in every piece


@dataclass(frozen=True)
class Piece:
    name: str
    messages: list[tuple[float, Message]]
    chords: list[Span]  # Harte labels
    keys: list[Span]  # such as "Eb:maj"


def load_pieces(folder: Path, which: str) -> Iterator[Piece]:
    """Of every ten pieces in name order, the first tunes, the next two are held out, and seven train."""
    paths = sorted(folder.glob("*.mid"))
    if not paths:
        raise SystemExit(f"{folder} holds no .mid files")
    for index, path in enumerate(paths):
        if {0: "tune", 1: "held-out", 2: "held-out"}.get(index % 10, "train") == which:
            chords, keys = (parse_spans(path.with_suffix(end).read_text()) for end in (".lab", ".key"))
            yield Piece(path.stem, read_messages(path), chords, keys)


def parse_spans(text: str) -> list[Span]:
    return [(float(start), float(end), label) for start, end, label in map(str.split, text.splitlines())]


def merged(piece: Piece) -> Piece:
    """As one keyboard sends it: the pedal then holds the melody too."""
    return replace(piece, messages=[(time, _changed(m, channel=0)) for time, m in piece.messages])


def loosened(piece: Piece, spread: float, rng: random.Random) -> Piece:
    """Each note comes up to `spread` seconds late, as hands are never quite together."""
    delays: dict[tuple[int, int], float] = {}
    messages = []
    for time, message in piece.messages:
        if message.type == "note_on" and message.velocity:
            delays[message.channel, message.note] = rng.uniform(0, spread)
        delay = delays.get((message.channel, getattr(message, "note", -1)), spread / 2)
        messages.append((time + delay, message))
    return replace(piece, messages=sorted(messages, key=lambda timed: timed[0]))


def without_dynamics(piece: Piece) -> Piece:
    """As an organ or the computer's keys send it."""
    return replace(
        piece,
        messages=[
            (time, _changed(m, velocity=90) if m.type == "note_on" and m.velocity else m)
            for time, m in piece.messages
        ],
    )


def _changed(message: Message, **fields: int) -> Message:
    return message.copy(skip_checks=True, **fields)
