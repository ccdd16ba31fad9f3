"""The talk box's vocal tract: an all-pole filter that glides after the speech."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.state import (
    CLIP,
    FRAMES_PER_SECOND,
    MAX_FRAMES,
    ORDER,
    REFLECTION_STEP,
    TONE,
    VOICE_RATE,
    Record,
)
from dsp.live.voices import approach
from dsp.stability import from_reflection, scale_poles, to_reflection

SPEECH_LEVEL = 0.08  # root mean square of one note at full velocity, over a clip's speech
_GLIDE_SECONDS = 0.002  # turns any jump (a loop, a scrub, a new clip) into a glide
_LEAD_FRAMES = 0.25  # makes up for the lag of the glide
_SLIDE_SECONDS = 0.03
# A formant much narrower than the gap between harmonics would fall through it, or bend their pitch.
_WIDENING = 0.4  # Hz of bandwidth for each Hz of pitch above _SPEAKING_HZ
_SPEAKING_HZ = 100.0
_MAX_WIDENED_HZ = 1000.0
_FLAT = 1e-9  # not 0, on the way to which lie slow subnormal numbers
_TONE_LEVEL = 0.13
_MAX_LEVEL = 5 * SPEECH_LEVEL


@kernel(_nrt=False)
def move_through_clip(tract: Record, seconds: float) -> None:
    """Run on round the loop, or slide to the frame that is held."""
    first, last, position = tract["first"], tract["last"], tract["position"]
    if tract["hold"] >= 0.0:
        position += approach(seconds, _SLIDE_SECONDS) * (tract["hold"] - position)
    elif first <= position < last:
        position = first + (position - first + seconds * FRAMES_PER_SECOND) % (last - first)
    else:
        position = first
    tract["position"] = position


@kernel(_nrt=False)
def follow_speech(tract: Record, seconds: float, from_rest: bool, pitch_hz: float) -> None:
    """Bring the level, the voicing and the filter up to date, for notes around `pitch_hz`."""
    before = after = tract["heard"]
    blend, tone = 0.0, tract["source"] == TONE  # the talk box with a flat filter, steady and fully voiced
    if tract["source"] == CLIP:
        position = min(max(tract["position"] + _LEAD_FRAMES, 0.0), MAX_FRAMES - 1.0)
        before, after = tract["frames"][int(position)], tract["frames"][int(position) + 1]
        blend = position - int(position)
    level = min(before["level"] + blend * (after["level"] - before["level"]), _MAX_LEVEL)
    voicing = before["voicing"] + blend * (after["voicing"] - before["voicing"])

    reflection, predictor = tract["reflection"], tract["predictor"][0]
    glide = 1.0 if from_rest else approach(seconds, _GLIDE_SECONDS)
    tract["level"] += glide * ((_TONE_LEVEL if tone else level) - tract["level"])
    tract["voicing"] += glide * ((1.0 if tone else voicing) - tract["voicing"])
    for m in range(ORDER):
        target = (1.0 - blend) * before["reflection"][m] + blend * after["reflection"][m]
        reflection[m] += glide * ((0.0 if tone else target * REFLECTION_STEP) + _FLAT - reflection[m])
        predictor[m] = reflection[m]
    from_reflection(predictor)
    widening = _WIDENING * min(max(pitch_hz - _SPEAKING_HZ, 0.0), _MAX_WIDENED_HZ)
    slide = 1.0 if from_rest else approach(seconds, _SLIDE_SECONDS)
    tract["widening"] += slide * (widening - tract["widening"])
    scale_poles(predictor, np.exp(-np.pi * tract["widening"] / VOICE_RATE), predictor)


@kernel(_nrt=False)
def gain_for_noise(tract: Record) -> float:
    """By how much the filter raises the power of white noise."""
    reflection, gain = tract["scratch"], 1.0
    scale_poles(tract["predictor"][0], 1.0, reflection)
    if not to_reflection(reflection):
        return np.inf  # which silences its input
    for k in reflection:
        gain /= 1.0 - k * k
    return gain
