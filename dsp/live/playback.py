"""Plays the decks that the player fills, fading at every start, stop and switch."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.state import DECK_FRAMES, FADE_SECONDS, Record


@kernel(_nrt=False)
def play_decks(playback: Record, rate: int, out: np.ndarray) -> None:
    """Write the next frames of the wanted deck to `out`."""
    fade = round(rate * FADE_SECONDS)
    wanted = playback["wanted"]
    if wanted != playback["current"]:
        # The old sound, itself perhaps in mid-fade, is set aside to be faded out. So a switch never waits.
        cursor, gain = playback["cursor"], playback["gain"]
        _advance(playback, fade, playback["tail"][:fade])
        playback["cursor"], playback["gain"] = max(cursor, playback["decks"][wanted]["start"]), gain
        playback["current"], playback["faded"] = wanted, 0
    _advance(playback, fade, out)


@kernel(_nrt=False)
def _advance(playback: Record, fade: int, out: np.ndarray) -> None:
    deck = playback["decks"][playback["current"]]
    samples, filled, tail = deck["samples"], deck["filled"], playback["tail"]
    cursor, gain, faded = playback["cursor"], playback["gain"], playback["faded"]
    ramp = (1.0 if playback["playing"] else -1.0) / fade
    for n in range(len(out)):
        # Running out of samples, at the end of a track or behind a slow one, fades out as a pause does.
        gain = max(0.0, min(gain + ramp, 1.0, (filled - cursor) / fade))
        value = 0.0
        if gain > 0.0:
            value = gain * samples[cursor % DECK_FRAMES]
            cursor += 1
        if faded < fade:
            share = 0.5 + 0.5 * np.cos(np.pi * (faded + 0.5) / fade)
            value += share * (tail[faded] - value)
            faded += 1
        out[n] = value
    playback["cursor"], playback["gain"], playback["faded"] = cursor, gain, faded
