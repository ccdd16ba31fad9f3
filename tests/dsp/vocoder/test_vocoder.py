import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import dsp
from dsp import codec, container, scores
from dsp.errors import FormatError
from dsp.methods import make_settings
from dsp.methods.vocoder import METHOD
from dsp.vocoder import bitstream, coding, envelope, pitch
from dsp.vocoder.frames import MARGIN, frame_count
from tests.conftest import require
from tools import bench_vocoder
from workbench.files.peers import align

HERE = Path(__file__).parent
SETTINGS = make_settings("vocoder")
RANDOM = np.random.default_rng(1)


def round_trip(samples, rate=8000):
    data = dsp.encode(samples, rate, "vocoder")
    return dsp.decode(data)[0], codec.true_kbps(len(data), len(samples), rate)


def vowel(hertz, length):
    harmonics = np.arange(1, 3800 // hertz)[:, None]
    buzz = np.cos(2 * np.pi * hertz / 8000 * harmonics * np.arange(length)).sum(axis=0)
    voice = lfilter([1], [1, -1.9 * np.cos(2 * np.pi * 700 / 8000), 0.9], buzz)
    return (0.3 * voice / np.abs(voice).max()).astype(np.float32)


def periods_of(samples):
    return pitch.track(np.pad(samples, MARGIN).astype(np.float32), frame_count(len(samples)))[3:-3]


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=np.float64)))


@pytest.mark.parametrize("peer", ["Codec2 2400", "LPC-10"])
def test_more_intelligible_than_its_peers(speech, peer):
    require("sox", "c2enc")
    encode, decode = bench_vocoder.CODECS[peer]
    theirs = align(speech, bench_vocoder.from_pcm(decode(encode(bench_vocoder.to_pcm(speech)))))
    ours = round_trip(speech)[0]
    assert scores.stoi(speech, ours, 8000) > scores.stoi(speech, theirs, 8000) + 0.03
    if scores.has_pesq():
        assert scores.pesq(speech, ours, 8000) > scores.pesq(speech, theirs, 8000) + 0.3


@pytest.mark.parametrize("length", [1200, 4001, 55999, 56000, 56001, 56700, 170000])
def test_the_whole_file_keeps_to_the_rate(speech, length):
    jumpy = np.concatenate([vowel(hertz, 240) for hertz in RANDOM.uniform(60, 480, 30)])
    for source in (speech[8000:], RANDOM.normal(0, 0.2, length), jumpy):
        heard, kbps = round_trip(np.resize(source, length))
        assert len(heard) == length
        assert kbps <= 2.4


@pytest.mark.parametrize("rate", [11025, 16000, 22050, 48000])
def test_other_sample_rates_sound_the_same(speech, rate):
    import soxr

    clip = soxr.resample(speech, 8000, rate)
    heard, kbps = round_trip(clip, rate)
    assert len(heard) == len(clip)
    assert kbps <= 2.4
    assert scores.stoi(clip, heard, rate) > scores.stoi(speech, round_trip(speech)[0], 8000) - 0.02


@pytest.mark.parametrize("hertz", [60, 95, 140, 230, 440])
def test_a_vowel_keeps_its_pitch_and_level(hertz):
    clip = vowel(hertz, 8000)
    heard = round_trip(clip)[0]
    assert 8000 / periods_of(heard) == pytest.approx(hertz, rel=0.02)
    assert decibels(heard) == pytest.approx(decibels(clip), abs=2.5)


def test_noise_is_unvoiced():
    assert not periods_of(RANDOM.normal(0, 0.1, 8000)).any()


def test_the_filter_has_the_voices_formant():
    clip = vowel(100, 8000)
    span = range(len(clip))
    detail = METHOD.inspect(clip, span, METHOD.quantize(clip, span, SETTINGS), SETTINGS, 20)
    for coefficients in (detail.fitted, detail.used):
        assert np.abs(np.fft.rfft([1, *-coefficients], 8000)).argmin() == pytest.approx(700, abs=40)
    assert decibels(detail.quantized) == pytest.approx(decibels(detail.target), abs=3)


@pytest.mark.parametrize("hertz", [83, 131, 207])
def test_segments_join_without_a_click(hertz):
    heard = round_trip(vowel(hertz, 60000))[0]
    jerk = np.abs(np.diff(heard, 2))
    assert jerk[55900:56100].max() < 1.3 * jerk[50000:55000].max()
    assert 8000 / periods_of(heard[55200:56800]) == pytest.approx(hertz, rel=0.03)


@pytest.mark.parametrize("scale", [1e-12, 1e-3, 12, 2.0**31])
def test_the_level_does_not_matter(speech, scale):
    assert scores.stoi(speech, round_trip(speech * scale)[0] / scale, 8000) > 0.9


def test_speech_at_full_scale_stays_within_it(speech):
    assert 0.5 < np.abs(round_trip(np.clip(speech * 20, -1, 1))[0]).max() <= 1


def test_silence_stays_silent_and_costs_little():
    heard, kbps = round_trip(np.zeros(16000))
    assert np.abs(heard).max() < 1e-20
    assert kbps < 0.5


@pytest.mark.parametrize("clip", [[0.5], [1.0, 1.02], np.full(4000, 0.5), 0.1 * np.sin(0.1 * np.arange(100))])
def test_odd_clips_give_no_more_than_they_hold(clip):
    heard = round_trip(np.array(clip))[0]
    assert len(heard) == len(clip)
    assert decibels(heard) < decibels(clip) + 3


@given(st.integers(0, 2**32), st.integers(1, 3000), st.sampled_from([1, 20, 4000]))
def test_coded_values_survive_packing(seed, count, largest):
    random, frames = np.random.default_rng(seed), frame_count(count)
    shape = (coding.GROUP, envelope.TERMS, coding.group_count(frames))
    pitches = random.integers(-40, coding.PITCHES + 1, frames, np.int32).clip(0)
    coded = coding.Voiced(count, -3, 77, pitches, random.integers(-largest, largest + 1, shape, np.int32))
    payload = bitstream.pack(coded)
    back = METHOD.unpack(payload, count, SETTINGS)
    assert (back.level, back.step) == (-3, 77)
    assert np.array_equal(back.pitches, coded.pitches)
    assert np.array_equal(back.terms, coded.terms)
    assert sum(bits.sum() for bits in METHOD.field_bits(coded, SETTINGS).values()) == pytest.approx(
        8 * (len(payload) - 2), abs=24
    )
    assert np.abs(METHOD.synthesize(back, None, None, SETTINGS)).max() <= 1


@given(st.binary(max_size=400), st.integers(1, 3000), st.integers(0, 64))
def test_forged_payloads_are_refused_or_harmless(payload, count, level):
    for forged in (payload, bytes([level]) + payload):
        try:
            heard = dsp.decode(b"".join(container.write(SETTINGS, count, [forged])))[0]
        except FormatError:
            continue
        assert len(heard) == count
        assert np.abs(heard).max() <= 2.0 ** max(forged[0] + bitstream.LOWEST_LEVEL, 0)


def test_a_frozen_file_still_decodes():
    data = (HERE / "frozen.lpcw").read_bytes()
    coded = codec.unpacker(container.read(data))(0)
    assert (
        zlib.crc32(coded.pitches.astype("<i4").tobytes() + coded.terms.astype("<i4").tobytes()) == 4167221420
    )
    assert scores.snr_db(np.load(HERE / "frozen.npy").astype(np.float32), dsp.decode(data)[0]) > 45
