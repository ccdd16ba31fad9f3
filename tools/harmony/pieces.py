"""Labelled performances: loading them, splitting them into sets, and playing them differently."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mido import Message
from mir_eval.chord import pitch_class_to_semitone

from midi.chords import ascii_accidentals
from midi.files import read_messages
from midi.notes import is_strike
from midi.spelling import letter_name, spell_from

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
        if is_strike(message):
            delays[message.channel, message.note] = rng.uniform(0, spread)
        delay = delays.get((message.channel, getattr(message, "note", -1)), spread / 2)
        messages.append((time + delay, message))
    return replace(piece, messages=sorted(messages, key=lambda timed: timed[0]))


def modulated(piece: Piece, rng: random.Random) -> Piece:
    """In another key from some chord on: the real pieces seldom modulate, but a jam often does."""
    cut = piece.chords[rng.randrange(len(piece.chords) // 5, 4 * len(piece.chords) // 5)][0] - 0.03
    shift = rng.choice((-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6))
    shifts: dict[tuple[int, int], int] = {}
    messages = []
    for time, message in piece.messages:
        if message.type in ("note_on", "note_off"):
            key = message.channel, message.note
            if is_strike(message):
                if time >= cut and shifts.get(key) == 0:  # struck again across the cut, so end the old pitch
                    messages.append((time, _changed(message, velocity=0)))
                shifts[key] = shift * (time >= cut)
            message = _changed(message, note=message.note + shifts.get(key, 0))
        messages.append((time, message))

    def moved(spans: list[Span]) -> list[Span]:
        before = [(start, min(end, cut), label) for start, end, label in spans if start < cut]
        return before + [(max(a, cut), b, _transposed(label, shift)) for a, b, label in spans if b > cut]

    return Piece(piece.name, messages, moved(piece.chords), moved(piece.keys))


def make_label(root: int, quality: str) -> str:
    return ascii_accidentals(f"{letter_name(spell_from(root, -5))}:{quality}")


def without_dynamics(piece: Piece) -> Piece:
    """As an organ or the computer's keys send it."""
    messages = [(time, _changed(m, velocity=90) if is_strike(m) else m) for time, m in piece.messages]
    return replace(piece, messages=messages)


def _changed(message: Message, **fields: int) -> Message:
    return message.copy(skip_checks=True, **fields)


def _transposed(label: str, shift: int) -> str:
    root, _, quality = label.partition(":")
    return make_label(pitch_class_to_semitone(root) + shift, quality) if quality else label
