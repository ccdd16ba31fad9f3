import os
import subprocess
import sys
import wave

import numpy as np
import pytest
from scipy.io import wavfile

from workbench.errors import WorkbenchError
from workbench.files.atomic import atomic_output
from workbench.files.wav import write_wav

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").write_bytes(b"earlier")
    return tmp_path / "out"


def write_in_child(path, before="", during=""):
    script = f"""
import os, resource, sys
from workbench.files.atomic import atomic_output
{before}
with atomic_output(sys.argv[1]) as file:
    file.write(bytes(100_000))
    {during}
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


def test_an_interrupted_write_leaves_only_the_earlier_file(earlier):
    with pytest.raises(KeyboardInterrupt), atomic_output(earlier) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert earlier.read_bytes() == b"earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


@posix_only
def test_a_kill_leaves_the_earlier_file_whole(earlier):
    assert write_in_child(earlier, during="os.kill(os.getpid(), 9)").returncode == -9
    assert earlier.read_bytes() == b"earlier"


@posix_only
def test_running_out_of_room_is_reported_and_loses_nothing(earlier):
    child = write_in_child(earlier, before="resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert f"Cannot write {earlier}: File too large" in child.stderr
    assert earlier.read_bytes() == b"earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


@posix_only
def test_an_output_never_replaces_its_input_under_any_name(earlier):
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    for path in (earlier, link):
        with pytest.raises(WorkbenchError, match="also the input"), atomic_output(path, [None, earlier]):
            pass


@posix_only
def test_replacing_keeps_links_and_permissions(earlier):
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    earlier.chmod(0o640)
    with atomic_output(link) as file:
        file.write(b"new")
    assert link.is_symlink() and earlier.read_bytes() == b"new"
    assert earlier.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("name", "cause"), [("gone/out", "no folder"), (".", "is a folder")])
def test_an_impossible_output_is_refused(tmp_path, name, cause):
    with pytest.raises(WorkbenchError, match=cause), atomic_output(tmp_path / name):
        pass


def test_wav_is_16_bit_and_saturates(tmp_path):
    write_wav(tmp_path / "out.wav", [np.array([1.0, 1.02]), np.array([-1.02, 0.25, 0])], 22050)
    with wave.open(str(tmp_path / "out.wav")) as file:
        assert file.getparams()[:4] == (1, 2, 22050, 5)
        assert np.frombuffer(file.readframes(5), "<i2").tolist() == [32767, 32767, -32768, 8192, 0]


@pytest.mark.parametrize(("gain", "dtype"), [(0, "i2"), (1, "i2"), (2.5, "i2"), (12, "f4"), (1e-3, "f4")])
def test_wav_is_float_only_where_16_bits_would_spoil_it(tmp_path, speech, gain, dtype):
    write_wav(tmp_path / "out.wav", np.array_split(speech * gain, 3), 8000)
    rate, values = wavfile.read(tmp_path / "out.wav")
    assert (rate, values.dtype) == (8000, dtype)
    if dtype == "f4":
        assert np.array_equal(values, speech * gain)
