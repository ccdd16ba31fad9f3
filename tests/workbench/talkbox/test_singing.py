"""The talk box's sound, rendered offline by the kernels that play it live."""

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from mido import Message

from dsp import scores
from dsp.live.analysis import analyse
from dsp.live.mixer import mix
from dsp.live.state import new_mixer
from tests.workbench.audio.signals import cents_off, click, level, sine
from workbench.audio.instrument import Instrument
from workbench.files.clip import load_clip
from workbench.paths import ASSETS
from workbench.talkbox.offline import RATE, render
from workbench.talkbox.speech import analyse_clip


@pytest.fixture(scope="module")
def voice():
    return load_clip(ASSETS / "speech.wav", 16000).samples


def vowel(hz, seconds=1.0):
    """A whisper with one formant."""
    noise = np.fft.rfft(np.random.default_rng(0).normal(size=round(16000 * seconds)))
    tuning = np.linspace(0, 8000, len(noise)) / hz
    return np.fft.irfft(noise / (1 - tuning**2 + 0.1j * tuning)) / 30


def on(note, velocity=100, channel=0):
    return Message("note_on", note=note, velocity=velocity, channel=channel)


def control(number, value, channel=0):
    return Message("control_change", control=number, value=value, channel=channel)


def sing(speech, notes, seconds, *more, shift=0.0):
    song = [(0.0, on(note)) for note in notes] + list(more) + [(seconds, on(note, 0)) for note in notes]
    return np.concatenate(list(render(speech, sorted(song, key=lambda event: event[0]), shift)))


def between(samples, start, stop):
    return samples[round(start * RATE) : round(stop * RATE)]


def spectrum(samples):
    return np.fft.rfftfreq(len(samples), 1 / RATE), np.abs(
        np.fft.rfft(samples * np.kaiser(len(samples), 14))
    ) ** 2


def share_in_harmonics(samples, hz):
    frequencies, power = spectrum(samples)
    return power[np.abs((frequencies + hz / 2) % hz - hz / 2) < 12].sum() / power.sum()


def formant(samples):
    frequencies, power = spectrum(samples)
    return np.sum(frequencies * power**2) / np.sum(power**2)


class Live:
    def __init__(self, sound, speech=None, rate=RATE):
        self.mixer, self.rate = new_mixer(rate), rate
        self.instrument = Instrument(self.mixer)
        self.instrument.sound = sound
        if speech is not None:
            self.instrument.store_speech(analyse_clip(speech))
            self.instrument.set_loop(0, len(speech) / 16000)

    def play(self, seconds, *messages):
        for message in messages:
            self.instrument.send(message)
        out = np.empty(round(seconds * self.rate), np.float32)
        mix(self.mixer, out)
        return out


@pytest.mark.parametrize("shift", [0, -12, 7.3])
def test_every_note_from_c2_to_c6_is_in_tune(voice, shift):
    for note in range(36, 85, 6 if shift else 1):
        assert abs(cents_off(sing(voice[400 * note :], [note], 1.0, shift=shift), RATE, note)) < 2


def test_a_held_a2_is_intelligible(voice):
    sung = soxr.resample(sing(voice, [45], len(voice) / 16000), RATE, 16000)
    assert scores.stoi(voice, sung[: len(voice)], 16000) > 0.93


def test_twelve_notes_sound_at_once():
    chord = range(60, 72)
    frequencies, power = spectrum(sing(vowel(2000), chord, 1.0, (0.0, control(1, 64)))[9600:48000])
    for note in chord:
        assert power[np.abs(frequencies - 440 * 2 ** ((note - 69) / 12)).argmin()] > 1e-3 * power.max()


@pytest.mark.parametrize("note", [45, 84, 101])
@pytest.mark.parametrize("rate", [16000, 44100, 192000])
def test_oscillators_do_not_alias(note, rate):
    live = Live("talkbox", vowel(700), rate)
    live.instrument.seek(0.5)
    live.instrument.frozen, live.instrument.formant_shift = True, 5
    heard = soxr.resample(live.play(1.2, on(note)), rate, RATE)[9600:-4800]
    assert share_in_harmonics(heard, 440 * 2 ** ((note - 69) / 12)) > 1 - 1e-6


def test_hiss_stays_noise_and_a_vowel_sings():
    hiss = np.diff(np.random.default_rng(1).normal(0, 0.1, 16001))
    sung = sing(np.concatenate([hiss, vowel(500)]), [57], 2.0)
    assert share_in_harmonics(between(sung, 0.1, 0.9), 220) < 0.2
    assert share_in_harmonics(between(sung, 1.1, 1.9), 220) > 0.8
    assert analyse(np.random.default_rng(2).normal(size=16000), 0, 200)["voicing"].mean() < 0.02


def test_rumble_and_offset_are_not_sung():
    speech = np.concatenate([vowel(500), np.zeros(16000)]) + sine(30, 2, 16000, amplitude=0.05) + 0.1
    sung = sing(speech, [45], 2.0)
    assert level(between(sung, 1.2, 1.8)) < 0.1 * level(between(sung, 0.2, 0.8))


def test_the_formant_shift_moves_the_formant():
    for shift in (-12, 0, 5):
        assert formant(sing(vowel(800), [33], 1.0, shift=shift)) == pytest.approx(
            800 * 2 ** (shift / 12), rel=0.05
        )


