import random
import subprocess
import sys
from itertools import combinations

import pytest
from mir_eval import chord as harte

from midi import name_chord
from midi.chords import readings
from tests.midi.playing import pitch_class, stack


def table(text):
    return [
        tuple(part.strip() for part in row.split("=")) for row in text.replace("\n", ";").split(";") if row
    ]


# Model-labelled, lowest note first.
EVERYDAY = table("""
C G = C5; C E G A = C6; A C E G = Am7; C D G = Csus2; C F G = Csus4; C E G D = Cadd9
C E♭ G♭ = Cdim; C E G♯ = Caug; C E♭ G♭ A = Cdim7; B D F A = Bm7♭5; D F A B = Dm6; C E♭ G B = Cm(maj7)
C E B = Cmaj7; C B♭ E = C7; C F B♭ G = C7sus4; C E B♭ D = C9; C B♭ E A = C13; C E B D = Cmaj9
D F C E = Dm9; D F C G = Dm11; C E A D = C6/9; C E B♭ D♭ = C7♭9; C E B♭ D♯ = C7♯9; C E G♯ B♭ = C7♯5
C E G B F♯ = Cmaj7♯11; G C E = C/G; F♯ D A = D/F♯; B♭ C E G = C7/B♭; G F A C = F/G
E G C = C/E; D F C = Dm7; C G E = C; B♭ D F = B♭; C E A = Am/C; E D G C = Cadd9/E; E B♭ C D G = C9/E
C G A B E = Cmaj13; C E♭ G A D = Cm6/9; C E♭ G D = Cm(add9); C E G♯ B = Cmaj7♯5; C E G♭ B♭ = C7♭5
""")
JAZZ = table("""
C B♭ = C7(no3); C E = C(no5); C B E = Cmaj7; C B♭ E♭ = Cm7
C G B E = Cmaj7; E B C G = Cmaj7/E; G C E B = Cmaj7/G; B♭ E G C = C7/B♭; G C E♭ B♭ = Cm7/G
C E B♭ D F♯ A = C13♯11; C E B♭ D♭ E A = C13♭9; C E B♭ E♭ A♭ C = C7♯5♯9; C E B♭ D♭ G♭ = C7♭9♯11
C E B♭ E♭ G♭ A = C13♯9♯11; C G E B♭ A♭ = C7♭13; C B♭ D F♯ A = C13♯11(no3)
D G C F A = Dm11; C F B♭ = C7sus4; C E A D G = C6/9; C E A D G B = Cmaj13; C G D E♭ B♭ F = Cm11
C G B♭ D F = C9sus4; C B♭ D F A = C13sus4; C B♭ D♭ F = C7sus4♭9; C E A D F♯ = C6/9♯11
C G♭ B♭ E♭ F = Cm11♭5; C G♭ B♭ F = Cm11♭5(no3); C E♭ G B D = Cm(maj9); C G♭ A E♭ B = Cdim7(maj7)
F B E = G13/F; B E F A = G13/B; F A B D = Bm7♭5/F
""")


@pytest.mark.parametrize(("names", "symbol"), EVERYDAY + JAZZ)
def test_names_a_voicing_alike_in_every_key(names, symbol):
    chord = name_chord(stack(names))
    assert chord.symbol == symbol
    assert chord.root == pitch_class(symbol[:2].rstrip("0123456789"))
    for shift in range(1, 12):
        assert name_chord([note + shift for note in stack(names)]) == chord.transposed(shift)


@pytest.mark.parametrize(("names", "symbol"), EVERYDAY)
def test_order_spread_and_doubling_change_nothing(names, symbol):
    rng, (bass, *upper) = random.Random(0), stack(names)
    for _ in range(10):
        notes = [bass, bass + 12, *(note + 12 * rng.randrange(3) for note in upper * 2)]
        rng.shuffle(notes)
        assert name_chord(notes).symbol == symbol


@pytest.mark.parametrize("notes", [[], [60], [48, 60, 72], [60, 62], [60, 66], [60, 61, 62]])
def test_names_nothing_that_is_no_chord(notes):
    assert name_chord(notes) is None


def test_other_readings_follow_the_best():
    assert [chord.symbol for chord in readings(stack("C E G A"))] == ["C6", "Am7/C"]
    assert [(c.symbol, c.rootless) for c in readings(stack("F A C E"))][:2] == [
        ("Fmaj7", False),
        ("Dm9/F", True),
    ]


def test_every_reading_of_every_set_holds_its_notes_and_has_a_harte_label():
    for size in range(1, 12):
        for intervals in combinations(range(1, 12), size):
            notes = [61, *(61 + interval for interval in intervals)]
            for chord in readings(notes):
                assert {note % 12 for note in notes} <= chord.pitch_classes | {chord.bass}
                root, tones, bass = harte.encode(chord.harte, reduce_extended_chords=True)
                assert (root, (root + bass) % 12) == (chord.root, 1)
                labelled = {(root + interval) % 12 for interval in tones.nonzero()[0]}
                assert labelled == chord.pitch_classes | {chord.bass}


def test_naming_chords_loads_nothing_heavy():
    code = "import midi, sys; midi.name_chord([60, 64, 67]); print({'numpy', 'mido'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("names", ["C E G", "C E♭ G", "C E G B♭", "C E G B", "C E♭ G B♭", "C E♭ G♭ B♭"])
@pytest.mark.parametrize("drop", [0, 24])
def test_an_inversion_of_an_everyday_chord_is_named_as_just_its_notes(names, drop):
    notes = stack(names)
    for bass in notes:
        chord = name_chord([bass - drop, *(bass + (note - bass) % 12 for note in notes)])
        assert chord.pitch_classes == {note % 12 for note in notes}
