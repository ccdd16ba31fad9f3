"""Jazz, blues and rock progressions, made from the stock phrases of each style.

A phrase is bars divided by "|"; a chord is a scale degree and a Harte shorthand, such as "♭7:maj".
"""

import random
from dataclasses import dataclass

from midi.chord_qualities import semitones
from midi.harmony_network import QUALITIES

_JAZZ_MAJOR = (
    "2:min7 | 5:7 | 1:maj7 | 1:maj6",
    "2:min7 5:7 | 1:maj7",
    "1:maj7 6:min7 | 2:min7 5:7",
    "3:min7 | 6:7 | 2:min7 | 5:7",
    "1:maj7 ♯1:dim7 | 2:min7 ♯2:dim7 | 3:min7 6:7 | 2:min7 5:7",
    "5:min7 1:7 | 4:maj7 | 4:min7 ♭7:7 | 1:maj7",
    "7:hdim7 | 3:7 | 6:min7 | 6:min7 2:7",
    "1:maj6 | 1:maj6 | 2:7 | 2:7 | 2:min7 | 5:7",
    "3:7 | 3:7 | 6:7 | 6:7 | 2:7 | 2:7 | 5:7 | 5:7",
    "4:maj7 | 4:min6 | 3:min7 ♭3:dim7 | 2:min7 5:7",
    "♯4:hdim7 7:7 | 3:min7 6:7 | 2:min7 5:sus4(b7) | 1:maj7",
    "1:maj 1:aug | 1:maj6 1:7 | 4:maj7 ♯4:dim7 | 5:sus4(b7) 5:7",
    "4:min7 ♭7:7 | ♭3:maj7 | ♭3:min7 ♭6:7 | ♭2:maj7 | 2:min7 | 5:7",
    "1:maj7 | 1:maj7 | 4:maj7 | 4:7",
)
_JAZZ_MINOR = (
    "2:hdim7 | 5:7 | 1:min6 | 1:min6",
    "2:hdim7 5:7 | 1:min7",
    "4:min7 | ♭7:7 | ♭3:maj7 | ♭6:maj7 | 2:hdim7 | 5:7 | 1:min7 | 1:min7",
    "1:min 1:minmaj7 | 1:min7 1:min6 | 4:min7 | 5:7",
    "1:min7 | 1:min7 | 4:7 | 4:7",
    "1:min7 | 1:min7 | 1:min7 | 1:min7 | 4:min7 | 4:min7",
    "1:min6 6:hdim7 | 2:hdim7 5:7",
    "5:hdim7 1:7 | 4:min7 | ♭6:7 | 5:7",
)
_BLUES_MAJOR = (
    "1:7 | 1:7 | 1:7 | 1:7 | 4:7 | 4:7 | 1:7 | 1:7 | 5:7 | 4:7 | 1:7 | 5:7",
    "1:7 | 4:7 | 1:7 | 1:7 | 4:7 | 4:7 | 1:7 | 1:7 | 5:7 | 4:7 | 1:7 4:7 | 1:7 5:7",
    "1:7 | 4:7 | 1:7 | 5:min7 1:7 | 4:7 | ♯4:dim7 | 1:7 | 6:7 | 2:min7 | 5:7 | 1:7 6:7 | 2:min7 5:7",
    "1:7 | 5:7 | 4:7 | 4:7 | 1:7 | 5:7 | 1:7 4:7 | 1:7 5:7",
)
_BLUES_MINOR = (
    "1:min7 | 1:min7 | 1:min7 | 1:min7 | 4:min7 | 4:min7 | 1:min7 | 1:min7 | ♭6:7 | 5:7 | 1:min7 | 5:7",
    "1:min | 4:min | 1:min | 1:7 | 4:min | 4:min | 1:min | 1:min | ♭6:maj7 | 5:7 | 1:min | 1:min",
)
_ROCK_MAJOR = (
    "1:maj | 4:maj | 5:maj | 4:maj",
    "1:maj | ♭7:maj | 4:maj | 1:maj",
    "1:maj | 5:maj | 6:min | 4:maj",
    "1:maj | 6:min | 2:min | 5:7",
    "1:maj | 1:maj | 4:maj | 4:maj | 1:maj | 5:7 | 1:maj | 1:maj",
    "1:maj | ♭3:maj | 4:maj | 1:maj",
    "1:maj | 3:7 | 4:maj | 4:min",
    "♭6:maj | ♭7:maj | 1:maj | 1:maj",
    "1:maj 1:7 | 4:maj | 2:maj | 5:sus4 5:maj",
    "1:sus2 | 1:maj | 4:sus2 | 5:sus4",
    "1:maj 7:dim | 6:min 3:min | 4:maj | 5:maj 5:aug",
)
_ROCK_MINOR = (
    "1:min | ♭7:maj | ♭6:maj | 5:maj",
    "1:min | ♭6:maj | ♭3:maj | ♭7:maj",
    "1:min | ♭3:maj | 4:maj | ♭6:maj",
    "1:min | 1:min | 4:min | 5:7",
    "1:min | 1:min | ♭6:maj ♭7:maj | 1:min",
    "1:min | 4:min | 2:dim | 5:maj",
)
_PHRASES = {
    "jazz": (_JAZZ_MAJOR, _JAZZ_MINOR),
    "blues": (_BLUES_MAJOR, _BLUES_MINOR),
    "rock": (_ROCK_MAJOR, _ROCK_MINOR),
}
_COMMON = ("maj", "min", "7", "maj7", "min7")
_DIATONIC_TRIADS = "1:maj 2:min 3:min 4:maj 5:maj 6:min"
_DIATONIC_SEVENTHS = "1:maj7 1:maj6 2:min7 3:min7 4:maj7 5:7 6:min7 7:hdim7"
_INNER_MOVES = {
    "maj": ("sus4 maj", "sus4 maj", "sus2 maj", "maj sus4", "maj min", "maj aug", "maj 7"),
    "min": ("sus4 min", "sus2 min", "min maj", "min dim"),
    "7": ("sus4(b7) 7", "maj7 7", "min7 7"),
}


