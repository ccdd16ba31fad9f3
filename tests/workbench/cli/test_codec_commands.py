import shutil
import signal
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from scipy.io import wavfile

import dsp
from tests import rigs
from workbench import compiling
from workbench.files.wav import write_wav
from workbench.paths import ASSETS
from workbench.speech.model import SAMPLE


def test_encode_info_and_decode_agree_with_the_python_functions(command, speech, tmp_path):
    coded, rebuilt = tmp_path / "voix été.LPCW", tmp_path / "out.wav"
    status, said, _ = command("encode", SAMPLE, coded, "--method", "residual", "--bits", 6, "--alpha", 2.5)
    data = dsp.encode(speech, 8000, "residual", bits=6, alpha=2.5)
    assert (status, coded.read_bytes()) == (0, data)
    assert f"{len(data) * 64 / len(speech):.2f} kbit/s" in said

    rows = {line[:20].strip(): line[20:].split() for line in command("info", coded)[1].splitlines()}
    assert (rows["method"], rows["alpha"]) == (["residual"], ["2.5"])
    assert (int(rows["residual"][0]), int(rows["total"][0])) == (6 * len(speech), 8 * len(data))

    assert command("decode", coded, rebuilt)[0] == 0
    rate, samples = wavfile.read(rebuilt)
    assert rate == 8000
    np.testing.assert_allclose(samples / 32768, dsp.decode(data)[0], atol=2**-15)


@pytest.mark.parametrize(("rate", "expected"), [("16000", 16000), ("own", 16000), ("11025", 11025)])
def test_the_codec_rate_can_be_chosen(command, tmp_path, rate, expected):
    command("encode", SAMPLE, tmp_path / "a.lpcw", "--rate", rate)
    assert dsp.decode((tmp_path / "a.lpcw").read_bytes())[1] == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("encode in.wav out --bits 0", "bits must be a whole number from 1 to 16"),
        ("encode in.wav out --bits many", "--bits"),
        ("encode in.wav out --method direct --order 8", "order does not apply"),
        ("encode in.wav out --method lpc --kbps 8", "kbps does not apply"),
        ("encode in.wav out --rate fast", "--rate must be"),
        ("encode in.wav out --channel 2", "channel 2"),
        ("encode in.wav out --loud", "--loud"),
        ("encode in.wav in.wav", "also the input"),
        ("encode in.wav nowhere/out", "no folder"),
        ("encode absent.wav out", "absent.wav"),
        ("decode in.wav out", "not an .lpcw file"),
        ("info absent.lpcw", "absent.lpcw"),
        ("info .", "directory"),
        ("encdoe", "no file or command 'encdoe'"),
        ("encdoe in.wav out", "no file or command 'encdoe'"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing_behind(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "in.wav")
    status, _, error = command(*arguments.split())
    assert status != 0
    assert error.count("\n") == 1
    assert cause in error
    assert [path.name for path in tmp_path.iterdir()] == ["in.wav"]
    assert (tmp_path / "in.wav").read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_encode_leaves_the_earlier_file_whole(speech, tmp_path, interruption):
    write_wav(tmp_path / "long.wav", [speech] * 250, 8000)
    (tmp_path / "out.lpcw").write_bytes(b"earlier")
    encode = [sys.executable, "-m", "workbench", "encode", "long.wav", "out.lpcw", "--method", "closed-loop"]
    with rigs.running(encode, cwd=tmp_path) as process:
        rigs.wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.part")), "writing", 120)
        process.send_signal(interruption)
        assert process.wait(20) == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["long.wav", "out.lpcw"]
    assert (tmp_path / "out.lpcw").read_bytes() == b"earlier"


def test_the_version_can_be_asked_for(command):
    assert command("--version") == (0, f"workbench {version('lpc-midi-workbench')}\n", "")


def test_help_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "workbench", "--help"], capture_output=True
    )
    imported = {line.split(b"|")[-1].strip() for line in result.stderr.splitlines()}
    assert b"typer" in imported
    assert not imported & {b"numpy", b"numba", b"av", b"PyQt5", b"mido", b"rich"}


def test_an_output_with_another_kind_of_ending_is_refused(command, tmp_path):
    sample, coded, recording = ASSETS / "speech.wav", tmp_path / "a.lpcw", tmp_path / "take 2.WAV"
    recording.write_text("precious")
    command("encode", sample, coded)
    for arguments in (
        ("encode", sample, recording),
        ("report", sample, "--out", recording),
        ("decode", coded, tmp_path / "a.mp3"),
    ):
        status, _, errors = command(*arguments)
        assert status == 1 and "give it that ending" in errors
    assert recording.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2
    assert "workbench decode" in command("encode", coded, tmp_path / "b.lpcw")[2]


def test_a_terminal_is_told_of_compiling_only_once(command, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_marker", lambda unit: tmp_path / unit)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    told = [command("encode", ASSETS / "speech.wav", tmp_path / "a.lpcw")[2] for _ in range(2)]
    assert ["Preparing lpc" in errors for errors in told] == [True, False]


def test_a_coded_file_sent_down_a_pipe_is_whole(speech):
    arguments = [sys.executable, "-m", "workbench", "encode", ASSETS / "speech.wav", "/dev/stdout"]
    assert subprocess.check_output(arguments) == dsp.encode(speech, 8000)
