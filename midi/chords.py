"""The exact name of the notes sounding."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from midi.chord_qualities import Quality, interpret, semitones
from midi.spelling import Key, degree_name, letter_name, spell_class, spell_from, spell_root

# What it costs to hear the lowest note as something other than the root.
_BASS_COST = {"1": 0.0, "3": 2.0, "♭3": 2.0, "5": 2.0, "♭5": 2.2, "♯5": 2.2, "6": 2.4, "♭7": 2.2, "7": 2.3}
_TENSION_IN_BASS = 3.6
_INVERTED_TENSION = 0.5  # extended chords are seldom inverted
_FOREIGN_BASS = 3.9
# F/G is how players write this one sus chord, so it beats G9sus4.
_MAJOR_OVER_NINTH = 1.9
_ROOTLESS = {"7": 1.6, "min7": 3.1, "maj7": 3.3}
_ROOTLESS_SPREAD = 1.2  # over more than an octave, the lowest note is likelier a real bass
_ROOTLESS_THIN = 1.6  # of three-note shapes, only ♭7 3 13 is stock
_ROOTLESS_ALTERED = 0.5
_TEXTBOOK = ("7", "maj7", "min7", "hdim7", "maj6", "min6")
_PLAUSIBLE = 4.55  # another reading is offered if it costs no more than this,
_CLOSE_RIVAL = 1.0  # or little more than the best
_NO_CHORD = 8.0


@dataclass(frozen=True)
class Chord:
    """`root` and `bass` are pitch classes (C is 0). `key` only steers the spelling."""

    root: int
    quality: Quality
    bass: int
    key: Key | None = None
    rootless: bool = False  # the root is implied, as in a pianist's left-hand voicings

    @property
    def symbol(self) -> str:
        name = letter_name(spell_root(self, self.key)) + self.quality.suffix
        if self.bass == self.root:
            return name
        return f"{name}/{letter_name(spell_class(self.bass, self.key, self))}"

    @property
    def family(self) -> str:
        return self.quality.family

    @property
    def pitch_classes(self) -> frozenset[int]:
        return frozenset((self.root + semitones(degree)) % 12 for degree in self.quality.degrees)

    @property
    def harte(self) -> str:
        """The label in the syntax of Harte et al. (2005), such as "Bb:7(b9)/3"."""
        shorthand, _, listed = self.quality.core.rstrip(")").partition("(")
        extras = ",".join(filter(None, (listed, *self.quality.tensions)))
        label = f"{letter_name(spell_root(self, self.key))}:{shorthand}" + (f"({extras})" if extras else "")
        if self.bass != self.root:
            label += "/" + (self.bass_degree or degree_name(spell_from(self.bass - self.root, -5)))
        return ascii_accidentals(label)

    @property
    def bass_degree(self) -> str | None:
        """Which chord tone is in the bass, if any is."""
        interval = (self.bass - self.root) % 12
        return next((degree for degree in self.quality.degrees if semitones(degree) == interval), None)

    def transposed(self, shift: int) -> "Chord":
        key = self.key and self.key.transposed(shift)
        return replace(self, root=(self.root + shift) % 12, bass=(self.bass + shift) % 12, key=key)


def ascii_accidentals(text: str) -> str:
    return text.replace("♭", "b").replace("♯", "#")


def name_chord(notes: Iterable[int], key: Key | None = None) -> Chord | None:
    """The chord that these MIDI notes make, in any order, or None if they make none.

    >>> name_chord([64, 67, 72]).symbol
    'C/E'
    """
    return next(iter(readings(notes, key, limit=1)), None)


def readings(notes: Iterable[int], key: Key | None = None, limit: int = 3) -> tuple[Chord, ...]:
    """The plausible names of these MIDI notes, best first."""
    pitches = [int(note) for note in notes]
    if not pitches:
        return ()
    lowest = min(pitches)
    classes = frozenset((note - lowest) % 12 for note in pitches)
    ranked = _ranked_over_c(classes, one_hand=max(pitches) - lowest <= 12)
    return tuple(
        Chord((chord.root + lowest) % 12, chord.quality, lowest % 12, key, chord.rootless)
        for chord in ranked[:limit]
    )


@cache
def _ranked_over_c(classes: frozenset[int], one_hand: bool) -> tuple[Chord, ...]:
    """Names depend only on the intervals above the bass and on the span, so there are 4,096 cases."""
    if len(classes) < 3:
        return _two_note_readings(classes)
    found = [*_rooted(classes), *_over_bass(classes), *_rootless(classes, one_hand)]
    found.sort(key=lambda reading: (not _is_textbook(reading[1], classes), reading[0]))
    best_by_root: dict[int, Chord] = {}
    for cost, chord in found:
        if cost <= min(max(found[0][0] + _CLOSE_RIVAL, _PLAUSIBLE), _NO_CHORD):
            best_by_root.setdefault(chord.root, chord)
    return tuple(best_by_root.values())


def _is_textbook(chord: Chord, classes: frozenset[int]) -> bool:
    """In any inversion, a complete everyday chord beats a fancier one with notes missing."""
    return chord.quality.core in _TEXTBOOK and not chord.quality.tensions and chord.pitch_classes == classes


def _over_root(classes: frozenset[int], root: int) -> tuple[float, Quality] | None:
    return interpret(frozenset((note - root) % 12 for note in classes))


def _rooted(classes: frozenset[int]) -> Iterator[tuple[float, Chord]]:
    for root in sorted(classes):
        if reading := _over_root(classes, root):
            cost, quality = reading
            chord = Chord(root, quality, 0)
            cost += _BASS_COST.get(chord.bass_degree or "", _TENSION_IN_BASS)
            yield cost + (_INVERTED_TENSION * len(quality.tensions) if root else 0.0), chord


def _over_bass(classes: frozenset[int]) -> Iterator[tuple[float, Chord]]:
    """A complete, plain chord above a bass note that is not part of it."""
    upper = classes - {0}
    for root in sorted(upper):
        if len(upper) >= 3 and (reading := _over_root(upper, root)):
            cost, quality = reading
            chord = Chord(root, quality, 0)
            if chord.pitch_classes == upper and not quality.tensions:
                common = root == 10 and quality.core == "maj"
                yield cost + (_MAJOR_OVER_NINTH if common else _FOREIGN_BASS), chord


def _rootless(classes: frozenset[int], one_hand: bool) -> Iterator[tuple[float, Chord]]:
    """Left-hand voicings: a seventh chord's third or seventh at the bottom, and tensions for its root."""
    for root in sorted(set(range(12)) - classes):
        if reading := _over_root(classes, root):
            cost, quality = reading
            chord = Chord(root, quality, 0, rootless=True)
            guide_tone_lowest = chord.bass_degree in ("3", "♭3", "♭7", "7")
            if quality.core in _ROOTLESS and quality.tensions and guide_tone_lowest:
                cost += _ROOTLESS[quality.core] + (0.0 if one_hand else _ROOTLESS_SPREAD)
                cost += _ROOTLESS_ALTERED * sum(not tension.isdigit() for tension in quality.tensions)
                thin = len(classes) < 4 and "13" not in quality.tensions
                yield cost + (_ROOTLESS_THIN if thin else 0.0), chord


def _two_note_readings(classes: frozenset[int]) -> tuple[Chord, ...]:
    """Power chords, bare thirds and root-and-seventh shells. Seconds and the tritone name nothing."""
    root = {3: 0, 4: 0, 7: 0, 10: 0, 11: 0, 5: 5, 8: 8, 9: 9}.get(max(classes))
    if root is None or not (reading := _over_root(classes, root)):
        return ()
    quality = reading[1]
    if quality.family == "triad":
        quality = replace(quality, suffix=quality.suffix + "(no5)")
    return (Chord(root, quality, 0),)
