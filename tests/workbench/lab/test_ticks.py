from workbench.lab.ticks import decade_ticks, octave_ticks, round_ticks


def texts(ticks):
    return [text for _, text in ticks]


def test_ticks_are_round_reach_the_ends_and_thin_out_to_fit():
    assert texts(round_ticks(0, 4000, 5, 1000, " kHz")) == ["0", "1", "2", "3", "4 kHz"]
    assert texts(round_ticks(0, 4000, 2.3, 1000, " kHz")) == ["0", "2", "4 kHz"]
    assert texts(round_ticks(0.3, 0.7, 5)) == ["0.3", "0.4", "0.5", "0.6", "0.7"]
    assert texts(decade_ticks(-8.2, -1.5)) == ["1e-8", "1e-6", "1e-4", "1e-2"]
    assert texts(octave_ticks(0.8, 6.5, 3)) == ["4", "16", "64"]
