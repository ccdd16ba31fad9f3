import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import Message

from midi.notes import LooseEnds, NoteState

DOWN, UP = "B0407F", "B04000"


def play(text, state=None, source=""):
    state = state or NoteState()
    for data in text.split():
        state.apply(Message.from_bytes(bytes.fromhex(data)), source)
    return state


@pytest.mark.parametrize(
    ("played", "sounding", "held"),
    [
        ("904064 903C64", (60, 64), (60, 64)),
        ("903C64 903C00", (), ()),
        ("903C64 803C40", (), ()),
        (f"{DOWN} 903C64 904064 904364 803C00 804000 804300", (60, 64, 67), ()),
        (f"{DOWN} 903C64 904064 803C00 {UP}", (64,), (64,)),
        (f"903C64 {DOWN} 803C00", (60,), ()),
        (f"{DOWN} 903C64 803C00 903C64 {UP}", (60,), (60,)),
        ("B0403F 903C64 803C00", (), ()),
        ("B1407F 903C64 803C00", (), ()),
        ("903C64 913C64 803C00", (60,), (60,)),
        (f"{DOWN} 903C64 904064 803C00 B07B00", (), ()),
        ("903C64 914064 B07800", (64,), (64,)),
        (f"{DOWN} 903C64 803C00 B07900", (), ()),
        ("903C64 914064 FF", (), ()),
        ("992464 903C64", (60,), (60,)),
        # Sostenuto holds only what was down when it was pressed, however often its value is sent.
        ("902464 B0427F 802400 903C64 B0427E 803C00", (36,), ()),
        ("902464 B0427F 802400 B04200", (), ()),
    ],
)
def test_what_sounds(played, sounding, held):
    state = play(played)
    assert (state.sounding, state.held) == (sounding, held)


def test_sources_keep_their_own_notes_and_pedals():
    state = play(f"{DOWN} 903C20 803C00", source="piano")
    play("903C70 904050 804000", state, "organ")
    assert state.velocities == {60: 0x70}
    state.clear("organ")
    assert state.velocities == {60: 0x20}
    assert (state.sounding, state.pedal) == ((60,), True)
    assert state.clear("piano")
    assert (state.sounding, state.pedal) == ((), False)


def test_apply_says_whether_there_is_news():
    state, strike = NoteState(), Message("note_on", note=60)
    assert (state.apply(strike), state.apply(strike), state.struck) == (True, True, 60)
    assert not state.apply(Message("note_off", note=61))
    assert state.struck is None


@given(
    st.lists(
        st.tuples(st.sampled_from([0x80, 0x90, 0x91, 0xB0, 0xB1]), st.integers(63, 66), st.integers(0, 127))
    )
)
def test_tying_loose_ends_leaves_nothing_stuck(stream):
    state, ends = NoteState(), LooseEnds()
    for message in map(Message.from_bytes, stream):
        state.apply(message)
        ends.follow(message)
    for message in ends.tie():
        state.apply(message)
    assert (state.sounding, state.pedal, ends.tie()) == ((), False, [])
