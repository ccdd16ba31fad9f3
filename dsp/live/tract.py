"""The talk box's vocal tract: an all-pole filter that glides after the speech."""

from dsp.kernel import kernel
from dsp.live.state import CLIP, FRAMES_PER_SECOND, MAX_FRAMES, ORDER, TONE, Record
from dsp.live.voices import approach
from dsp.stability import from_reflection

SPEECH_LEVEL = 0.08  # root mean square of one note at full velocity, over a clip's speech
_GLIDE_SECONDS = 0.002  # turns any jump (a loop, a scrub, a new clip) into a glide
_SCRUB_SECONDS = 0.03
_FLAT = 1e-9  # not 0, on the way to which lie slow subnormal numbers
_TONE_LEVEL = 0.13
_MAX_LEVEL = 5 * SPEECH_LEVEL


@kernel(_nrt=False)
def move_through_clip(tract: Record, seconds: float) -> None:
    """Run on round the loop, or slide to the frame that is held."""
    first, last, position = tract["first"], tract["last"], tract["position"]
    if tract["hold"] >= 0.0:
        position += approach(seconds, _SCRUB_SECONDS) * (tract["hold"] - position)
    elif first <= position < last:
        position = first + (position - first + seconds * FRAMES_PER_SECOND) % (last - first)
    else:
        position = first
    tract["position"] = position


@kernel(_nrt=False)
def follow_speech(tract: Record, seconds: float, from_rest: bool) -> float:
    """Bring `shape` and `predictor` up to date. Gives the filter's power gain for white noise."""
    before = after = tract["heard"]
    blend, tone = 0.0, tract["source"] == TONE  # the talk box with a flat filter, steady and fully voiced
    if tract["source"] == CLIP:
        lead = _GLIDE_SECONDS * FRAMES_PER_SECOND  # makes up for the lag of the glide
        position = min(max(tract["position"] + lead, 0.0), MAX_FRAMES - 1.0)
        before, after = tract["frames"][int(position)], tract["frames"][int(position) + 1]
        blend = position - int(position)
    level = min(before["level"] + blend * (after["level"] - before["level"]), _MAX_LEVEL)
    voicing = before["voicing"] + blend * (after["voicing"] - before["voicing"])

    shape, predictor = tract["shape"], tract["predictor"][0]
    glide = 1.0 if from_rest else approach(seconds, _GLIDE_SECONDS)
    shape["level"] += glide * ((_TONE_LEVEL if tone else level) - shape["level"])
    shape["voicing"] += glide * ((1.0 if tone else voicing) - shape["voicing"])
    noise_gain = 1.0
    for m in range(ORDER):
        target = before["reflection"][m] + blend * (after["reflection"][m] - before["reflection"][m])
        shape["reflection"][m] += glide * ((_FLAT if tone else target) - shape["reflection"][m])
        predictor[m] = shape["reflection"][m]
        noise_gain /= 1.0 - predictor[m] ** 2
    from_reflection(predictor)
    return noise_gain
