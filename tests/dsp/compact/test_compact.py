"""The `compact` method as its users meet it."""

import numpy as np
import pytest
from scipy.ndimage import maximum_filter1d
from scipy.signal import butter, sosfilt

import dsp
from dsp import codec, container
from dsp.compact import rate as rate_control
from dsp.compact import tables
from dsp.compact.layout import RATES
from dsp.methods import make_settings
from dsp.methods.compact import METHOD
from dsp.parallel import Runner
from dsp.scores import snr_db, stoi
from workbench.files.clip import load_clip
from workbench.files.peers import transcode
from workbench.paths import ASSETS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sample(rate, seconds=6.0):
    return np.resize(load_clip(ASSETS / "speech.wav", rate).samples, round(seconds * rate))


def round_trip(samples, rate, kbps):
    """The decoded samples, and the share of the bit rate that the file takes."""
    data = dsp.encode(samples, rate, kbps=kbps)
    return dsp.decode(data)[0], codec.true_kbps(len(data), len(samples), rate) / kbps


def levels(samples, rate):
    return np.sqrt(np.mean(samples.reshape(-1, rate // 50) ** 2, axis=1))


@pytest.mark.parametrize("rate", RATES)
def test_the_file_fills_its_bit_rate_and_quality_rises_with_it(rate):
    speech, scores = sample(rate), []
    for kbps in (2, 2.7, 4, 6, 9, 14, 21, 32):
        decoded, share = round_trip(speech, rate, kbps)
        assert 0.97 <= share <= 1, kbps
        scores.append((stoi(speech, decoded, rate), snr_db(speech, decoded)))
    assert (np.diff(scores, axis=0) > 0).all()


@pytest.mark.parametrize(("rate", "kbps", "opus_kbps"), [(8000, 4, 6), (8000, 8.2, 12), (16000, 8.4, 12)])
def test_it_is_as_intelligible_as_opus_on_fewer_bits(rate, kbps, opus_kbps):
    speech = sample(rate)
    theirs, their_kbps = transcode(speech, rate, "opus", opus_kbps)
    assert kbps < 0.85 * their_kbps
    assert stoi(speech, round_trip(speech, rate, kbps)[0], rate) > stoi(speech, theirs, rate)


@pytest.mark.parametrize("seconds", [1, 2, 5.12, 5.121, 10.24])
@pytest.mark.parametrize("rate", RATES)
def test_the_header_counts_in_clips_of_any_length(rate, seconds):
    speech = sample(rate, seconds)
    for kbps in (2, 7):
        decoded, share = round_trip(speech, rate, kbps)
        assert len(decoded) == len(speech)
        assert (0.97 if seconds > 5 else 0.9) <= share <= 1


@pytest.mark.parametrize("kbps", [2, 26, 32])
@pytest.mark.parametrize("rate", RATES)
def test_muffled_and_faint_speech_fill_the_bit_rate(rate, kbps):
    speech = sample(rate, 5)
    spoilt = {
        "telephone": sosfilt(butter(8, (300, 3400), "band", fs=rate, output="sos"), speech),
        "muffled": sosfilt(butter(8, 1000, fs=rate, output="sos"), speech),
        "through a wall": sosfilt(butter(8, 300, fs=rate, output="sos"), speech),
        "a few bits high": np.rint(speech * 100) / 32768,
        "on a large offset": speech / 30 + 0.5,
    }
    for name, clip in spoilt.items():
        decoded, share = round_trip(clip, rate, kbps)
        assert 0.97 <= share <= 1, name
        if kbps == 32 and name in ("muffled", "through a wall"):  # the extra bits are no padding
            assert snr_db(clip, decoded) > snr_db(clip, round_trip(clip, rate, 24)[0]) + 1, name


def test_steady_noise_fills_the_bit_rate_though_its_fineness_changes_in_jumps():
    speech = sample(8000, 5)
    noisy = speech + np.random.default_rng(0).normal(0, speech.std(), len(speech))
    shares = [len(dsp.encode(noisy, 8000, kbps=kbps)) / (625 * kbps) for kbps in np.arange(2, 32, 0.25)]
    assert 0.97 <= min(shares) <= max(shares) <= 1


def test_a_long_clip_keeps_its_rate_from_group_to_group(monkeypatch):
    monkeypatch.setattr(rate_control, "_GROUP", 3)
    speech, settings, told = sample(8000, 40), make_settings("compact", 8000, kbps=5), []
    data = b"".join(codec.encode_pieces(speech, settings, Runner(2, told.append)))
    assert 0.97 <= codec.true_kbps(len(data), len(speech), 8000) / 5 <= 1
    assert told == sorted(told)
    assert told[-1] == 1


def test_pauses_leave_their_bits_to_the_speech():
    clip = np.concatenate([sample(8000, 5.12), np.zeros(5 * 8000)])
    data = dsp.encode(clip, 8000, kbps=4)
    spoken, silent = map(len, container.read(data).payloads)
    assert spoken > 10 * silent
    assert np.abs(dsp.decode(data)[0][-4 * 8000 :]).max() < 2**-16


@pytest.mark.parametrize("rate", RATES)
def test_the_level_does_not_matter(rate):
    speech = sample(rate, 3)
    scores = [snr_db(speech * gain, round_trip(speech * gain, rate, 8)[0]) for gain in (1, 0.003, 30000)]
    assert np.ptp(scores) < 0.5


def hard_signals(rate):
    time, speech, random = np.arange(3 * rate) / rate, sample(rate, 3), np.random.default_rng(0)
    noise = random.normal(size=len(time))
    return {
        "tone": 0.5 * np.sin(2 * np.pi * 440 * time),
        "dial tones": 0.3
        * (np.sin(2 * np.pi * 697 * time) + np.sin(2 * np.pi * 1336 * time))
        * (time % 0.4 < 0.2),
        "sweep": 0.5 * np.sin(2 * np.pi * (50 + 0.07 * rate * time) * time),
        "square wave": 0.9 * np.sign(np.sin(2 * np.pi * 110 * time)),
        "noise": 0.1 * noise,
        "clicks": 0.9 * (np.arange(len(time)) % 3001 == 0),
        "gated speech": speech * (time % 1 < 0.5),
        "noisy speech": speech + speech.std() * noise,
        "clipped speech": np.clip(30 * speech, -1, 1),
        "speech with an offset": speech + 0.2,
        "a bang in quiet speech": speech / 100 + 0.3 * noise * (np.abs(time - 1.5) < 0.01),
    }


@pytest.mark.parametrize("kbps", [2, 8, 32])
@pytest.mark.parametrize("rate", RATES)
def test_hard_signals_fit_and_never_burst(rate, kbps):
    for name, signal in hard_signals(rate).items():
        decoded, share = round_trip(signal, rate, kbps)
        nearby = maximum_filter1d(levels(signal, rate), 5) + 0.003 * np.abs(signal).max()
        assert share <= 1, name
        assert (levels(decoded, rate) < 2 * nearby).all(), name
        assert kbps < 32 or snr_db(signal, decoded) > 6, name


@pytest.mark.parametrize(
    ("rate", "kbps"), [(8000, 2), (8000, 4), (8000, 16), (16000, 3), (16000, 6), (16000, 32)]
)
def test_tones_and_chords_keep_their_level_and_their_shape(rate, kbps):
    time, hard = np.arange(3 * rate) / rate, hard_signals(rate)
    pitches = [[100], [1000], [2600], [3400], [0.47 * rate], [0.49 * rate], [440, 480], [2093, 2637, 3136]]
    sounds = {str(it): 0.3 * np.sin(2 * np.pi * np.outer(it, time)).sum(0) for it in pitches}
    for name, sound in (sounds | {it: hard[it] for it in ("dial tones", "sweep")}).items():
        decoded = round_trip(sound, rate, kbps)[0]
        assert abs(20 * np.log10(decoded.std() / sound.std())) < 3, name
        assert snr_db(sound, decoded) > min(1.5 * kbps - 1, 18), name


@pytest.mark.parametrize(("rate", "kbps"), [(8000, 2), (16000, 3)])
def test_dense_sound_keeps_its_level_though_most_of_it_gets_no_bits(rate, kbps):
    time = np.arange(3 * rate) / rate
    organ = sum(np.sin(2 * np.pi * k * it * time) / k for it in (131, 165, 196, 247) for k in range(1, 15))
    rumble = sosfilt(butter(1, 15, fs=rate, output="sos"), np.random.default_rng(0).normal(size=len(time)))
    for sound in (organ / 10, rumble):
        assert abs(20 * np.log10(round_trip(sound, rate, kbps)[0].std() / sound.std())) < 3.5


@pytest.mark.parametrize("hertz", [725, 795])
def test_a_dying_tone_does_not_make_the_pitch_predictor_run_away(hertz):
    time = np.arange(16000) / 8000
    tone = 0.5 * np.sin(2 * np.pi * hertz * time) * np.exp(-4 * time)
    assert snr_db(tone, round_trip(tone, 8000, 12)[0]) > 15


@pytest.mark.parametrize("rate", RATES)
def test_segments_join_without_a_click(rate):
    time, joint = np.arange(6 * rate) / rate, METHOD.segment_length(make_settings("compact", rate))
    vowel = sum(np.sin(2 * np.pi * 131 * k * time + k) / k for k in range(1, 9)) / 5
    error = np.abs(np.diff(vowel - round_trip(vowel, rate, 8)[0]))
    assert error[joint - 50 : joint + rate // 50].max() < 0.1 * np.abs(np.diff(vowel)).max()


def test_the_sample_rate_suits_the_bit_rate_and_others_are_refused():
    assert [make_settings(kbps=kbps).rate for kbps in (2, 4, 8, 32)] == [8000, 8000, 16000, 16000]
    with pytest.raises(dsp.SettingError, match="8000 or 16000 Hz, not 44100"):
        dsp.encode(np.zeros(100), 44100, kbps=8)


@pytest.mark.parametrize("rate", RATES)
def test_a_preview_is_near_the_bit_rate_and_can_be_inspected(rate):
    speech, settings, frame = sample(rate, 4.01), make_settings("compact", rate, kbps=12), rate // 50
    span = range(len(speech))
    coded = METHOD.quantize(speech, span, settings)
    payload, fields = METHOD.pack(coded, settings), METHOD.field_bits(coded, settings)
    assert codec.true_kbps(len(payload), len(speech), rate) == pytest.approx(12, rel=0.2)
    assert {len(bits) for bits in fields.values()} == {201}
    assert sum(bits.sum() for bits in fields.values()) == pytest.approx(8 * len(payload), abs=16)

    block = int(levels(speech[: 200 * frame], rate).argmax())
    detail = METHOD.inspect(speech, span, coded, settings, block)
    inside = slice(block * frame, (block + 1) * frame)
    np.testing.assert_array_equal(detail.samples, speech[inside])
    np.testing.assert_array_equal(detail.quantized, METHOD.excitation(coded, settings)[inside])
    assert np.corrcoef(detail.target, detail.quantized)[0, 1] > 0.5
    assert np.corrcoef(detail.fitted, detail.used)[0, 1] > 0.8
    assert len(METHOD.inspect(speech, span, coded, settings, 200).quantized) == len(speech) % frame


def test_the_tables_stay_under_a_megabyte():
    assert sum(path.stat().st_size for path in tables.FOLDER.iterdir()) < 1_000_000