@dataclass(frozen=True)
class Slot:
    """A chord and how long it lasts."""

    root: int
    quality: str
    beats: int


def chorus(style: str, tonic: int, minor: bool, beats_a_bar: int, rng: random.Random) -> list[Slot]:
    """One time through a tune. A few chords are replaced, so that the notes matter more than the phrase."""
    if style == "free":
        return _wandering(tonic + 3 * minor, beats_a_bar, rng)
    phrases = rng.choices(_PHRASES[style][minor], k={"jazz": 5, "blues": 1, "rock": 3}[style])
    slots = []
    for bar in " | ".join(phrases).split("|"):
        chords = bar.split()
        for chord, beats in zip(chords, (2, beats_a_bar - 2) if chords[1:] else (beats_a_bar,), strict=True):
            degree, quality = chord.split(":")
            root = tonic + semitones(degree)
            if rng.random() < 0.05:
                root, quality = rng.randrange(12), rng.choice(_COMMON if style == "rock" else QUALITIES)
            elif style == "rock" and rng.random() < 0.2:
                root, quality = _diatonic(tonic + 3 * minor, rng)
            elif style == "jazz" and quality == "7" and rng.random() < 0.12:
                root += 6  # tritone substitution
            slots.append(Slot(root % 12, quality, beats))
    return slots


def with_inner_moves(slots: list[Slot], rng: random.Random) -> list[Slot]:
    """Some chords become two on the same root, a single voice apart."""
    moved = []
    for slot in slots:
        if slot.quality in _INNER_MOVES and slot.beats >= 3 and rng.random() < 0.3:
            first, second = rng.choice(_INNER_MOVES[slot.quality]).split()
            half = (slot.beats + 1) // 2
            moved += [Slot(slot.root, first, half), Slot(slot.root, second, slot.beats - half)]
        else:
            moved.append(slot)
    return moved


def _diatonic(major_tonic: int, rng: random.Random) -> tuple[int, str]:
    chords = rng.choice((_DIATONIC_TRIADS, _DIATONIC_TRIADS, _DIATONIC_SEVENTHS))
    degree, quality = rng.choice(chords.split()).split(":")
    return major_tonic + semitones(degree), quality


def _wandering(major_tonic: int, beats_a_bar: int, rng: random.Random) -> list[Slot]:
    """Any chord after any other, as when someone tries things out."""
    slots = []
    for _ in range(12):
        root, quality = _diatonic(major_tonic, rng)
        if rng.random() < 0.4:
            root, quality = rng.randrange(12), rng.choice(_COMMON * 2 + QUALITIES)
        slots.append(Slot(root % 12, quality, beats_a_bar * rng.choice((1, 1, 2, 3))))
    return slots
