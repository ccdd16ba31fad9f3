import pytest

from midi import Key, name_chord
from midi.notation import STYLES, TRANSPOSITIONS, Notation
from midi.spelling import KEYS, signature_accidental, spell
from tests.midi.playing import LETTERS, stack

C, E, F, A_FLAT, G_FLAT, A_MINOR = Key(0), Key(4), Key(5), Key(8), Key(6), Key(9, minor=True)


def spelled(names, key=None):
    notes = stack(names)
    return " ".join(Notation().note(note, key, name_chord(notes), octave=False) for note in notes)


@pytest.mark.parametrize("names", ["B♭ D F", "E G♯ B", "C E B♭ D♯", "C E♭ G♭ A", "A C♯ E G B♭"])
def test_chord_tones_follow_the_chord_in_any_key(names):
    assert {spelled(names, key) for key in (None, *KEYS)} >= {names}
    assert spelled(names) == names


@pytest.mark.parametrize("names", ["B♭ D F", "E G♯ B"])
def test_no_key_makes_a_common_triad_unreadable(names):
    assert {spelled(names, key) for key in KEYS} == {names}


@pytest.mark.parametrize(
    ("names", "key", "symbol"),
    [
        ("C♯ E G♯", None, "C♯m"),
        ("C♯ F G♯", None, "D♭"),
        ("C♯ F G♯", Key(6, minor=True), "C♯"),
        ("F♯ A♯ C♯", Key(1), "G♭"),
        ("F♯ A♯ C♯", Key(11), "F♯"),
        ("G♯ B D", A_MINOR, "G♯dim"),
        ("B D♯ F♯", G_FLAT, "C♭"),
        ("B D♯ F♯", Key(3), "B"),
    ],
)
def test_roots_follow_the_key(names, key, symbol):
    assert name_chord(stack(names), key).symbol == symbol


def test_lone_notes_follow_the_key():
    assert [spell(68, key).name for key in (E, A_FLAT, A_MINOR)] == ["G♯4", "A♭4", "G♯4"]
    assert (spell(59, G_FLAT).name, spell(59, G_FLAT).step, spell(60).step) == ("C♭4", 28, 28)


@pytest.mark.parametrize("key", KEYS)
def test_a_spelling_is_the_note_and_a_scale_needs_no_accidentals(key):
    for note in range(128):
        pitch = spell(note, key)
        assert 12 * (pitch.octave + 1) + list(LETTERS.values())[pitch.letter] + pitch.accidental == note
    scale = [spell(60 + key.tonic + 3 * key.minor + step, key) for step in LETTERS.values()]
    assert len({pitch.letter for pitch in scale}) == 7
    assert all(pitch.accidental == signature_accidental(key, pitch.letter) for pitch in scale)
    assert sum(pitch.accidental for pitch in scale) == key.signature


@pytest.mark.parametrize(
    ("names", "key", "expected"),
    [
        ("G B♭ D F", F, ("Gm7", "Solm7", "ii7", "2m7")),
        ("E G B♭ C", F, ("C7/E", "Do7/Mi", "V7/7", "5⁷/7")),
        ("B♭ D F A", C, ("B♭maj7", "Si♭maj7", "♭VIImaj7", "♭7maj7")),
        ("B D F A", A_MINOR, ("Bm7♭5", "Sim7♭5", "iiø7", "2m7♭5")),
        ("F♯ A C E♭", C, ("F♯dim7", "Fa♯dim7", "♯iv°7", "♯4dim7")),
        ("E G♯ B", A_FLAT, ("E", "Mi", "♭VI", "♭6")),
        ("C E A D", C, ("C6/9", "Do6/9", "I6/9", "1⁶/⁹")),
    ],
)
def test_notations(names, key, expected):
    assert tuple(Notation(style).chord(name_chord(stack(names)), key) for style in STYLES) == expected


@pytest.mark.parametrize(
    ("reader", "chord", "note", "key"),
    [
        ("B♭", "D/F♯", "D4", "D major"),
        ("E♭", "A/C♯", "A4", "A major"),
        ("F", "G/B", "G4", "G major"),
        ("Capo 2", "B♭/D", "B♭3", "B♭ major"),
    ],
)
def test_transposes_letters_but_not_numbers(reader, chord, note, key):
    notation, concert = Notation(shift=TRANSPOSITIONS[reader]), name_chord(stack("E G C"))
    assert (notation.chord(concert, C), notation.note(60, C), notation.key(C)) == (chord, note, key)
    assert Notation("roman", TRANSPOSITIONS[reader]).chord(concert) == "I/3"


def test_middle_c_is_a_setting():
    assert (Notation().note(60), Notation(middle_c=3).note(60)) == ("C4", "C3")


@pytest.mark.parametrize("symbol", ["F/G", "F♯/G♯", "A♭/B♭", "B/C♯", "D♭/E♭", "E/F♯"])
def test_a_foreign_bass_is_spelled_to_suit_its_chord(symbol):
    root, bass = (stack(name)[0] for name in symbol.split("/"))
    assert name_chord([bass - 12, root, root + 4, root + 7]).symbol == symbol
