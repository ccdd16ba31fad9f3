"""A whole performance as a chord chart or as label files."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby, pairwise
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
FLEETING_CHORD = 0.1  # seconds
FLEETING_KEY = 20.0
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
    """Lines of start, end and key, such as "Eb:maj"; "N" until one is known."""
    labels = [(change.time, _key_label(change.key)) for change in timeline.changes]
    return _label_file([(0.0, "N"), *labels], timeline.end)


def text_chart(timeline: Timeline, title: str = "", notation: Notation = _CONCERT_LETTERS) -> str:
    """The chords, four to a line, each line with its starting time; a new key starts a new paragraph."""
    paragraphs = [title] if title else []
    for key, changes in groupby(_with_hindsight(timeline), lambda change: change.key):
        names = ((c.time, notation.chord(c.chord, key) if c.chord else NO_CHORD) for c in changes)
        cells = list(_distinct(names))
        width = max(8, *(len(name) for _, name in cells))
        lines = [f"Key: {notation.key(key)}"] if key else []
        for start in range(0, len(cells), CHORDS_A_LINE):
            row = cells[start : start + CHORDS_A_LINE]
            minutes, seconds = divmod(int(row[0][0]), 60)
            lines.append(f"{minutes:3}:{seconds:02}  |" + "".join(f" {name:<{width}} |" for _, name in row))
        paragraphs.append("\n".join(lines))
    if not any(change.chord for change in timeline.changes):
        paragraphs.append("No chords were played.")
    return "\n\n".join(paragraphs) + "\n"


def _with_hindsight(timeline: Timeline) -> list[Change]:
    """A chart is read afterwards, so it leaves out the display's first guesses at chords and keys."""
    changes = timeline.changes
    ends = [change.time for change in changes[1:]] + [math.inf]
    kept = [change for change, end in zip(changes, ends, strict=False) if end - change.time >= FLEETING_CHORD]
    kept = list(dropwhile(lambda change: change.chord is None, kept))
    runs = [list(run) for _, run in groupby(kept, lambda change: change.key)]
    lengths = [b - a for a, b in pairwise([*(run[0].time for run in runs), timeline.end])]
    lasting = [index for index, length in enumerate(lengths) if length >= min(FLEETING_KEY, max(lengths))]
    # The tracker is late rather than early, so a passing key gives way to the next one that lasts.
    keys = [runs[next((i for i in lasting if i >= index), lasting[-1])][0].key for index in range(len(runs))]
    return [replace(change, key=key) for run, key in zip(runs, keys, strict=True) for change in run]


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
