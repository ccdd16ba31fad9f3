"""Names as one reader wants them: in letters, solfège or numbers, and for a transposing instrument."""

import re
from dataclasses import dataclass

from midi import spelling
from midi.chords import Chord
from midi.spelling import ACCIDENTALS, C_MAJOR, Key, Pitch

STYLES = {
    "letters": "Letters",
    "solfege": "Solfège",
    "roman": "Roman numerals",
    "nashville": "Nashville numbers",
}
# Semitones from what sounds to what is read.
TRANSPOSITIONS = {"Concert": 0, "B♭": 2, "E♭": 9, "F": 7} | {f"Capo {fret}": -fret for fret in range(1, 10)}

_SYLLABLES = ("Do", "Re", "Mi", "Fa", "Sol", "La", "Si")
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# The numeral's case already says minor.
_ROMAN_SUFFIXES = ((r"^m(\d+)♭5", r"ø\1"), (r"^dim", "°"), (r"^aug", "+"), (r"^m(?!aj)", ""))


@dataclass(frozen=True)
class Notation:
    """Every method takes concert pitch. Numbers count from the key, or from C while none is known."""

    style: str = "letters"
    shift: int = 0
    middle_c: int = 4

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise ValueError(f"style must be one of {', '.join(STYLES)}, not {self.style!r}")

    def chord(self, chord: Chord, key: Key | None = None) -> str:
        root, suffix, bass = self.chord_parts(chord, key)
        if self.style == "nashville":
            # "57" would read as one number.
            suffix = re.sub(r"^\d+(/9)?", lambda digits: digits[0].translate(_SUPERSCRIPTS), suffix)
        return root + suffix + bass

    def chord_parts(self, chord: Chord, key: Key | None = None) -> tuple[str, str, str]:
        """The root, the suffix, and the bass with its slash (or nothing), to be set in different sizes."""
        shift, written_key = self._reading(key or chord.key)
        written = chord.transposed(shift)
        root_fifths = spelling.spell_root(written, written_key)
        root, suffix = self._name(root_fifths, written_key), chord.quality.suffix
        if self.style == "roman":
            numeral = _NUMERALS[int(root[-1]) - 1]
            root = root[:-1] + (numeral.lower() if "♭3" in chord.quality.degrees else numeral)
            for pattern, replacement in _ROMAN_SUFFIXES:
                suffix = re.sub(pattern, replacement, suffix)
        if chord.bass == chord.root:
            return root, suffix, ""
        bass = spelling.spell_class(written.bass, written_key, written)
        return root, suffix, "/" + self._name(bass, written_key)

    def note(self, note: int, key: Key | None = None, chord: Chord | None = None, octave: bool = True) -> str:
        """A note's name. Scale degrees carry no octave."""
        key = key or (chord.key if chord else None)
        shift, written_key = self._reading(key)
        pitch = spelling.spell(note + shift, written_key, chord and chord.transposed(shift))
        name = self._name(pitch.fifths, written_key)
        return f"{name}{pitch.octave + self.middle_c - 4}" if octave and not self._numbered else name

    def pitch(self, note: int, key: Key | None = None, chord: Chord | None = None) -> Pitch:
        """Where the note stands on this reader's staff."""
        written_key = key and self.written_key(key)
        return spelling.spell(note + self.shift, written_key, chord and chord.transposed(self.shift))

    def key(self, key: Key) -> str:
        written = self.written_key(key)
        return written.name if self._numbered else f"{self._name(written.tonic_fifths, written)} {key.mode}"

    def written_key(self, key: Key) -> Key:
        return key.transposed(self.shift)

    @property
    def _numbered(self) -> bool:
        return self.style in ("roman", "nashville")

    def _reading(self, key: Key | None) -> tuple[int, Key | None]:
        """The shift and the key to spell in. Numbers are spelled in C or A minor, to be alike in all keys."""
        if not self._numbered:
            return self.shift, key and self.written_key(key)
        key = key or C_MAJOR
        shift = -spelling.pitch_class(key.signature)
        return shift, key.transposed(shift)

    def _name(self, fifths: int, key: Key | None) -> str:
        if key and self._numbered:
            # 7 rather than ♭1, and 4 rather than ♯3.
            interval = fifths - key.tonic_fifths
            if not -6 <= interval <= 10:
                interval = spelling.spell_from(spelling.pitch_class(interval), -5)
            return spelling.degree_name(interval)
        if self.style == "solfege":
            return _SYLLABLES[spelling.letter(fifths)] + ACCIDENTALS[spelling.accidental(fifths)]
        return spelling.letter_name(fifths)
