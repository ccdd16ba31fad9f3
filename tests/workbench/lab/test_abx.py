import random

import numpy as np
import pytest
from scipy.stats import binomtest

from workbench.errors import WorkbenchError
from workbench.files.clip import Clip
from workbench.lab.abx import AbxTest, level_matched, p_value


def clip_of(samples):
    return Clip(np.float32(samples), 8000, "clip", None, 8000)


@pytest.mark.parametrize(("correct", "trials"), [(0, 16), (8, 16), (11, 16), (12, 16), (16, 16), (9, 10)])
def test_the_p_value_is_the_one_sided_binomial(correct, trials):
    assert p_value(correct, trials) == pytest.approx(binomtest(correct, trials, alternative="greater").pvalue)


@pytest.mark.parametrize(("hears", "least", "most"), [(True, 400, 400), (False, 160, 240)])
def test_only_one_who_hears_the_difference_beats_chance(hears, least, most):
    test = AbxTest("first", "second", 400, random.Random(1))
    while not test.finished:
        test.answer("B" if hears and test.track("X") == test.track("B") else "A")
    assert least <= test.correct <= most


def test_levels_are_matched_over_the_region_whatever_the_offset(speech):
    other = clip_of(np.concatenate([0.1 * speech[:16000] + 0.3, 5 * speech[16000:]]))
    assert level_matched(other, clip_of(speech), (0.5, 2.0)).gain == pytest.approx(10, rel=1e-3)
    whole = level_matched(clip_of(3 * speech), clip_of(speech), None)
    assert whole.read(0, whole.length) == pytest.approx(speech, abs=1e-6)


def test_silence_is_not_turned_up(speech):
    with pytest.raises(WorkbenchError, match="silent"):
        level_matched(clip_of(1e-5 * speech), clip_of(speech), None)
