"""A whole performance as a chord chart or as label files."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from midi.chords import ascii_accidentals
from midi.harmony import Change, Listener
from midi.notation import Notation
from midi.notes import NoteState
from midi.spelling import Key, letter_name

if TYPE_CHECKING:
    from mido import Message

CHORDS_A_LINE = 4
NO_CHORD = "N.C."
_CONCERT_LETTERS = Notation()


@dataclass(frozen=True)
class Timeline:
    changes: tuple[Change, ...]
    end: float  # seconds


def follow(messages: Iterable[tuple[float, Message]], fixed_key: Key | None = None) -> Timeline:
    """What the live display shows when these messages arrive at these times."""
    state, listener = NoteState(), Listener(fixed_key=fixed_key, history=None)
    end = 0.0
    for end, message in messages:
        if state.apply(message):
            listener.update(end, state)
    listener.advance(math.inf)
    # A chord struck at the very end still gets its moment; the blank that follows the music does not.
    changes = tuple(change for change in listener.changes if change.chord or change.time < end)
    return Timeline(changes, max(end, changes[-1].time + 0.1) if changes else end)


def harte_labels(timeline: Timeline) -> str:
    """Lines of start, end and chord, as mir_eval and Sonic Visualiser read them."""
    labels = [(change.time, change.chord.harte if change.chord else "N") for change in timeline.changes]
    return _label_file([(0.0, "N"), *labels], timeline.end)


def key_labels(timeline: Timeline) -> str:
    """Lines of start, end and key, such as "Eb:maj"; "N" until the first note."""
    labels = [(change.time, _key_label(change.key)) for change in timeline.changes]
    return _label_file([(0.0, "N"), *labels], timeline.end)


def text_chart(timeline: Timeline, title: str = "", notation: Notation = _CONCERT_LETTERS) -> str:
    """The chords, four to a line, each line with its starting time; a new key starts a new paragraph."""
    lines = [title] if title else []
    if not any(change.chord for change in timeline.changes):
        return "\n".join([*lines, "No chords were played.", ""])
    for key, changes in groupby(timeline.changes, lambda change: change.key):
        names = [(c.time, notation.chord(c.chord, key) if c.chord else NO_CHORD) for c in changes]
        cells = list(_distinct(names))
        lines += ["", f"Key: {notation.key(key)}"] if key else [""]
        for start in range(0, len(cells), CHORDS_A_LINE):
            row = cells[start : start + CHORDS_A_LINE]
            minutes, seconds = divmod(int(row[0][0]), 60)
            lines.append(
                f"{minutes:3}:{seconds:02}  | " + "".join(f"{name:<10} | " for _, name in row).rstrip()
            )
    return "\n".join(lines).lstrip("\n") + "\n"


def _key_label(key: Key | None) -> str:
    return ascii_accidentals(f"{letter_name(key.tonic_fifths)}:{key.mode[:3]}") if key else "N"


def _distinct(labels: Iterable[tuple[float, str]]) -> Iterator[tuple[float, str]]:
    return (next(run) for _, run in groupby(labels, lambda label: label[1]))


def _label_file(labels: list[tuple[float, str]], end: float) -> str:
    # Of labels that fall in the same millisecond, the last one counts.
    starts = list(_distinct({round(time, 3): label for time, label in labels}.items()))
    ends = [time for time, _ in starts[1:]] + [round(end, 3)]
    rows = zip(starts, ends, strict=True)
    return "".join(f"{start:.3f}\t{stop:.3f}\t{label}\n" for (start, label), stop in rows if stop > start)
