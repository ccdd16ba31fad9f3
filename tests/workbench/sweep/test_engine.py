import pytest

import dsp
from dsp import scores
from dsp.methods import METHODS, make_settings, used_values
from workbench.errors import WorkbenchError
from workbench.sweep.judge import Judge
from workbench.sweep.plan import PeerSettings, common_rate, parse_values, plan
from workbench.sweep.points import mean_over_files, rate_curves, setting_curves, setting_grid


@pytest.mark.parametrize("method", METHODS)
def test_a_point_is_what_the_file_would_give_whatever_was_measured_before(speech, method):
    judge, trials = Judge(speech, 8000), plan([method], {}, 8000)
    for trial in dict.fromkeys([trials[-1], trials[0]]):
        data = dsp.encode(speech, 8000, method, **used_values(trial))
        decoded = dsp.decode(data)[0]
        assert judge.measure(trial, ("kbps", "stoi")) == {
            "kbps": pytest.approx(len(data) * 8 * 8 / len(speech)),
            "mse": scores.mse(speech, decoded),
            "snr_db": scores.snr_db(speech, decoded),
            "segsnr_db": scores.segmental_snr_db(speech, decoded, 8000),
            "stoi": scores.stoi(speech, decoded, 8000),
        }


def test_lists_hold_numbers_and_ranges():
    assert parse_values("bits", "1-3, 6,7.5") == [1, 2, 3, 6, 7.5]
    for text in ("", "8-1", "1,,2", "four"):
        with pytest.raises(WorkbenchError, match="--bits takes numbers"):
            parse_values("bits", text)


def test_each_method_takes_only_the_axes_that_it_declares():
    trials = plan(
        ["direct", "vocoder", "opus", "direct"], {"bits": [2, 4, 2], "alpha": [3], "kbps": [9]}, 8000
    )
    assert trials == [
        make_settings("direct", bits=2),
        make_settings("direct", bits=4),
        make_settings("vocoder"),
        PeerSettings("opus", 9),
    ]


def test_trials_line_up_as_curves_and_grids_in_any_order():
    trials = plan(["lpc"], {"bits": [5, 2, 3], "alpha": [4, 1], "order": [20, 9]}, 8000)
    points = {it: {"snr_db": 100 * it.order + 10 * it.alpha + it.bits, "kbps": it.bits} for it in trials}
    first = setting_curves(trials)[0]
    assert (first.label, first.xs, first.ys(points, "snr_db")) == (
        "alpha = 1, Order = 9",
        [2, 3, 5],
        [912, 913, 915],
    )
    assert setting_grid(trials).values(points, "snr_db").tolist() == [[912, 913, 915], [942, 943, 945]]
    (curve,) = rate_curves(trials, points)
    assert (curve.label, curve.xs) == ("lpc, alpha = 4, Order = 9", [2, 3, 5])


def test_a_file_whose_score_is_undefined_does_not_spoil_the_mean():
    files = [{"trial": {"stoi": value}} for value in (0.5, float("nan"), 1.0)]
    assert mean_over_files(files, [1] * len(files)) == {"trial": {"stoi": 0.75}}


def test_a_tiny_file_does_not_decide_the_mean_bit_rate():
    files = [{"trial": {"kbps": 1000.0}}, {"trial": {"kbps": 10.0}}]
    assert mean_over_files(files, [0.01, 9.99])["trial"]["kbps"] == pytest.approx(10.99)


@pytest.mark.parametrize(
    ("methods", "kbps", "rate"),
    [
        ([], [16], 16000),
        (["compact", "opus"], [12, 16], 16000),
        ([], [2, 16], 8000),
        (["lpc", "compact"], [16], 8000),
    ],
)
def test_a_sweep_has_one_sample_rate_that_suits_all_its_points(methods, kbps, rate):
    assert common_rate(methods, {"kbps": kbps}) == rate
