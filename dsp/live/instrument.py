"""The talk box: notes and noise take the residual's place in the codec's all-pole filter."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.state import ORDER, UPSAMPLER_TAPS, VOICE_RATE, Record
from dsp.live.tract import follow_speech, gain_for_noise, move_through_clip
from dsp.live.upsampler import PASSBAND, add_upsampled
from dsp.live.voices import add_voices, approach, blend_in_noise, follow_keys
from dsp.predictor import reconstruct

_SHIFT_SECONDS = 0.03
_RING_SECONDS = 0.05  # how long the filter runs on after the last voice
_FILTER_CEILING = 1e3


@kernel(_nrt=False)
def add_instrument(instrument: Record, rate: int, out: np.ndarray) -> None:
    """Add one quantum of the instrument to `out`. With no note sounding it costs next to nothing."""
    seconds, tract, output = len(out) / rate, instrument["tract"], instrument["output"]
    move_through_clip(tract, seconds)
    power, pitch_hz = follow_keys(instrument, seconds)
    from_rest = instrument["ringing"] <= 0.0
    if power == 0.0 and from_rest:
        return
    instrument["ringing"] = _RING_SECONDS if power > 0.0 else instrument["ringing"] - seconds

    # Running the filter faster raises every formant alike; the oscillators are tuned to whatever its rate is.
    glide = 1.0 if from_rest else approach(seconds, _SHIFT_SECONDS)
    instrument["glided_shift"] += glide * (instrument["shift"] - instrument["glided_shift"])
    voice_rate = VOICE_RATE * 2.0 ** (instrument["glided_shift"] / 12.0)
    step, offset = voice_rate / rate, instrument["offset"]
    count = int(offset + step * len(out))
    excitation = output[ORDER : ORDER + count]

    follow_speech(tract, seconds, from_rest, pitch_hz)
    noise_gain = gain_for_noise(tract)
    # A chord is louder than a note, but not tenfold.
    level = tract["level"] / max(power, 1.0) ** 0.25
    voicing = min(max(tract["voicing"], 0.0), 1.0)
    excitation[:] = 0.0
    add_voices(instrument, level, noise_gain, voice_rate, PASSBAND * min(voice_rate, rate), excitation)
    blend_in_noise(instrument, voicing, level * np.sqrt(power / noise_gain), excitation)
    reconstruct(output[: ORDER + count], tract["predictor"], count, _FILTER_CEILING)

    add_upsampled(output[ORDER - UPSAMPLER_TAPS :], offset, step, out)
    instrument["offset"] = offset + step * len(out) - count
    for n in range(ORDER):
        output[n] = output[n + count] if instrument["ringing"] > 0.0 else 0.0
