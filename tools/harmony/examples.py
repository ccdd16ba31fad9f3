"""A labelled piece as the network's inputs and targets, one row for each moment."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from mir_eval import chord as harte

from midi.harmony_features import Features
from midi.harmony_moments import Moment, MomentCutter
from midi.harmony_network import NO_CHORD, QUALITIES
from midi.notes import NoteState
from tools.harmony.pieces import Piece, Span

UNKNOWN = -100  # torch ignores this target
_LONGEST_WEIGHT = 1.5  # seconds


def examples(piece: Piece) -> dict[str, np.ndarray]:
    """A moment's target is the label that covers most of the time until the next; that time is its weight."""
    moments, features = list(_moments(piece)), Features()
    times = np.array([moment.time for moment in moments])
    lengths = np.minimum(np.diff(times, append=math.inf), _LONGEST_WEIGHT)

    def targets(spans: list[Span], index_of: Callable[[str], int]) -> np.ndarray:
        starts, ends, labels = zip(*spans, strict=True)
        overlaps = np.minimum(ends, (times + lengths)[:, None]) - np.maximum(starts, times[:, None])
        return np.array([index_of(label) for label in labels])[overlaps.argmax(axis=1)]

    return {
        "features": np.array([features.step(moment) for moment in moments], np.float16),
        "chord": targets(piece.chords, _chord_index),
        "bass": targets(piece.chords, _bass_index),
        "key": targets(piece.keys or [(0.0, 0.0, "N")], key_index),
        "weight": (lengths + 0.05).astype(np.float32),
    }


def key_index(label: str) -> int:
    """The place of a label such as "Eb:min" in `spelling.KEYS`."""
    if label == "N":
        return UNKNOWN
    tonic, mode = label.split(":")
    return harte.pitch_class_to_semitone(tonic) + 12 * (mode == "min")


def _moments(piece: Piece) -> Iterator[Moment]:
    state, cutter = NoteState(), MomentCutter()
    for time, message in piece.messages:
        if moment := cutter.take(time):
            yield moment
        if state.apply(message):
            cutter.update(time, state)
    if moment := cutter.take(math.inf):
        yield moment


@cache
def _chord_index(label: str) -> int:
    root, _, quality = label.split("/")[0].partition(":")
    if quality not in QUALITIES:
        return NO_CHORD if label == "N" else UNKNOWN
    return harte.pitch_class_to_semitone(root) * len(QUALITIES) + QUALITIES.index(quality)


@cache
def _bass_index(label: str) -> int:
    root, _, bass = harte.encode(label)
    return (root + bass) % 12 if root >= 0 else UNKNOWN
