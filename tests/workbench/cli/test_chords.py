import mido
import pytest

from tests.midi.playing import stack


@pytest.fixture
def song(tmp_path):
    track = mido.MidiTrack()
    for names in ("F A C", "B♭ D F", "C E G B♭", "F A C") * 2:
        track += [mido.Message("note_on", note=note) for note in stack(names)]
        track += [mido.Message("note_off", note=n, time=960 * (i == 0)) for i, n in enumerate(stack(names))]
    mido.MidiFile(tracks=[track]).save(tmp_path / "my song.mid")
    return tmp_path / "my song.mid"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), "F major 0:00 | F | B♭ | C7 | F |"),
        (("--transpose", "Bb"), "G major 0:00 | G | C | D7 | G |"),
        (("--transpose", "Capo 3"), "D major 0:00 | D | G | A7 | D |"),
        (("--notation", "roman"), "F major 0:00 | I | IV | V7 | I |"),
    ],
)
def test_prints_a_chart(command, song, options, expected):
    status, printed, _ = command("chords", song, *options)
    assert status == 0
    assert expected in " ".join(printed.split())


def test_writes_labels(command, song):
    lab, key = song.with_suffix(".lab"), song.with_suffix(".key")
    assert command("chords", song, "--lab", lab, "--key", key) == (0, "", "")
    assert lab.read_text().split()[2::3][:5] == ["N", "F:maj", "Bb:maj", "C:7", "F:maj"]
    assert key.read_text().split()[-2:] == ["8.000", "F:maj"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.mid --lab a.lab", "missing.mid"),
        ("SONG --lab SONG", "also the input"),
        ("SONG --lab a.lab --key nowhere/a.key", "no folder"),
        ("SONG --lab a.lab --key a.lab", "same file"),
        ("SONG --lab a.lab --transpose Bb", "apply to the chart"),
        ("SONG --transpose H", "--transpose must be"),
        ("SONG --notation tab", "--notation must be"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(command, song, monkeypatch, arguments, cause):
    monkeypatch.chdir(song.parent)
    before = song.read_bytes()
    status, _, error = command("chords", *(song if word == "SONG" else word for word in arguments.split()))
    assert status != 0
    assert cause in error
    assert error.count("\n") == 1
    assert [path.read_bytes() for path in song.parent.iterdir()] == [before]
