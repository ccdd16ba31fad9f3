import math
import random
from dataclasses import replace
from itertools import groupby, islice

import pytest
from mido import Message

from midi import Key, name_chord
from midi.chart import follow
from midi.harmony import SILENCE_CLEARS, Listener
from midi.notes import NoteState
from midi.spelling import KEYS
from tests.midi.playing import in_order, shown_at, stack, strike
from tools.harmony.pianist import generate
from tools.harmony.pieces import load_pieces, merged
from tools.score_harmony import GENERATED_SEEDS, score_bass, score_harmony

FAMILIES = {
    "triad": ("C E G", "C E♭ G", "E G C", "C E♭ G♭", "C E G D"),
    "6": ("C E G A", "C E♭ G A"),
    "7": ("C E G B♭", "C B♭ E A", "C E G♯ B♭"),
    "maj7": ("C E B", "C E B D"),
    "m7": ("C E♭ G B♭", "C E♭ B♭ F"),
    "m7♭5": ("C E♭ G♭ B♭",),
    "dim7": ("C E♭ G♭ A",),
    "sus": ("C F G", "C D G", "C F B♭ G"),
    "aug": ("C E G♯",),
}
POP = (("C", "C E G"), ("Am", "A C E"), ("F", "F A C"), ("G", "G B D"))


def arpeggios(floor, start=0.0, shift=0, choruses=2):
    """Two seconds a chord, one note at a time."""
    messages = []
    for bar, (_, names) in enumerate(POP * choruses):
        root, third, fifth = (note + shift for note in stack(names, floor))
        for beat, note in enumerate((root, third, fifth, root + 12, fifth, third, fifth, third)):
            messages += strike([note], start + 2 * bar + beat / 4, 0.24)
    return in_order(messages)


@pytest.mark.parametrize("spread", [0.0, 0.02, 0.05])
@pytest.mark.parametrize("length", [0.06, 0.3])
def test_a_block_chord_shows_within_50_ms_whatever_came_before(spread, length):
    rng = random.Random(1)
    cases = [(family, names, root) for family in FAMILIES for names in FAMILIES[family] for root in range(12)]
    rng.shuffle(cases)
    voicings = [[note + root for note in stack(names)] for _, names, root in cases]
    messages = []
    for index, notes in enumerate(voicings):
        messages += strike(rng.sample(notes, len(notes)), 0.3 * index, length, spread)
    timeline = follow(in_order(messages))
    for index, (family, _, root) in enumerate(cases):
        for after in (spread + 0.05, 0.29):
            chord = shown_at(timeline, 0.3 * index + after).chord
            assert (chord.root, chord.family) == (root, family)
            assert chord.quality == name_chord(voicings[index]).quality


@pytest.mark.parametrize("overlap", [0.02, 0.15])
def test_block_chords_played_legato_show_once_the_one_before_has_ended(overlap):
    rng = random.Random(2)
    shapes = [names for family in FAMILIES.values() for names in family]
    # Odd and even chords lie in different octaves, so that none cuts a note of the next short.
    voicings = [[n + i % 5 for n in stack(rng.choice(shapes), 36 + i % 2 * 36)] for i in range(40)]
    timeline = follow(in_order(m for i, notes in enumerate(voicings) for m in strike(notes, i, 1 + overlap)))
    for index, notes in enumerate(voicings):
        assert (
            shown_at(timeline, index + overlap + 0.001).chord.pitch_classes == name_chord(notes).pitch_classes
        )


def test_loose_hands_are_learned_from_the_first_chord():
    messages = [m for i, (_, names) in enumerate(POP) for m in strike(stack(names), i, 0.9, spread=0.03)]
    later = [change.chord.symbol for change in follow(in_order(messages)).changes if change.time >= 1]
    assert later == ["Am", "F", "G"]


@pytest.mark.parametrize("floor", [36, 41, 53, 60])
def test_arpeggiated_triads_never_show_a_wrong_chord(floor):
    shown = [change.chord.symbol for change in follow(arpeggios(floor)).changes if change.chord]
    assert [name for name, _ in groupby(each.split("/")[0] for each in shown)] == [
        name for name, _ in POP * 2
    ]


@pytest.mark.parametrize("floor", [41, 53, 60])
def test_finds_arpeggios_by_their_third_note_and_is_steady_once_it_has_heard_them(floor):
    timeline = follow(arpeggios(floor))
    assert [shown_at(timeline, 2 * bar + 0.55).chord.symbol for bar in range(4)] == [name for name, _ in POP]
    again = [change for change in timeline.changes if change.time >= 8]
    assert [(int(c.time), c.chord.symbol) for c in again] == [(8, "C"), (10, "Am"), (12, "F"), (14, "G")]


@pytest.mark.parametrize("shift", [-7, 0, 6])
@pytest.mark.parametrize(
    ("held", "moving", "expected"),
    [
        ((48, 55, 60), ([65], [64]), "Csus4 C"),
        ((48, 55, 60), ([64], [63]), "C Cm"),
        ((48,), ([64, 67], [65, 69], [64, 67]), "C F C"),
    ],
)
def test_follows_the_fingers_that_move_while_the_others_stay_down(held, moving, expected, shift):
    messages = strike([note + shift for note in held], 0, 2 * len(moving))
    for bar, notes in enumerate(moving):
        messages += strike([note + shift for note in notes], 2 * bar, 2)
    timeline = follow(in_order(messages))
    chords = [shown_at(timeline, 2 * bar + 0.05).chord for bar in range(len(moving))]
    names = [replace(chord, key=None).transposed(-shift).symbol.split("/")[0] for chord in chords]
    assert names == expected.split()


