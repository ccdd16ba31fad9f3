import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from dsp import predictor
from dsp.methods import make_settings
from workbench.files.clip import Clip, load_clip
from workbench.paths import ASSETS
from workbench.report.experiment import run_checks, run_experiment
from workbench.report.page import Page
from workbench.report.pages import make_pages
from workbench.report.pdf import reproducing_command
from workbench.sweep.figures import house_style

SETTINGS = make_settings("lpc", bits=3, alpha=2)


def read_pages(experiment):
    """All the words, after checking that they lie on the paper."""
    with house_style():
        figures = [page.figure for page in make_pages(experiment, ["workbench report"])]
        for figure in figures:
            for text in figure.texts[1:]:
                box = text.get_window_extent().transformed(figure.transFigure.inverted())
                assert box.x1 < 0.95 and box.y0 > 0.04, text
        return " ".join(text.get_text() for figure in figures for text in figure.findobj(Text))


@pytest.fixture(scope="module")
def experiment():
    return run_experiment(load_clip(ASSETS / "speech.wav", 8000), SETTINGS, 50)


def test_the_report_shows_block_50_and_passes_its_checks(experiment, speech):
    block, words = speech[8000:8160], read_pages(experiment)
    assert np.array_equal(experiment.block.samples, block)
    assert f"Clipped samples: {np.sum(abs(block - block.mean()) > 2 * block.std())} of 160" in words
    assert words.count(": passed.") == 2 and "For direct at alpha = 2, r = 5 is within" in words


def test_the_checks_can_fail(experiment, monkeypatch):
    true_residual = predictor.residual
    monkeypatch.setattr(predictor, "residual", lambda *arguments: true_residual(*arguments) * 1.000001)
    assert read_pages(replace(experiment, checks=run_checks(experiment.clip, SETTINGS))).count("FAILED") == 2


@pytest.mark.parametrize("samples", [np.zeros(4000), np.full(1, 0.5), 0.1 * np.sin(0.1 * np.arange(100))])
def test_awkward_clips_get_a_report(samples):
    clip = Clip(samples.astype(np.float32), 8000, "$^_$ " + "long " * 40, None, 8000, notice="Cut off. " * 18)
    words = read_pages(run_experiment(clip, SETTINGS, 50))
    assert words.count(": passed.") == 2 and not re.search(r"\bnan\b", words)


def test_the_printed_command_reproduces_the_file(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source, out = shutil.copy(ASSETS / "speech.wav", tmp_path / "-my take's.wav"), tmp_path / "lab 1.pdf"
    outcome = command("report", source, "--out", out, "--order", "12", "--show-block", "60")
    assert outcome == (0, f"Wrote {out}\n", "")
    first = out.read_bytes()
    assert first.startswith(b"%PDF") and b"/Count 3" in first
    out.unlink()
    words = reproducing_command(load_clip(source, 8000), replace(SETTINGS, order=12), out.name, None, 60)
    assert command(*shlex.split(" ".join(words))[1:])[0] == 0
    assert out.read_bytes() == first


def test_a_report_never_replaces_its_input(command, tmp_path):
    source = shutil.copy(ASSETS / "speech.wav", tmp_path)
    status, _, errors = command("report", source, "--out", source)
    assert status == 1 and "also the input" in errors


def test_a_name_that_the_usual_font_lacks_is_written_in_another():
    # The STIX fonts, which come with matplotlib, have this letter.
    name, figure = "\N{MATHEMATICAL BOLD FRAKTUR SMALL A}.wav", io.BytesIO()
    with house_style(name), warnings.catch_warnings():
        warnings.simplefilter("error")
        page = Page(1)
        page.title("Report", name)
        page.command([name])
        page.figure.savefig(figure, format="pdf")
    assert b"LastResort" not in figure.getvalue()


def test_a_narrow_encoding_and_no_folder_for_matplotlib_make_no_noise(tmp_path):
    (tmp_path / "file").touch()
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "MPLCONFIGDIR": str(tmp_path / "file" / "no")}
    report = [sys.executable, "-m", "workbench", "report", ASSETS / "speech.wav", "--out", "音.pdf"]
    result = subprocess.run(report, cwd=tmp_path, env=variables, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
