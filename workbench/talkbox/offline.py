"""The live engine, driven by timed messages instead of a device."""

from collections.abc import Iterator, Sequence

import numpy as np
from mido import Message

from dsp.live.mixer import mix
from dsp.live.state import VOICE_RATE, new_mixer
from dsp.live.upsampler import DELAY
from midi.notes import NoteState
from workbench.audio.instrument import MOD_WHEEL, Instrument
from workbench.talkbox.speech import MAX_SAMPLES, analyse_clip

RATE = 48_000
RELEASE_SECONDS = 0.1  # after the last note, in which it dies away

Song = Sequence[tuple[float, Message]]

_CHUNK = 1 << 16


def length_of_notes(song: Song) -> float | None:
    """When the last note stops sounding; None if there is no pitched note."""
    notes, end = NoteState(), None
    for seconds, message in song:
        was_sounding = notes.sounding
        notes.apply(message)
        if was_sounding or notes.sounding:
            end = seconds
    return song[-1][0] if notes.sounding else end


def render(speech: np.ndarray, song: Song, formant_shift: float = 0.0) -> Iterator[np.ndarray]:
    """Chunks at RATE in which `speech`, at VOICE_RATE and looped, sings the song. They have no delay."""
    end = length_of_notes(song) or 0.0
    if not any(message.is_cc(MOD_WHEEL) and message.value for _, message in song):
        speech = speech[: round((end + 2 * RELEASE_SECONDS) * VOICE_RATE)]  # the rest is never reached
    mixer = new_mixer(RATE)
    instrument = Instrument(mixer)
    instrument.store_speech(analyse_clip(speech))
    instrument.set_loop(0.0, min(len(speech), MAX_SAMPLES) / VOICE_RATE)
    instrument.sound, instrument.formant_shift = "talkbox", formant_shift
    delay = int(mixer["quantum"]) + DELAY * RATE // VOICE_RATE

    def run_until(frame: int) -> Iterator[np.ndarray]:
        while (done := int(mixer["delivered"])) < frame:
            chunk = np.empty(min(frame - done, _CHUNK), np.float32)
            mix(mixer, chunk)
            yield chunk[max(delay - done, 0) :]

    for seconds, message in song:
        if seconds <= end:
            yield from run_until(round(seconds * RATE))
            instrument.send(message)
    instrument.sound = "off"
    yield from run_until(round((end + RELEASE_SECONDS) * RATE) + delay)