def test_the_right_hands_inversions_between_short_bass_notes_are_no_slash_chords():
    messages = []
    for beat, bass in enumerate((36, 36, 36, 33, 33, 33)):
        messages += strike([bass], beat, 0.3) + strike([64, 67 if bass == 36 else 69, 72], beat + 0.5, 0.3)
    assert [change.chord.symbol for change in follow(messages).changes if change.chord] == ["C", "Am"]


def test_one_note_is_no_harmony():
    assert not any(change.chord for change in follow(strike([48], 0, 1) + strike([48, 60], 1, 1)).changes)


def test_is_steady_under_a_melody_with_passing_notes():
    messages = strike(stack("C G E"), 0, 4)
    for index, note in enumerate((72, 74, 76, 77, 79, 78, 79, 81, 79, 77, 76, 75, 76, 74, 72)):
        messages += strike([note], (index + 1) / 4, 0.24)
    assert {change.chord.symbol for change in follow(in_order(messages)).changes} == {"C"}


def test_follows_pedalled_jazz_chords_with_their_tensions():
    messages = []
    for index, names in enumerate(("D C E F A", "G F A B E", "C B D E G") * 2):
        messages += strike(stack(names, 36), 2 * index, 2.1)  # each outlasts the next one's start
    timeline = follow(in_order(messages))
    assert [shown_at(timeline, 2 * i + 0.11).chord.symbol for i in range(6)] == ["Dm9", "G13", "Cmaj9"] * 2


@pytest.mark.parametrize("tonic", range(12))
def test_finds_the_key(tonic):
    assert follow(arpeggios(43, shift=tonic)).changes[-1].key.signature == Key(tonic).signature


def test_follows_a_change_of_key():
    timeline = follow(arpeggios(43, choruses=6) + arpeggios(43, start=48, shift=2, choruses=4))
    assert [shown_at(timeline, time).key.signature for time in (47, 79)] == [0, 2]


def test_a_fixed_key_spells_the_harmony_but_does_not_bend_it():
    messages = strike(stack("F♯ A♯ C♯"), 0, 1)
    shown = [follow(messages, key).changes[0] for key in (KEYS[11], KEYS[1])]
    assert [(change.chord.symbol, change.key) for change in shown] == [("F♯", KEYS[11]), ("G♭", KEYS[1])]


def test_cutting_a_performance_short_alters_nothing_earlier():
    messages = generate("jazz", 0, bars=16).messages
    whole = follow(messages).changes
    for cut in random.Random(0).sample(range(20, len(messages)), 8):
        until = messages[cut][0]
        earlier = [change for change in follow(messages[:cut]).changes if change.time < until]
        assert earlier == [change for change in whole if change.time < until]


def test_channels_are_no_hint_and_drums_are_ignored():
    messages, rng = arpeggios(43), random.Random(0)
    channels = {note: rng.randrange(9) for note in range(128)}
    moved = [(time, message.copy(channel=channels[message.note])) for time, message in messages]
    drums = [timed for beat in range(30) for timed in strike([37, 42, 46], beat / 2, 0.1, channel=9)]
    assert follow(in_order(moved + drums)).changes == follow(messages).changes


def test_needs_no_polling_and_clears_after_silence():
    state, listener = NoteState(), Listener()
    for time, message in strike(stack("C E G"), 10, 1):
        state.apply(message)
        listener.update(time, state)
    assert listener.harmony.symbol == "C"
    assert listener.next_deadline == 11 + SILENCE_CLEARS
    listener.advance(listener.next_deadline - 0.01)
    assert listener.harmony.symbol == "C"
    listener.advance(listener.next_deadline)
    assert (listener.harmony, listener.next_deadline) == (None, None)


def test_a_flood_of_notes_is_heard_in_few_steps_and_bounded_memory():
    state, listener, rng = NoteState(), Listener(history=8), random.Random(0)
    deadlines = set()
    for index in range(6000):
        state.apply(Message("note_on", note=rng.randrange(128), velocity=rng.choice((0, 0, 1, 127))))
        listener.update(index / 3000, state)
        if listener.next_deadline and listener.next_deadline <= (index + 1) / 3000:
            deadlines.add(listener.next_deadline)
    listener.advance(math.inf)
    assert 30 <= len(deadlines) <= 100
    assert len(listener.changes) <= 8


@pytest.mark.parametrize("style", ["jazz", "blues", "rock", "arpeggios", "pads"])
def test_follows_generated_tunes_that_it_has_not_heard(style):
    scores = score_harmony(merged(generate(style, seed)) for seed in GENERATED_SEEDS["held-out"][:5])
    assert scores["root"] > 85
    assert scores["sevenths"] > 78


def test_meets_its_figures_on_held_out_pieces(shared):
    pieces = list(islice(load_pieces(shared / "chords", "held-out"), 20))
    scores = score_harmony(map(merged, pieces))
    for name, least in {"root": 91, "majmin": 90, "sevenths": 84, "signature": 88}.items():
        assert scores[name] >= least
    # These twenty change chord more often than most, so the limit is relative to their labels.
    assert scores["changes"] <= 1.1 * scores["true_changes"]
    bass = score_bass(pieces)
    assert bass["playing"] >= 95
    assert bass["resting"] >= 85  # where the lowest note of all is never right
