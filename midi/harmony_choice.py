"""Which chord to show, given the network's beliefs and what is being shown already."""

from dataclasses import replace

import numpy as np

from midi.chord_qualities import plain_quality, semitones
from midi.chords import Chord, name_chord
from midi.harmony_moments import Moment
from midi.harmony_network import NO_CHORD, QUALITIES, Beliefs

# The least expected gain. A right chord for a wrong root gains 1, and C7 for C gains 0.5.
WORTH_A_NEW_ROOT = 0.5
WORTH_A_NEW_QUALITY = 0.44
COST_OF_A_GUESS = 0.15
WORTH_A_NEW_BASS = 0.5
SURELY_NO_CHORD = 0.8

_PLAIN = [plain_quality(harte) for harte in QUALITIES]
# A voicing that the network has no name for counts as its shorthand alone, except for these.
_NEAREST = {"5": "maj", "aug(b7)": "7", "aug(7)": "maj7", "dim(7)": "dim7", "sus4(b7)": "sus4(b7)"}


def _usefulness() -> np.ndarray:
    """How well one quality serves when another is true, given the right root."""
    triads = np.array([" ".join(quality.degrees[:3]) for quality in _PLAIN])
    return 0.3 + 0.2 * (triads[:, None] == triads) + 0.5 * np.eye(len(_PLAIN))


_USEFULNESS = _usefulness()
# For each pitch class, the chords that have it as their sixth or seventh.
_NEEDING = [
    [
        (note - semitones(quality.degrees[3])) % 12 * len(_PLAIN) + place
        for place, quality in enumerate(_PLAIN)
        if len(quality.degrees) > 3
    ]
    for note in range(12)
]


def choose(shown: Chord | None, moment: Moment, beliefs: Beliefs, bass: int | None) -> Chord | None:
    """`bass` is the bass line's note, if it has one."""
    if moment.is_block_chord and (voicing := name_chord(moment.together)):
        # The right hand's inversion, between two notes of the left, tells the bass player nothing.
        return voicing if bass is not None else replace(voicing, bass=voicing.root)
    # "No chord" only delays the first chord; after that the band is better off with a guess than a blank.
    if shown is None and beliefs.chords[NO_CHORD] > SURELY_NO_CHORD:
        return None
    chords = beliefs.chords[:NO_CHORD] / (beliefs.chords[:NO_CHORD].sum() + 1e-30)
    worth = (chords.reshape(12, -1) @ _USEFULNESS).ravel()
    new_root = shown and worth.argmax() // len(QUALITIES) != shown.root
    needed = WORTH_A_NEW_ROOT if new_root else WORTH_A_NEW_QUALITY
    if worth.max() - (worth[_index(shown)] if shown else 0.0) < needed:
        return shown and _with_bass(shown, beliefs)
    # The triad is safe to play meanwhile, so a sixth or seventh that has not sounded must be very likely.
    for note in set(range(12)) - {note % 12 for note in (*moment.sounding, *moment.struck)}:
        worth[_NEEDING[note]] -= COST_OF_A_GUESS
    best = int(worth.argmax())
    if shown and _index(shown) == best:
        return _with_bass(shown, beliefs)
    root, quality = divmod(best, len(QUALITIES))
    chord = _with_bass(Chord(root, _PLAIN[quality], root), beliefs)
    return _with_tensions(chord, moment)


def _index(chord: Chord) -> int:
    core = chord.quality.core
    return chord.root * len(QUALITIES) + QUALITIES.index(_NEAREST.get(core, core.partition("(")[0]))


def _with_bass(chord: Chord, beliefs: Beliefs) -> Chord:
    bass = int(beliefs.bass.argmax())
    if bass in chord.pitch_classes and beliefs.bass[bass] - beliefs.bass[chord.bass] > WORTH_A_NEW_BASS:
        return replace(chord, bass=bass)
    return chord


def _with_tensions(chord: Chord, moment: Moment) -> Chord:
    """A seventh chord takes its tensions from the voicing; over a triad they are just melody."""
    bass = [note for note in moment.sounding[:1] if note % 12 == chord.root]
    if len(chord.quality.degrees) < 4 or not (voicing := name_chord([*bass, *moment.together])):
        return chord
    return (
        replace(chord, quality=voicing.quality)
        if _index(voicing) == _index(chord) and voicing.quality.tensions
        else chord
    )
