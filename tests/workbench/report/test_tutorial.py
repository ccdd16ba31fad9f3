"""The tutorial's tables are what the codec gives today."""

from pathlib import Path

import pytest

from dsp.methods import METHODS, make_settings
from workbench.sweep.judge import Judge

TEXT = (Path(__file__).parents[3] / "docs/tutorial.md").read_text(encoding="utf-8")
CELLS = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in TEXT.splitlines()]
ROWS = [(row[0], *map(float, row[1:])) for row in CELLS if row and row[0] in METHODS]


def test_the_tables_are_current(speech):
    judge = Judge(speech, 8000)
    assert {len(row) for row in ROWS} == {5, 9}
    for method, *figures in ROWS:
        if len(figures) == 8:
            trials = [make_settings(method, bits=bits, alpha=figures[0]) for bits in (1, 2, 3, 4, 5, 6, 8)]
            assert [judge.measure(it, ())["mse"] for it in trials] == pytest.approx(figures[1:], rel=0.06)
        else:
            measures = judge.measure(make_settings(method, bits=4, alpha=2), ("kbps", "stoi"))
            assert [measures[it] for it in ("kbps", "snr_db", "stoi")] == pytest.approx(figures[:3], rel=0.01)
