import csv
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import dsp
from dsp.scores import snr_db
from tests.rigs import wait_until
from workbench.files.wav import write_wav
from workbench.paths import ASSETS

SAMPLE = ASSETS / "speech.wav"


def read_rows(folder):
    with (folder / "sweep.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_sweep_writes_true_figures_and_pictures(command, tmp_path, speech):
    options = ["--method", "lpc,opus", "--bits", "3-4", "--alpha", "1.5,2", "--kbps", "8"]
    status, _, errors = command("sweep", SAMPLE, "--out", tmp_path / "new/out", *options)
    assert (status, errors) == (0, "")
    *rows, opus = read_rows(tmp_path / "new/out")
    assert [(row["bits"], row["alpha"]) for row in rows] == [
        ("3", "1.5"),
        ("4", "1.5"),
        ("3", "2"),
        ("4", "2"),
    ]
    data = dsp.encode(speech, 8000, bits=4, alpha=2)
    assert float(rows[-1]["kbps"]) == pytest.approx(len(data) * 64 / len(speech), rel=1e-5)
    assert float(rows[-1]["snr_db"]) == pytest.approx(snr_db(speech, dsp.decode(data)[0]), rel=1e-5)
    assert (opus["bits"], opus["asked_kbps"]) == ("", "8") and 7 < float(opus["kbps"]) < 8
    assert 0.9 < float(opus["stoi"]) < 1
    pictures = {path.name: path.read_bytes()[:4] for path in (tmp_path / "new/out").glob("*.png")}
    assert pictures == dict.fromkeys(["rates.png", "lpc-curves.png", "lpc-map.png"], b"\x89PNG")


def test_a_folder_is_swept_past_its_bad_file_and_names_stay_text(command, tmp_path, speech, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "more").mkdir()
    for name, samples in {"=1+1.wav": speech[:9000], 'more/é, "b".WAV': np.zeros(1)}.items():
        write_wav(name, [samples], 8000)
    for name in ("bad.wav", "._resource.wav", "notes.txt"):
        (tmp_path / name).write_text("not sound")
    status, _, errors = command("sweep", ".", "--out", "out", "--bits", "1-9", "--alpha", "3", "--quick")
    assert status == 1 and errors.count("\n") == 1 and "bad.wav: it is not an audio file" in errors
    rows = read_rows(tmp_path / "out")
    assert [row["file"] for row in rows] == ["./=1+1.wav"] * 9 + ['more/é, "b".WAV'] * 9
    assert (rows[-1]["mse"], rows[-1]["snr_db"]) == ("0", "")


def test_silence_with_an_awkward_name_still_gets_its_figures(command, tmp_path):
    write_wav(tmp_path / "$^_$ 音.wav", [np.zeros(100)], 8000)
    status, _, errors = command("sweep", tmp_path, "--out", tmp_path, "--bits", "1,2", "--alpha", "1,2")
    assert (status, errors, len(list(tmp_path.glob("*.png")))) == (0, "", 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([SAMPLE, "--method", "lpc", "--kbps", "4"], "--kbps does not apply to lpc"),
        ([SAMPLE, "--bits", "0-3"], "from 1 to 16"),
        ([SAMPLE, "--method", "mp3"], "no method 'mp3'"),
        ([SAMPLE, "--channel", "2"], "it has 1"),
        (["gone.wav"], "gone.wav: No such file"),
        ([ASSETS / "fonts"], "no audio files"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(command, tmp_path, arguments, cause):
    status, _, errors = command("sweep", *arguments, "--out", tmp_path / "new/out")
    assert status == 1 and errors.count("\n") == 1 and cause in errors
    assert not any(tmp_path.iterdir())


def test_a_figure_that_cannot_be_written_leaves_the_earlier_table(command, tmp_path):
    (tmp_path / "sweep.csv").write_text("earlier")
    (tmp_path / "rates.png").mkdir()
    status, _, errors = command("sweep", SAMPLE, "--out", tmp_path, "--bits", "4", "--alpha", "3", "--quick")
    assert status == 1 and "rates.png: it is a folder" in errors
    assert (tmp_path / "sweep.csv").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize("delay", [0.03, 0.1, 0.5])  # while the children start, load and work
def test_ctrl_c_ends_a_sweep_in_silence_and_leaves_nothing(tmp_path, delay):
    arguments = ["sweep", SAMPLE, "--out", tmp_path / "out", "--order", "2-32", "--bits", "1-16"]
    sweep = [sys.executable, "-m", "workbench", *arguments]
    with subprocess.Popen(sweep, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_until((tmp_path / "out").exists, "the sweep")
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert (process.wait(20), process.stderr.read()) == (130, b"")
    assert not any(tmp_path.iterdir())
