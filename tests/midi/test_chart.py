from midi import Key, name_chord
from midi.chart import Timeline, follow, harte_labels, key_labels, text_chart
from midi.harmony import Change
from midi.notation import Notation
from tests.midi.playing import stack, strike

B_FLAT, G_MINOR, C = Key(10), Key(7, minor=True), Key(0)


def timeline(*rows, end):
    return Timeline(tuple(Change(t, name_chord(stack(names), key), key) for t, names, key in rows), end)


TUNE = timeline(
    (0.5, "", G_MINOR),
    (1, "B♭ D F", G_MINOR),
    (3, "C E♭ G", B_FLAT),
    (3.04, "C E♭ G B♭", B_FLAT),
    (5, "A C E♭ F", B_FLAT),
    (7, "", B_FLAT),
    (61, "B♭ D F", B_FLAT),
    (70, "G F B E", C),
    end=100,
)


def test_the_chart_drops_first_guesses():
    assert text_chart(TUNE, "Tune").splitlines() == [
        "Tune",
        "",
        "Key: B♭ major",
        "  0:01  | B♭       | Cm7      | F7/A     | N.C.     |",
        "  1:01  | B♭       |",
        "",
        "Key: C major",
        "  1:10  | G13      |",
    ]
    assert "Key: C major\n  0:01  | C        | Dm7 " in text_chart(TUNE, notation=Notation(shift=2))


def test_labels_keep_all_that_was_shown_and_leave_no_gap():
    assert [line.split("\t") for line in harte_labels(TUNE).splitlines()] == [
        ["0.000", "1.000", "N"],
        ["1.000", "3.000", "Bb:maj"],
        ["3.000", "3.040", "C:min"],
        ["3.040", "5.000", "C:min7"],
        ["5.000", "7.000", "F:7/3"],
        ["7.000", "61.000", "N"],
        ["61.000", "70.000", "Bb:maj"],
        ["70.000", "100.000", "G:7(13)"],
    ]
    assert key_labels(TUNE).split()[2::3] == ["N", "G:min", "Bb:maj", "C:maj"]


def test_silence_and_a_chord_never_released():
    assert (text_chart(follow([])), harte_labels(follow([]))) == ("No chords were played.\n", "")
    assert harte_labels(follow(strike(stack("C E G"), 1, 1)[:3])).split()[-1] == "C:maj"
