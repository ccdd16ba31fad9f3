"""Gives the instrument its speech, from a clip or from the microphone."""

from collections.abc import Callable

import numpy as np
import soxr

from dsp.live.analysis import HOP, RUN_IN, WINDOW, analyse, analyse_windows
from dsp.live.state import FRAME, MAX_FRAMES, VOICE_RATE
from dsp.live.tract import SPEECH_LEVEL
from workbench.audio.instrument import Instrument
from workbench.audio.microphone import Microphone
from workbench.files.spool import page_out

LENGTH_NOTICE = "The talk box uses the first hour of this recording."
MAX_SAMPLES = MAX_FRAMES * HOP

_FRAMES_AT_ONCE = 256
_MAX_BOOST = 100.0  # so that the noise in a silent recording stays quiet
_MICROPHONE_BOOST = 2.0  # fixed: a gain that sought a level would seek out feedback too
_LOUDEST_MICROPHONE = 2 * SPEECH_LEVEL  # so that feedback is no louder than a loud vowel


def analyse_clip(samples: np.ndarray, progress: Callable[[float], object] = lambda _: None) -> np.ndarray:
    """The frames of speech at VOICE_RATE, brought to a standard level. `progress` may raise to cancel."""
    count = min(-(-len(samples) // HOP), MAX_FRAMES) + 1
    frames = np.empty(count, FRAME)
    for first in range(0, count, _FRAMES_AT_ONCE):
        frames[first : first + _FRAMES_AT_ONCE] = analyse(samples, first, min(_FRAMES_AT_ONCE, count - first))
        page_out(samples)
        progress(first / count)
    levels = frames["level"].astype(float)
    speaking = levels[levels >= 0.1 * np.sqrt(np.mean(levels**2))]
    frames["level"] *= SPEECH_LEVEL / max(np.sqrt(np.mean(speaking**2)), SPEECH_LEVEL / _MAX_BOOST)
    return frames


class LiveSpeech:
    """While its `microphone` is started, what that hears stands in for the instrument's clip."""

    def __init__(self, instrument: Instrument, device: str | None) -> None:
        self.microphone = Microphone(device, self._hear)
        self._instrument = instrument
        self._resampler: soxr.ResampleStream | None = None
        self._window = np.zeros(RUN_IN + WINDOW)

    def stop(self) -> None:
        self.microphone.stop()
        self._instrument.hear(None)

    def _hear(self, samples: np.ndarray) -> None:
        if self._resampler is None:
            self._resampler = soxr.ResampleStream(self.microphone.rate, VOICE_RATE, 1, quality="LQ")
        fresh = self._resampler.resample_chunk(samples)
        self._window = np.concatenate([self._window, fresh])[len(fresh) :]
        frame = analyse_windows(_MICROPHONE_BOOST * self._window)[0]
        frame["level"] = _LOUDEST_MICROPHONE * np.tanh(frame["level"] / _LOUDEST_MICROPHONE)
        self._instrument.hear(frame)
