from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import Message

from midi.chords import name_chord
from midi.files import read_messages
from midi.spelling import Key
from tests.midi.playing import strike
from workbench.jam import songs
from workbench.jam.fingering import TUNINGS, guitar_shape
from workbench.jam.options import Options
from workbench.jam.scene import RECENT, Follower, Scene
from workbench.jam.views.keyboard import PIANO, is_black, key_box, spread
from workbench.jam.views.staff import Head, engrave


def follow(messages):
    follower = Follower()
    for seconds, message in messages:
        follower.hear(seconds, "", message)
        yield follower.scene()


def test_the_demo_shows_its_key_and_its_closing_bars():
    *_, last = follow(read_messages(songs.DEMO))
    assert last.key == Key(5)
    assert [played.note for played in last.bass_line[-7:]] == [36, 43, 36, 41, 36, 41, 41]
    assert last.progression[-1].chord.root == 5
    assert len(last.progression) <= RECENT


def test_a_new_tune_does_not_respell_the_last_one():
    first = strike([42, 58, 61], 0, 1) + strike([47, 54, 63], 3, 1)
    *_, last = follow(first + strike([48, 64, 67], 20, 1))
    assert [played.chord.symbol for played in last.progression] == ["C"]
    assert [played.note for played in last.bass_line] == [48]


def test_a_rolled_chord_is_one_bass_note():
    rolled = [(0.005 * index, Message("note_on", note=note)) for index, note in enumerate((55, 52, 48))]
    *_, last = follow(rolled)
    assert [played.note for played in last.bass_line] == [48]


def test_a_legato_bass_moves_up_but_a_lifting_hand_does_not():
    played = [(0, 36, 90), (1, 38, 90), (1.05, 36, 0), (1.5, 43, 90), (2, 38, 0), (2.02, 43, 0), (3, 90, 90)]
    *_, last = follow((time, Message("note_on", note=note, velocity=force)) for time, note, force in played)
    assert [played.note for played in last.bass_line] == [36, 38]


@pytest.mark.parametrize(
    ("notes", "capo", "shape"),
    [
        ((48, 52, 55), 0, "x32010"),
        ((43, 47, 50), 0, "320003"),
        ((50, 54, 57), 0, "xx0232"),
        ((40, 43, 47), 0, "022000"),
        ((45, 48, 52), 0, "x02210"),
        ((41, 45, 48), 0, "133211"),
        ((47, 50, 54), 0, "x24432"),
        ((50, 54, 57, 60), 0, "xx0212"),
        ((50, 54, 57), 2, "x54232"),
        ((48, 55), 0, "x355xx"),
        ((40, 47), 0, "022xxx"),
    ],
)
def test_guitar_shapes_are_the_ones_in_every_chord_book(notes, capo, shape):
    assert (
        "".join("x" if fret is None else str(fret) for fret in guitar_shape(name_chord(notes), capo)) == shape
    )


@pytest.mark.parametrize(
    "intervals", [(7,), (4, 7), (3, 7), (3, 6), (4, 7, 10), (3, 7, 10), (4, 7, 11), (3, 6, 10), (5, 7)]
)
def test_every_shape_is_within_reach_and_spells_its_chord(intervals):
    for root in range(48, 60):
        chord = name_chord([root, *(root + interval for interval in intervals)])
        played = [
            (low, fret)
            for low, fret in zip(TUNINGS["guitar"], guitar_shape(chord), strict=True)
            if fret is not None
        ]
        tones, stopped = {(low + fret) % 12 for low, fret in played}, [fret for _, fret in played if fret]
        assert chord.pitch_classes - {(root + 7) % 12} <= tones <= chord.pitch_classes
        assert max(stopped, default=0) - min(stopped, default=0) <= 3


def test_the_staff_writes_only_the_accidentals_that_the_signature_lacks():
    scene = Scene(sounding=(21, 65, 73, 108), key=Key(2))  # A0, F4, C♯5, C8 in D major
    assert engrave(scene, Options()) == (
        2,
        (Head(12, None, -1), Head(31, 0, 0), Head(35, None, 0), Head(42, 0, 2)),
    )
    assert engrave(Scene(sounding=(60,), key=Key(0)), Options(transposition="B♭")) == (
        2,
        (Head(29, None, 0),),
    )


@given(st.lists(st.tuples(st.floats(-50, 1050), st.floats(1, 100)), max_size=10))
def test_names_never_overlap_or_leave_the_view(boxes):
    wishes, widths = [wish for wish, _ in sorted(boxes)], [width for _, width in sorted(boxes)]
    edge = 0
    for middle, width in zip(spread(wishes, widths, 1000), widths, strict=True):
        assert middle - width / 2 >= edge - 1e-6
        edge = middle + width / 2
    assert edge <= 1000 + 1e-6


def test_names_with_room_stand_over_their_keys():
    assert spread([100, 500, 500], [20, 40, 40], 1000) == [100, 480, 520]


@pytest.mark.parametrize("width", [700, 1325, 1874])
def test_the_piano_has_even_gaps_and_black_keys(width):
    white = [key_box(note, width, 100) for note in PIANO if not is_black(note)]
    assert len({right.left() - left.right() for left, right in pairwise(white)}) == 1
    assert len({key_box(note, width, 100).width() for note in PIANO if is_black(note)}) == 1