def test_the_speech_loops_and_the_mod_wheel_scrubs_until_it_is_back_at_rest():
    speech = np.concatenate([vowel(400, 0.5), vowel(1000, 0.5)])
    sung = sing(speech, [33], 4.0, (0.0, control(1, 0)), (2.0, control(1, 80)), (3.0, control(1, 0)))
    heard = [formant(between(sung, start, start + 0.25)) for start in (0.1, 0.6, 1.1, 1.6, 2.2, 2.7, 3.5)]
    assert heard == pytest.approx([400, 1000, 400, 1000, 1000, 1000, 400], rel=0.15)


def test_a_frozen_block_is_a_steady_vowel(voice):
    live = Live("talkbox", voice)
    live.play(1.45)
    live.instrument.frozen = True
    assert share_in_harmonics(live.play(1.0, on(57))[4800:], 220) > 0.9999
    assert live.instrument.position == pytest.approx(1.45, abs=0.005)


@pytest.mark.parametrize("sound", ["tone", "talkbox"])
def test_velocity_pedal_and_bend(sound):
    live = Live(sound, vowel(500))
    soft = level(live.play(0.3, on(57, 30)))
    assert level(live.play(0.3, on(57, 120))) > 3 * soft > 0.01
    assert level(live.play(0.5, control(64, 127), on(57, 0))[-4800:]) > soft
    assert abs(cents_off(live.play(0.5, Message("pitchwheel", pitch=8191)), RATE, 59)) < 10
    assert abs(cents_off(live.play(0.5, Message("pitchwheel", pitch=-8192, channel=1)), RATE, 59)) < 10
    octave_range = control(101, 0), control(100, 0), control(6, 12), Message("pitchwheel", pitch=-8192)
    assert abs(cents_off(live.play(0.5, *octave_range), RATE, 45)) < 10
    assert not live.play(0.4, control(64, 0))[-480:].any()
    assert not live.play(0.1, on(40, channel=9)).any()


def test_a_note_too_short_for_the_device_is_heard_but_none_when_the_sound_is_off():
    assert level(Live("tone").play(0.02, on(60), on(60, 0))) > 0.02
    assert not Live("off").play(0.1, on(60)).any()


def test_no_click_at_notes_blocks_or_jumps():
    """The vowels have next to nothing above 5 kHz, where a click has as much as anywhere."""
    hum = sine(130, 1.0, 16000) + sine(390, 1.0, 16000)
    live = Live("talkbox", np.concatenate([hum, 0.3 * sine(700, 1.0, 16000)]) * np.hanning(32000) ** 0.1)
    random, heard = np.random.default_rng(4), []
    for step in range(150):
        if step % 5 == 0:
            live.instrument.seek(random.uniform(0.1, 1.8))
        message = on(int(random.integers(45, 50)), int(random.choice([0, 0, 40, 127])))
        heard.append(live.play(random.uniform(0.002, 0.05), message))
    heard = np.concatenate(heard)
    assert click(heard, RATE, 5000) < 0.01 * np.abs(heard).max()


@pytest.mark.parametrize("note", [36, 60, 72])
def test_the_tone_starts_restrikes_and_stops_without_a_click(note):
    live = Live("tone")
    heard = np.concatenate([live.play(0.051, on(note, velocity)) for velocity in (0, 60, 0, 20, 70, 0, 0)])
    assert click(heard, RATE, 6000) < 0.003 * np.abs(heard).max()


def test_the_sound_does_not_depend_on_the_devices_block_size(voice):
    whole, pieces = Live("talkbox", voice), Live("talkbox", voice)
    pieces.instrument.send(on(50))
    chopped = np.concatenate([pieces.play(frames / RATE) for frames in [1, 63, 256, 1000, 3480] * 10])
    assert np.array_equal(whole.play(1.0, on(50)), chopped)


@pytest.mark.parametrize(
    "speech",
    [
        np.zeros(800),
        np.ones(800),
        np.array([0.5]),
        sine(440, 0.2, 16000),
        1e9 * vowel(300, 0.2),
        np.eye(1, 999, 500)[0],
    ],
    ids=["silence", "constant", "one sample", "tone", "huge", "impulse"],
)
def test_awkward_speech_gives_no_blast(speech):
    sung = sing(speech, [45, 69], 0.5)
    assert np.abs(sung).max() < 1
    assert level(sung) < (0.3 if np.ptp(speech) or len(speech) < 2 or speech[0] else 1e-9)


messages = st.one_of(
    st.builds(on, st.integers(0, 127), st.integers(0, 127), st.integers(0, 1)),
    st.builds(control, st.sampled_from([1, 6, 64, 66, 100, 101, 121, 123]), st.integers(0, 127)),
    st.builds(Message, st.just("pitchwheel"), pitch=st.integers(-8192, 8191)),
    st.sampled_from(
        [Message("clock"), Message("sysex", data=[1]), Message("reset"), Message("program_change")]
    ),
)


@settings(max_examples=25)
@given(st.lists(messages, max_size=30), st.floats(-12, 12), st.booleans())
def test_never_above_full_scale_whatever_is_played(voice, played, shift, every_key):
    live = Live("talkbox", voice[20000:26000])
    live.instrument.formant_shift = shift
    heard = [live.play(0.02, *(on(note, 127) for note in range(128 * every_key)))]
    heard += [live.play(0.01, message) for message in played]
    assert np.abs(np.concatenate(heard)).max() < 1
    assert np.isfinite(live.mixer["instrument"]["output"]).all()
