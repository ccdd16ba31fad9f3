"""Scores the harmony, key and bass line against labelled pieces. Needs mir_eval.

python -m tools.score_harmony FOLDER      (of NAME.mid, NAME.lab and NAME.key)
"""

import argparse
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from mido import Message
from mir_eval import chord as harte
from mir_eval import util

from midi.bass import BassTracker
from midi.chart import Timeline, follow, harte_labels, key_labels
from midi.chords import name_chord
from midi.harmony import Change
from midi.notes import NoteState
from midi.spelling import KEYS
from tools.harmony.examples import UNKNOWN, key_index
from tools.harmony.pianist import STYLES, generate
from tools.harmony.pieces import ACCOMPANIMENT, SETS, Piece, Span, load_pieces, loosened, merged, parse_spans

# Training takes its generated pieces from seeds below these.
GENERATED_SEEDS = {"train": range(20), "tune": range(10_000, 10_020), "held-out": range(20_000, 20_020)}
Seconds = dict[tuple[str, str], float]  # for each pair of true and shown label


def score_harmony(pieces: Iterable[Piece], tracker: Callable[..., Timeline] = follow) -> dict[str, float]:
    """Percent of time right, pooled over the pieces, by mir_eval's rules; and changes a minute."""
    chords: Seconds = {}
    keys: Seconds = {}
    changes = true_changes = symbols = 0
    for piece in pieces:
        timeline = tracker(piece.messages)
        shown = _tally(chords, piece.chords, parse_spans(harte_labels(timeline)))
        if piece.keys:
            _tally(keys, piece.keys, parse_spans(key_labels(timeline)))
        changes += _changes(shown)
        true_changes += _changes([label for _, _, label in piece.chords])
        symbols += sum(a != b for a, b in pairwise(shown))
    true_labels, shown_labels = map(list, zip(*chords, strict=True))
    seconds = np.array(list(chords.values()))
    scores = {
        name: 100 * harte.weighted_accuracy(getattr(harte, name)(true_labels, shown_labels), seconds)
        for name in ("root", "majmin", "sevenths", "sevenths_inv")
    }
    return scores | {
        "changes": 60 * changes / seconds.sum(),
        "true_changes": 60 * true_changes / seconds.sum(),
        "symbols": 60 * symbols / seconds.sum(),
        "signature": _percent(keys, lambda true, shown: _signature(true) == _signature(shown)),
        "key": _percent(keys, lambda true, shown: key_index(true) == key_index(shown)),
    }


def score_bass(pieces: Iterable[Piece], split: int | None = None) -> dict[str, float]:
    """Against the accompaniment's lowest sounding note, which is none while the accompaniment rests.

    The tracker hears everything on one channel. A split of 128 makes it show the lowest note of all.
    """
    seconds: dict[str, float] = defaultdict(float)
    for piece in pieces:
        accompaniment, everything, tracker = NoteState(), NoteState(), BassTracker()
        heard = merged(piece).messages
        for ((time, message), (until, _)), (_, hidden) in zip(pairwise(piece.messages), heard, strict=False):
            if message.channel == ACCOMPANIMENT:
                accompaniment.apply(message)
            if everything.apply(hidden):
                tracker.update(time, everything, split)
            true = min(accompaniment.sounding, default=None)
            case = "playing" if true is not None else "resting" if everything.sounding else "silent"
            for name in ("all", case):
                seconds[name] += until - time
                seconds[f"{name} right"] += (until - time) * (tracker.note == true)
    return {name: 100 * seconds[f"{name} right"] / seconds[name] for name in ("all", "playing", "resting")}


def follow_the_fingers(messages: list[tuple[float, Message]]) -> Timeline:
    """The usual detector, for comparison: names whatever sounds, or else keeps the last name."""
    state, changes = NoteState(), []
    for time, message in messages:
        if state.apply(message) and (chord := name_chord(state.sounding)):
            changes.append(Change(time, chord, None))
    return Timeline(tuple(changes), messages[-1][0])


def _tally(seconds: Seconds, true: list[Span], shown: list[Span]) -> list[str]:
    """Adds up how long each pair of labels coincides; returns the shown labels within the true ones' time."""
    intervals, labels = util.adjust_intervals(
        np.array([span[:2] for span in shown]), [span[2] for span in shown], true[0][0], true[-1][1], "N", "N"
    )
    truth = np.array([span[:2] for span in true]), [span[2] for span in true]
    for (start, end), *pair in zip(*util.merge_labeled_intervals(*truth, intervals, labels), strict=True):
        seconds[pair[0], pair[1]] = seconds.get((pair[0], pair[1]), 0.0) + end - start
    return labels


def _changes(labels: list[str]) -> int:
    """Of root or quality; a new bass note or tension alone is none."""
    chords = [harte.encode(label.split("/")[0]) for label in labels]
    return sum(a[0] != b[0] or any(a[1] != b[1]) for a, b in pairwise(chords))


def _signature(label: str) -> int | None:
    return None if key_index(label) == UNKNOWN else KEYS[key_index(label)].signature


def _percent(seconds: Seconds, agree: Callable[[str, str], bool]) -> float:
    agreeing = sum(length for pair, length in seconds.items() if agree(*pair))
    return 100 * agreeing / sum(seconds.values()) if seconds else math.nan


def _report(title: str, scores: dict[str, float]) -> None:
    print(f"{title:<28}", "  ".join(f"{name} {value:.1f}" for name, value in scores.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=SETS, default="held-out")
    arguments = parser.parse_args()
    pieces, rng = list(load_pieces(arguments.folder, arguments.set)), random.Random(0)
    print(f"{len(pieces)} {arguments.set} pieces, {sum(p.chords[-1][1] for p in pieces) / 60:.0f} minutes")
    _report("as recorded", score_harmony(pieces))
    _report("one channel", score_harmony(map(merged, pieces)))
    _report("one channel, loose hands", score_harmony(merged(loosened(p, 0.03, rng)) for p in pieces))
    _report("naming whatever sounds", score_harmony(pieces, follow_the_fingers))
    for style in STYLES:
        generated = (merged(generate(style, seed)) for seed in GENERATED_SEEDS[arguments.set])
        _report(f"generated {style}", score_harmony(generated))
    for title, split in (("bass line", None), ("bass line, split at C4", 60), ("lowest note of all", 128)):
        _report(title, score_bass(pieces, split))


if __name__ == "__main__":
    main()
