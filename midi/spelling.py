"""Which letter and accidental a note gets.

A spelling is a place on the line of fifths: ... B♭ = -2, F = -1, C = 0, G = 1 ... F♯ = 6. An interval is a
distance on that line, so spelling a chord tone is one addition.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from midi.chords import Chord

LETTERS = "CDEFGAB"
ACCIDENTALS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}


def pitch_class(fifths: int) -> int:
    return 7 * fifths % 12


def letter(fifths: int) -> int:
    """0 to 6 for C to B; of an interval, its scale degree less one."""
    return 4 * fifths % 7


def accidental(fifths: int) -> int:
    """Sharps above zero, flats below."""
    return (fifths + 1) // 7


def letter_name(fifths: int) -> str:
    return LETTERS[letter(fifths)] + ACCIDENTALS[accidental(fifths)]


def spell_from(note: int, flattest: int) -> int:
    """The one spelling of `note` among the twelve places from `flattest` up."""
    return flattest + (7 * note - flattest) % 12


def degree_fifths(degree: str) -> int:
    """The interval that a degree such as "3", "♭7" or "♯11" stands for."""
    number = int(degree.lstrip("♭♯"))
    return (2 * number - 1) % 7 - 1 + 7 * (degree.count("♯") - degree.count("♭"))


def degree_name(fifths: int) -> str:
    """An interval as a degree from 1 to 7."""
    return f"{ACCIDENTALS[accidental(fifths)]}{letter(fifths) + 1}"


@dataclass(frozen=True)
class Key:
    tonic: int
    minor: bool = False

    @property
    def signature(self) -> int:
        """Sharps above zero, flats below: from six flats to five sharps."""
        return spell_from(self.tonic + 3 * self.minor, -6)

    @property
    def tonic_fifths(self) -> int:
        return self.signature + 3 * self.minor

    @property
    def mode(self) -> str:
        return "minor" if self.minor else "major"

    @property
    def name(self) -> str:
        return f"{letter_name(self.tonic_fifths)} {self.mode}"

    def transposed(self, semitones: int) -> Key:
        return Key((self.tonic + semitones) % 12, self.minor)


KEYS = tuple(Key(tonic, minor) for minor in (False, True) for tonic in range(12))
C_MAJOR = KEYS[0]


@dataclass(frozen=True)
class Pitch:
    """A written note. `octave` goes with the letter, so B♯3 and C4 are the same piano key."""

    fifths: int
    octave: int

    @property
    def letter(self) -> int:
        return letter(self.fifths)

    @property
    def accidental(self) -> int:
        return accidental(self.fifths)

    @property
    def step(self) -> int:
        """Lines and spaces above C0; middle C is 28."""
        return 7 * self.octave + self.letter

    @property
    def name(self) -> str:
        return f"{letter_name(self.fifths)}{self.octave}"


def signature_accidental(key: Key, letter_index: int) -> int:
    """The accidental that the key signature puts on a letter (0 to 6 for C to B)."""
    flattest = key.signature - 1
    return accidental(flattest + (2 * letter_index - flattest) % 7)


def spell_root(chord: Chord, key: Key | None) -> int:
    """Outside the key, major chords lean flat (A♭, not G♯) and diminished ones sharp, as leading tones do."""
    signature = (key or C_MAJOR).signature
    degrees = chord.quality.degrees
    lean = -5 if "♭3" not in degrees else -2 if "♭5" in degrees else -3
    root = _plain(spell_from(chord.root, signature + lean), signature)
    # Far from the key, avoid the roots whose thirds are unreadable: A♯ major, G♭ minor.
    if lean == -5 and root > max(7, signature + 4):
        return root - 12
    return root + 12 if lean != -5 and root < -5 else root


def spell_class(note: int, key: Key | None = None, chord: Chord | None = None) -> int:
    """A chord tone is spelled from the chord's root, and any other note from the key."""
    key = key or (chord and chord.key) or C_MAJOR
    if chord is not None:
        for degree in chord.quality.degrees:
            interval = degree_fifths(degree)
            if pitch_class(interval) == (note - chord.root) % 12:
                fifths = spell_root(chord, key) + interval
                # Players read A sooner than B♭♭.
                return fifths if abs(accidental(fifths)) < 2 else _plain(fifths, key.signature)
    fifths = spell_from(note, key.signature - (3 if key.minor else 4))
    if chord is not None and note % 12 == chord.bass and not _in_scale(fifths, key.signature):
        fifths = spell_root(chord, key) + spell_from(note - chord.root, -5)  # F♯/G♯, not F♯/A♭
    return _plain(fifths, key.signature)


def spell(note: int, key: Key | None = None, chord: Chord | None = None) -> Pitch:
    """How a MIDI note number is written."""
    fifths = spell_class(note, key, chord)
    return Pitch(fifths, (note - accidental(fifths)) // 12 - 1)


def _in_scale(fifths: int, signature: int) -> bool:
    return -1 <= fifths - signature <= 5


def _plain(fifths: int, signature: int) -> int:
    """Respell C♭, E♯ and beyond, unless the key signature has the note."""
    if _in_scale(fifths, signature) or -6 <= fifths <= 10:
        return fifths
    return spell_from(pitch_class(fifths), -6 if fifths < 0 else -1)
