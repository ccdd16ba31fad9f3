"""Every file of the collected `audio-files` gives the result that its SOURCES.md states."""

import warnings

import numpy as np
import pytest
from scipy.io import wavfile

from dsp.scores import snr_db
from workbench.errors import WorkbenchError
from workbench.files.clip import load_clip
from workbench.files.peers import align

WITHOUT_AUDIO = {"empty", "header_only"}
LOSSY = ("alaw", "mulaw", "gsm", "adpcm", "m4a", "mp3", "opus", "webm", "u8", "rate")
MAY_BE_REFUSED = ("-be", "36bit", "45bit", "53bit", "no-data", "incomplete-chunk")


def test_one_reading_saved_in_many_ways_is_the_same_speech(shared):
    folder = shared / "audio-files/made"
    original = load_clip(folder / "pcm16.wav", None).samples
    narrow = load_clip(folder / "pcm16.wav", 8000).samples
    assert len(original) == 47840
    for path in folder.glob("*.wav"):
        if path.stem in WITHOUT_AUDIO:
            with pytest.raises(WorkbenchError, match="holds no audio"):
                load_clip(path, 8000)
        elif any(word in path.stem for word in LOSSY):
            clip = load_clip(path, 8000)
            assert snr_db(narrow, align(narrow, clip.samples)) > 9, path
            assert clip.notice == "" and 23920 <= clip.length < 25000, path
        else:
            clip = load_clip(path, None)
            cut = path.stem.startswith("cut_off")
            expected = original[: 25000 if cut else None] * (12 if "over_full" in path.stem else 1)
            assert np.allclose(clip.samples, expected, atol=1e-6), path
            assert ("cut off" in clip.notice) == (cut or path.stem.startswith("stream")), path
    assert load_clip(folder / "gsm610.wav", None).length == 24000


def test_files_from_other_projects_match_scipy_or_are_refused(shared):
    for path in (shared / "audio-files").glob("[!m]*/*.wav"):
        try:
            clip = load_clip(path, None, channel=0)
        except WorkbenchError:
            assert any(word in path.name for word in MAY_BE_REFUSED), path
            continue
        assert np.isfinite(load_clip(path, 8000).samples).all()
        if "ulaw" in path.name or "inconsistent" in path.name:  # SciPy reads neither
            continue
        with warnings.catch_warnings(action="ignore"):
            rate, values = wavfile.read(path)
        values = values.reshape(len(values), -1)[:, 0]
        if values.dtype.kind != "f":
            values = values / 2 ** (8 * values.itemsize - 1) - (values.dtype.kind == "u")
        assert clip.rate == rate and np.allclose(clip.samples, values, atol=1e-6), path
