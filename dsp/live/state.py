"""The memory that the sound device's thread shares with the rest of the program.

It is one numpy record, so the device's callback reaches all of it through one pointer. There are no
locks: each field has one writer, either the program ("in") or the kernels ("out" and all unmarked).
Pages that are never touched, such as most of the table of speech frames, cost no memory.
"""

from typing import Any

import numpy as np

Record = Any  # a numpy record of one of the types below; kernels index it by field name

QUANTA_PER_SECOND = 750  # sound is made in quanta; controls are read once in each
MAX_RATE = 384_000
MAX_QUANTUM = MAX_RATE // QUANTA_PER_SECOND

FADE_SECONDS = 0.01
DECK_COUNT = 4
DECK_FRAMES = 1 << 18

VOICE_RATE = 16_000  # of the voices and their filter, before any formant shift
MAX_SHIFT = 12.0  # semitones
MAX_VOICE_QUANTUM = 64  # samples of the voices in one quantum at the highest shift, with room to spare
ORDER = 64  # below 500 Hz, fewer poles cannot follow a woman's voice
FRAMES_PER_SECOND = 200
MAX_FRAMES = 3600 * FRAMES_PER_SECOND
STEADY_HARMONICS = 8  # those that carry the pitch
UPSAMPLER_TAPS = 32  # at most ORDER, since it reads the filter's past
TAPE_FRAMES = 1 << 20

TONE, CLIP, MICROPHONE = range(3)  # what shapes the voices


def _record(*fields: tuple[Any, ...]) -> np.dtype:
    return np.dtype(list(fields), align=True)


# Prepared audio of one track. Times count device frames, and time t is at samples[t % DECK_FRAMES].
DECK = _record(
    ("start", "i8"),  # in: the first time that it holds
    ("filled", "i8"),  # in: the time up to which it holds samples
    ("samples", "f4", DECK_FRAMES),  # in
)

PLAYBACK = _record(
    ("playing", "i8"),  # in
    ("wanted", "i8"),  # in: the deck to play
    ("current", "i8"),  # out: the deck being played
    ("cursor", "i8"),  # out: the time of the next frame
    ("gain", "f8"),  # out: 0 once a pause has taken hold
    ("faded", "i8"),
    ("tail", "f4", round(MAX_RATE * FADE_SECONDS)),  # how the sound before the last switch would go on
    ("decks", DECK, DECK_COUNT),
)

# There is a voice for every MIDI note, so none is ever stolen and no queue can overflow.
VOICE = _record(
    ("velocity", "f8"),  # in: 0 to 1, of the last strike
    ("sounding", "i8"),  # in
    ("strikes", "i8"),  # in: counts, so that even a note that ends within a quantum is heard
    ("bend", "f8"),  # in: semitones
    ("strikes_seen", "i8"),
    ("age", "f8"),
    ("pitch", "f8"),
    ("phase", "f8"),
    ("envelope", "f8"),
    ("rolloff", "f8"),
    ("amplitude", "f8"),
    ("corrections", "c16", STEADY_HARMONICS),
)

# Five milliseconds of speech.
FRAME = _record(
    ("level", "f4"),  # root mean square
    ("voicing", "f4"),  # 0 for noise to 1 for buzz
    ("reflection", "i2", ORDER),  # any blend of two stable filters is stable in this form
)
REFLECTION_STEP = 2.0**-15

TRACT = _record(
    ("source", "i8"),  # in: TONE, CLIP or MICROPHONE
    ("first", "f8"),  # in: the loop, in frames
    ("last", "f8"),  # in
    ("hold", "f8"),  # in: the frame to stay on, or negative to run
    ("heard", FRAME),  # in: the microphone's latest
    ("position", "f8"),  # out: in frames
    ("level", "f8"),
    ("voicing", "f8"),
    ("reflection", "f8", ORDER),
    ("widening", "f8"),
    ("scratch", "f8", ORDER),
    ("predictor", "f8", (1, ORDER)),
    ("frames", FRAME, MAX_FRAMES + 1),  # in
)

INSTRUMENT = _record(
    ("shift", "f8"),  # in: of the formants, in semitones
    ("glided_shift", "f8"),
    ("ringing", "f8"),
    ("noise_seed", "u8"),
    ("noise_amplitude", "f8"),
    ("buzz_share", "f8"),
    ("crossovers", "f8", (2, 2)),
    ("offset", "f8"),
    ("cosines", "f8", 128),
    ("partials", "f8", (2, 128)),
    ("output", "f8", ORDER + MAX_VOICE_QUANTUM),  # its head is the past that the filters need
    ("voices", VOICE, 128),
    ("tract", TRACT),
)

MIXER = _record(
    ("rate", "i8"),  # in
    ("quantum", "i8"),  # in
    ("channels", "i8"),  # in
    ("volume", "f8"),  # in
    ("taping", "i8"),  # in
    ("taped", "i8"),  # out: frames written to the tape, a ring
    ("delivered", "i8"),  # out: frames given to the device
    ("underruns", "i8"),  # out
    ("unsent", "i8"),
    ("limiter_gain", "f8"),
    ("glided_volume", "f8"),
    ("newest", "f4", MAX_QUANTUM),
    ("delayed", "f4", MAX_QUANTUM),
    ("ready", "f4", MAX_QUANTUM),
    ("tape", "f4", TAPE_FRAMES),  # out
    ("playback", PLAYBACK),
    ("instrument", INSTRUMENT),
)


def new_mixer(rate: int = 48_000) -> Record:
    """A silent mono mixer at full volume."""
    mixer = np.zeros(1, MIXER)[0]
    mixer["volume"] = mixer["glided_volume"] = mixer["limiter_gain"] = 1.0
    mixer["instrument"]["tract"]["hold"] = -1.0
    set_format(mixer, rate, channels=1)
    return mixer


def set_format(mixer: Record, rate: int, channels: int) -> None:
    """Prepare for a device. No callback may be running."""
    if not QUANTA_PER_SECOND * 8 <= rate <= MAX_RATE:
        raise ValueError(f"a rate of {rate} Hz is outside {QUANTA_PER_SECOND * 8} to {MAX_RATE} Hz")
    mixer["rate"], mixer["quantum"], mixer["channels"] = rate, round(rate / QUANTA_PER_SECOND), channels
    mixer["unsent"] = mixer["delayed"][:] = 0
    mixer["playback"]["gain"] = 0.0
    mixer["playback"]["faded"] = len(mixer["playback"]["tail"])


def forget_strikes(mixer: Record) -> None:
    """What was played while there was no device is past. No callback may be running."""
    voices = mixer["instrument"]["voices"]
    voices["strikes_seen"] = voices["strikes"]
