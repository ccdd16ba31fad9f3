"""Where a guitarist's fingers go for a chord."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from midi.chord_qualities import semitones
from midi.chords import Chord

TUNINGS = {"guitar": (40, 45, 50, 55, 59, 64), "bass": (28, 33, 38, 43)}
FRETS = 15
_REACH = 3  # frets between the first finger and the last
_OPEN_POSITION = 4  # above this fret, open strings are not used
# What it costs to leave a degree out. Any other, a tension or an altered fifth, costs the default.
_OMISSION = {"1": 20.0, "3": 20.0, "♭3": 20.0, "4": 20.0, "2": 20.0, "7": 12.0, "♭7": 12.0, "5": 1.2}
_OTHER_OMISSION = 7.0
_SHORT_STRUM = 4.0

Shape = tuple[int | None, ...]  # a fret for each string from the lowest; None is not played


@lru_cache(maxsize=512)
def guitar_shape(chord: Chord, capo: int = 0) -> Shape:
    """An easy shape with the root at the bottom: open, or else a barre. Frets count from the nut."""
    strings = [note + capo for note in TUNINGS["guitar"]]
    worth = {
        (chord.root + semitones(degree)) % 12: _OMISSION.get(degree, _OTHER_OMISSION)
        for degree in chord.quality.degrees
    }

    def cost(shape: Shape) -> float:
        played = {(note + fret) % 12 for note, fret in zip(strings, shape, strict=True) if fret is not None}
        frets = tuple(fret for fret in shape if fret is not None)
        # A strum that must stop short of the top string is harder, but is what a power chord is.
        short = (shape[-1] is None) != (chord.family == "5")
        omitted = sum(value for note, value in worth.items() if note not in played)
        return _effort(frets) + _SHORT_STRUM * short + omitted

    best = min(_candidates(strings, chord.root, frozenset(worth), FRETS - capo), key=cost, default=())
    return tuple(None if fret is None else fret + capo for fret in best)


def _candidates(strings: list[int], root: int, tones: frozenset[int], last: int) -> Iterator[Shape]:
    """Three or more neighbouring strings, from the root up."""
    for lowest in range(3):
        anchor = (root - strings[lowest]) % 12
        if anchor > last:
            continue
        near = range(max(anchor - _REACH, 0), min(anchor + _REACH, last) + 1)
        choices = [[fret for fret in near if (note + fret) % 12 in tones] for note in strings[lowest + 1 :]]
        for count in range(2, len(choices) + 1):
            for upper in product(*choices[:count]):
                yield (*[None] * lowest, anchor, *upper, *[None] * (len(choices) - count))


def _effort(frets: tuple[int, ...]) -> float:
    stopped = [fret for fret in frets if fret]
    low, high = min(stopped, default=0), max(stopped, default=0)
    has_open = len(stopped) < len(frets)
    barre = low in frets and 0 not in frets[frets.index(low) :] and frets[-1] == low
    fingers = len(stopped) - (stopped.count(low) - 1 if barre else 0)
    if high - low > _REACH or (has_open and high > _OPEN_POSITION):
        return 50
    awkward = 6 * max(fingers - 4, 0) + 2 * (high - low == _REACH) + 2 * (has_open and fingers > 3)
    # An open string among stopped ones is hard to keep ringing once the hand has to stretch.
    awkward += 2 * (has_open and high == _OPEN_POSITION)
    return awkward + 0.35 * high + 0.15 * fingers + 0.7 * (6 - len(frets))
