import numpy as np
import pytest
import soxr

from dsp.scores import snr_db, stoi
from workbench.errors import WorkbenchError
from workbench.files.peers import PEERS, align, transcode


@pytest.mark.parametrize("rate", [8000, 16000, 22050])
@pytest.mark.parametrize(("codec", "kbps", "snr"), [("opus", 24, 3), ("g726", 32, 18), ("mu-law", 64, 30)])
def test_a_peer_returns_the_speech_in_place_at_its_rate(speech, rate, codec, kbps, snr):
    speech = soxr.resample(speech[:24000], 8000, rate)
    result, true_kbps = transcode(speech, rate, codec, kbps)
    assert snr_db(speech, result) > snr  # Opus filters the signal, so its SNR is low
    assert stoi(speech, result, rate) > 0.95
    assert true_kbps == pytest.approx(kbps, rel=0.15)


@pytest.mark.parametrize("codec", PEERS)
def test_a_peer_takes_one_sample_silence_and_loud_input(speech, codec):
    for samples in (np.full(1, 0.5, np.float32), np.zeros(900, np.float32)):
        assert len(transcode(samples, 44100, codec)[0]) == len(samples)
    assert stoi(speech, transcode(speech * 12, 8000, codec)[0], 8000) > 0.85


def test_a_rate_that_a_peer_lacks_is_refused(speech):
    with pytest.raises(WorkbenchError, match="16, 24, 32, 40"):
        transcode(speech, 8000, "g726", 8)


@pytest.mark.parametrize("delay", [0, 37, 20000, -501])
def test_align_finds_the_exact_delay_of_a_waveform(speech, delay):
    other = -np.pad(speech, (max(delay, 0), 99))[max(-delay, 0) :]
    assert np.array_equal(align(speech, other)[501:], -speech[501:])


def test_align_follows_loudness_where_the_waveform_is_gone(speech):
    whisper = speech * np.random.default_rng(0).choice([-1, 1], len(speech)).astype(np.float32)
    aligned = align(speech, np.pad(whisper, (1600, 0)))
    assert any(np.array_equal(np.roll(aligned, lag)[99:-99], whisper[99:-99]) for lag in range(-16, 17))


def test_align_leaves_silence_where_it_is(speech):
    assert np.array_equal(align(np.zeros(500), speech), speech[:500])
