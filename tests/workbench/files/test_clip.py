import os
import struct
from itertools import product

import av
import numpy as np
import pytest
from scipy.io import wavfile

from dsp.scores import snr_db
from workbench.errors import WorkbenchError
from workbench.files import reader, spool
from workbench.files.clip import load_clip
from workbench.files.peers import align
from workbench.files.wav import write_wav


@pytest.fixture
def saved(tmp_path):
    def save(samples, rate=8000, name="clip.wav"):
        wavfile.write(tmp_path / name, rate, np.asarray(samples, np.float32))
        return tmp_path / name

    return save


def encode(path, samples, container, codec, rate=8000):
    with av.open(str(path), "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.asarray(samples, np.float32)[None], "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_a_file_at_the_wanted_rate_is_read_exactly(saved, speech):
    clip = load_clip(saved(speech, name="Größe 1 é.WAV"), None)
    assert np.array_equal(clip.samples, speech)
    assert (clip.rate, clip.name, clip.channels, clip.notice) == (8000, "Größe 1 é.WAV", 1, "")


@pytest.mark.parametrize("rate", [1234, 11025, 44100, 96000])
def test_resampling_keeps_length_and_phase(saved, rate):
    def tone(rate):
        return np.sin(2 * np.pi * 300 * np.arange(3 * rate) / rate)

    clip = load_clip(saved(tone(rate), rate), 8000)
    assert (clip.length, clip.source_rate) == (24000, rate)
    assert snr_db(tone(8000)[2000:-2000], clip.samples[2000:-2000]) > 80


def test_one_sample_at_a_high_rate_is_not_lost(saved):
    assert load_clip(saved([0.5], 44100), 8000).length == 1


@pytest.mark.parametrize(
    ("container", "codec"), [("flac", "flac"), ("mp4", "aac"), ("webm", "libopus"), ("mp3", "libmp3lame")]
)
def test_the_content_decides_the_format_not_the_name(tmp_path, speech, container, codec):
    clip = load_clip(encode(tmp_path / "memo.wav", speech, container, codec), 8000)
    assert snr_db(speech, align(speech, clip.samples)) > 10
    assert clip.notice == ""


@pytest.mark.parametrize(
    ("gains", "told"),
    [((1, 1), ""), ((0, 1), "1 is silent"), ((1, -1), "2 is inverted"), ((0,) * 9 + (1,), "silent")],
)
def test_channels_are_mixed_without_losing_the_sound(saved, speech, gains, told):
    clip = load_clip(saved(np.outer(speech, gains)), 8000)
    assert np.array_equal(clip.samples, speech)
    assert told in clip.notice and bool(told) == bool(clip.notice)


def test_the_mix_suits_the_whole_file_not_its_start(saved, speech):
    late = np.concatenate([np.zeros(200_000, np.float32), speech])
    assert np.array_equal(load_clip(saved(np.outer(late, (1, -1))), 8000).samples, late)

    in_turn = np.column_stack([late[::-1], late])
    assert np.allclose(load_clip(saved(in_turn), 8000).samples, in_turn.mean(axis=1))


def test_a_channel_can_be_chosen(saved, speech):
    path = saved(np.column_stack([speech, speech[::-1]]))
    assert np.array_equal(load_clip(path, 8000, channel=1).samples, speech[::-1])
    with pytest.raises(WorkbenchError, match=r"channel 3 .* it has 2"):
        load_clip(path, 8000, channel=2)


@pytest.mark.parametrize(
    ("container", "codec"), [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "mp3"), ("ogg", "libopus")]
)
def test_a_cut_off_file_gives_what_is_there_and_says_so(tmp_path, speech, container, codec):
    path = encode(tmp_path / "cut", speech, container, codec)
    whole = load_clip(path, 8000)
    os.truncate(path, path.stat().st_size // 2 | 1)
    cut = load_clip(path, 8000)
    assert np.array_equal(cut.samples[:20000], whole.samples[:20000])
    assert f"using the {cut.seconds:.2f} s" in cut.notice and not whole.notice


@pytest.mark.parametrize("kept", [0, 3, 9, 200])
def test_an_ogg_file_without_its_whole_last_page_is_cut_off(tmp_path, speech, kept):
    path = encode(tmp_path / "cut", speech[:23000], "ogg", "libopus")
    os.truncate(path, path.read_bytes().rindex(b"OggS") + kept)
    assert "cut off" in load_clip(path, 8000).notice


def test_a_header_without_sizes_and_tags_in_latin_1_do_no_harm(saved, speech):
    path = saved(speech)
    before, after = path.read_bytes().split(b"data", 1)
    tags = b"LIST" + struct.pack("<I4s4sI", 18, b"INFO", b"INAM", 6) + b"caf\xe9\0\0"
    path.write_bytes(before + tags + b"data\0\0\0\0" + after[4:])
    assert np.array_equal(load_clip(path, 8000).samples, speech)


@pytest.mark.parametrize("size", [0, 32000, 0x7FFFFFFF])
def test_a_recorder_that_died_loses_nothing(tmp_path, speech, size):
    write_wav(tmp_path / "died.wav", [speech], 8000)
    whole, data = load_clip(tmp_path / "died.wav", None), (tmp_path / "died.wav").read_bytes()
    sizes = struct.pack("<I", size + 36), struct.pack("<I", size)
    (tmp_path / "died.wav").write_bytes(data[:4] + sizes[0] + data[8:40] + sizes[1] + data[44:])
    clip = load_clip(tmp_path / "died.wav", None)
    assert np.array_equal(clip.samples, whole.samples) and "unfinished" in clip.notice


def test_a_tag_after_the_end_is_not_taken_for_sound(saved, speech):
    path = saved(speech)
    path.write_bytes(path.read_bytes() + b"ID3\3\0\0" + b"cover art" * 9000)
    clip = load_clip(path, 8000)
    assert (clip.length, clip.notice) == (len(speech), "")


def test_a_guessed_length_raises_no_alarm(tmp_path, speech):
    quiet_start = np.pad(speech, (40000, 0))
    assert load_clip(encode(tmp_path / "bare", quiet_start, "adts", "aac"), 8000).notice == ""


def test_a_frame_lost_from_a_lossless_file_is_reported(tmp_path, speech):
    path = encode(tmp_path / "flac", speech, "flac", "flac")
    data = path.read_bytes()
    path.write_bytes(data[:30000] + bytes(50) + data[30050:])
    assert "damaged" in load_clip(path, 8000).notice


def test_a_damaged_header_gives_sound_or_a_refusal(saved, speech):
    path, outcomes = saved(np.outer(speech[:500], (1, 1))), set()
    data = path.read_bytes()
    for place, value in product(range(60), (0, 255)):
        path.write_bytes(data[:place] + bytes([value]) + data[place + 1 :])
        try:
            outcomes.add(np.isfinite(load_clip(path, 8000).samples).all())
        except WorkbenchError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_files_joined_end_to_end_may_change_rate(tmp_path, speech):
    parts = [encode(tmp_path / str(rate), speech, "adts", "aac", rate).read_bytes() for rate in (8000, 16000)]
    (tmp_path / "joined").write_bytes(b"".join(parts))
    assert load_clip(tmp_path / "joined", 8000).length == pytest.approx(1.5 * len(speech), rel=0.05)


@pytest.mark.parametrize(("value", "named"), [(np.nan, "NaN"), (-np.inf, "infinity"), (1e30, r"1e\+30")])
def test_values_that_are_not_sound_are_named(saved, value, named):
    with pytest.raises(WorkbenchError, match=named):
        load_clip(saved([[0, 0], [0.1, value]]), 8000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no audio"), (b"Dear diary\n" * 99, "not an audio file"), (b"RIFX" + bytes(99), "big-endian")],
)
def test_what_is_not_audio_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(WorkbenchError, match=rf"bad\.wav: .*{cause}"):
        load_clip(tmp_path / "bad.wav", 8000)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(WorkbenchError, match="No such file"):
        load_clip(tmp_path / "gone.wav", 8000)
    with pytest.raises(WorkbenchError, match="folder"):
        load_clip(tmp_path, 8000)


def test_a_playlist_cannot_reach_other_files(saved, speech, tmp_path):
    saved(speech, name="private.wav")
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(WorkbenchError):
        load_clip(tmp_path / "list.wav", 8000)


def test_a_long_clip_is_mapped_from_disk(saved, speech, monkeypatch):
    monkeypatch.setattr(spool, "MAX_SAMPLES_IN_MEMORY", 100_000)
    long = np.tile(speech, 6)
    clip = load_clip(saved(long), 8000)
    assert isinstance(clip.samples, np.memmap)
    assert np.array_equal(clip.samples, long)


def test_progress_rises_to_one_and_can_cancel(saved, speech):
    path, fractions = saved(np.tile(speech, 30)), []
    load_clip(path, 8000, progress=fractions.append)
    assert len(set(fractions)) > 3 and fractions == sorted(fractions) and fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        load_clip(path, 8000, progress=lambda fraction: 1 / (fraction < 0.6))


def test_a_file_that_states_no_length_is_refused_once_that_can_be_foretold(tmp_path, speech, monkeypatch):
    path, fractions = tmp_path / "long", []
    path.write_bytes(encode(path, speech, "adts", "aac").read_bytes() * 200)
    monkeypatch.setattr(reader, "MAX_HOURS", 0.1)
    monkeypatch.setattr(reader, "_SECONDS_TO_FORETELL", 150)
    with pytest.raises(WorkbenchError, match="longer than the limit"):
        load_clip(path, None, progress=fractions.append)
    assert fractions[-1] < 0.2


def test_a_file_past_the_limit_is_refused_before_it_is_read(saved):
    path = saved(np.zeros(10 * (reader.MAX_HOURS * 3600 + 1)), rate=10)
    with pytest.raises(WorkbenchError, match=f"limit of {reader.MAX_HOURS} hours"):
        load_clip(path, None, progress=pytest.fail)
