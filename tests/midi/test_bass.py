from midi.bass import BassTracker
from midi.notes import NoteState
from tests.midi.playing import in_order, strike


def bass_line(messages, split=None):
    state, tracker, line = NoteState(), BassTracker(), {}
    for time, message in in_order(messages):
        state.apply(message)
        tracker.update(time, state, split)
        line[time] = tracker.note
    notes = list(line.values())
    return [note for index, note in enumerate(notes) if index == 0 or note != notes[index - 1]]


def test_follows_a_walking_bass_under_chords():
    walk = [36, 40, 43, 45, 48, 52, 55, 57]
    left = [timed for beat, note in enumerate(walk) for timed in strike([note], beat / 2, 0.5)]
    assert bass_line(left + strike([64, 67, 70], 0, 4)) == [*walk, None]


def test_rests_when_the_left_hand_lifts():
    melody = [
        timed for beat, note in enumerate((72, 67, 64, 62, 60, 64)) for timed in strike([note], beat, 1)
    ]
    assert bass_line(strike([36], 0, 1.5) + strike([43], 5.5, 0.5) + melody) == [36, None, 43, None]
    assert bass_line(strike([36], 0, 1) + strike([60, 64, 67], 0, 2)) == [36, None]


def test_a_melody_alone_is_no_bass_but_high_chords_have_one():
    assert bass_line(strike([72], 0, 1) + strike([74], 1, 1)) == [None]
    assert bass_line(strike([67, 71, 74], 0, 1) + strike([69, 72, 76], 1, 1)) == [67, 69, None]


def test_moves_up_with_the_player():
    high = [timed for bar in range(1, 6) for timed in strike([67, 71, 74], 2 * bar, 2)]
    assert bass_line(strike([36], 0, 2) + high) == [36, None, 67, None]


def test_a_split_point_decides_alone():
    messages = strike([47], 0, 1) + strike([48], 0, 2) + strike([70], 0, 3)
    assert bass_line(messages, split=48) == [47, None]
    assert bass_line(messages, split=72) == [47, 48, 70, None]


def test_rests_between_detached_notes_under_a_held_chord():
    left = [timed for beat, note in enumerate((41, 48, 41)) for timed in strike([note], beat, 0.15)]
    assert bass_line(left + strike([57, 60, 65], 0, 3)) == [41, None, 48, None, 41, None]


def test_the_chords_of_an_oom_pah_are_not_its_bass():
    messages = []
    for bar, note in enumerate((41, 48, 41, 48)):
        messages += strike([note], bar, 0.4) + strike([57, 60, 65], bar + 0.5, 0.4)
    assert bass_line(messages) == [41, None, 48, None] * 2


def test_follows_a_legato_leap():
    assert bass_line(strike([36], 0, 1.1) + strike([48], 1, 1) + strike([64, 67], 0, 2)) == [36, 48, None]
