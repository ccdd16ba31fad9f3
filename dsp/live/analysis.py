"""Speech as the talk box needs it: a filter, a level and a degree of voicing every 5 ms."""

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.kernel import kernel
from dsp.levinson import levinson_columns
from dsp.live.crossover import HISS_TUNING, RUMBLE_TUNING, split
from dsp.live.state import FRAME, FRAMES_PER_SECOND, ORDER, REFLECTION_STEP, VOICE_RATE, Record
from dsp.predictor import dot
from dsp.stability import from_reflection, to_reflection

HOP = VOICE_RATE // FRAMES_PER_SECOND
WINDOW = 352
RUN_IN = 400  # samples in which the rumble filter settles
_TAPER = np.hanning(WINDOW + 2)[1:-1]
_TAPER /= np.sqrt(np.sum(_TAPER**2))
_SILENT_POWER = 1e-30
_NOISE_FLOOR = 1e-6  # of the power; it tames the filter of a pure tone or of a clip with no treble
# Blurs the spectrum by 30 Hz, so that no formant is narrow enough to whistle on a single harmonic.
_LAG_WINDOW = np.exp(-0.5 * (2 * np.pi * 30 * np.arange(ORDER + 1) / VOICE_RATE) ** 2)
_DECIMATION = 4
_PITCH_LAGS = (VOICE_RATE // _DECIMATION // 400, VOICE_RATE // _DECIMATION // 80)


def analyse(speech: Floats, first: int, count: int) -> np.ndarray:
    """`count` frames of speech at VOICE_RATE. Frame n is centred on sample n * HOP."""
    start = first * HOP - WINDOW // 2
    return analyse_windows(stretch(speech, start - RUN_IN, start + (count - 1) * HOP + WINDOW))


def analyse_windows(samples: Floats) -> np.ndarray:
    """A frame for each whole window in float64 `samples`, after RUN_IN."""
    frames = np.zeros((len(samples) - RUN_IN - WINDOW) // HOP + 1, FRAME)
    _measure(samples, frames)
    return frames


def envelope_db(frame: Record, bins: int) -> Floats:
    """The frame's spectrum at `bins` + 1 frequencies from 0 to half of VOICE_RATE."""
    predictor = frame["reflection"] * REFLECTION_STEP
    from_reflection(predictor)
    response = 1 / np.abs(np.fft.rfft(np.append(1.0, -predictor), 2 * bins))
    return 20 * np.log10(frame["level"] * response / np.sqrt(np.mean(response**2)) + 1e-9)


@kernel
def _measure(samples: Floats, frames: np.ndarray) -> None:
    speech, bass, states = np.empty(len(samples)), np.empty(len(samples)), np.zeros((2, 2))
    for n in range(len(samples)):
        speech[n] = split(samples[n], RUMBLE_TUNING, states[0])[1]  # or hum and breath would be sung
        bass[n] = split(speech[n], HISS_TUNING, states[1])[0]
    correlations = np.zeros((ORDER + 1, len(frames)))
    for index in range(len(frames)):
        frame, start = frames[index], RUN_IN + index * HOP
        window, low = speech[start : start + WINDOW] * _TAPER, bass[start : start + WINDOW]
        power = dot(window, window)
        if power < _SILENT_POWER:
            continue
        frame["level"] = np.sqrt(power)
        for lag in range(ORDER + 1):
            correlations[lag, index] = _LAG_WINDOW[lag] * dot(window[lag:], window[: WINDOW - lag])
        # Hiss is bright and never repeats. All else sings, a whisper too, so the melody has no holes.
        darkness = dot(low * _TAPER, low * _TAPER) / power
        repeating = _ramp(_periodicity(low[::_DECIMATION].copy()), 0.5, 0.75) * _ramp(darkness, 0.02, 0.2)
        frame["voicing"] = max(_ramp(darkness, 0.35, 0.6), repeating)
    _fit_filters(correlations, frames)


@kernel
def _fit_filters(correlations: Floats, frames: np.ndarray) -> None:
    """`correlations` has a column for each frame."""
    correlations[0] = correlations[0] * (1.0 + _NOISE_FLOOR) + _SILENT_POWER
    polynomials = levinson_columns(correlations)[0]
    for index in range(len(frames)):
        weights = -polynomials[1:, index]
        if to_reflection(weights):
            for m in range(ORDER):
                frames[index]["reflection"][m] = weights[m] / REFLECTION_STEP


@kernel(_nrt=False)
def _periodicity(signal: Floats) -> float:
    """The best normalised correlation of a signal with itself one pitch period later."""
    best = 0.0
    for lag in range(*_PITCH_LAGS):
        early, late = signal[: len(signal) - lag], signal[lag:]
        best = max(best, dot(early, late) / np.sqrt(dot(early, early) * dot(late, late) + 1e-60))
    return best


@kernel(_nrt=False)
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
