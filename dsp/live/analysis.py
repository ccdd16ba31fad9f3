"""Speech as the talk box needs it: a filter, a level and a degree of voicing every 5 ms."""

import numpy as np

from dsp.arrays import Floats, stretch
from dsp.kernel import kernel
from dsp.live.state import FRAME, FRAMES_PER_SECOND, ORDER, VOICE_RATE, Record
from dsp.predictor import dot, fit
from dsp.stability import from_reflection, scale_poles, to_reflection

HOP = VOICE_RATE // FRAMES_PER_SECOND
WINDOW = 352
RUN_IN = 400  # samples in which the rumble filter settles
_RUMBLE_HZ = 120.0
_BLOCK = WINDOW + 2 * ORDER + 1
_TAPER = np.hanning(WINDOW + 2)[1:-1]
_TAPER /= np.sqrt(np.sum(_TAPER**2))
_NOISE_FLOOR = 1e-3  # of the level; it tames the filter of a pure tone or of a clip with no treble
_POLE_RADIUS = 0.998  # widens formants that would otherwise whistle on a single harmonic
_DECIMATION = 4
_PITCH_LAGS = (VOICE_RATE // _DECIMATION // 400, VOICE_RATE // _DECIMATION // 80)


def analyse(speech: Floats, first: int, count: int) -> np.ndarray:
    """`count` frames of speech at VOICE_RATE. Frame n is centred on sample n * HOP."""
    start = first * HOP - WINDOW // 2
    return analyse_windows(stretch(speech, start - RUN_IN, start + (count - 1) * HOP + WINDOW))


def analyse_windows(samples: Floats) -> np.ndarray:
    """A frame for each whole window in float64 `samples`, after RUN_IN."""
    samples = _without_rumble(samples)[RUN_IN:]
    frames = np.zeros((len(samples) - WINDOW) // HOP + 1, FRAME)
    # A tapered window between zeros makes the codec's least-squares fit stable by construction.
    blocks = np.zeros(ORDER + len(frames) * _BLOCK)
    _measure(samples, blocks, frames)
    _store_filters(fit(blocks, ORDER, _BLOCK), frames)
    return frames


def envelope_db(frame: Record, bins: int) -> Floats:
    """The frame's spectrum at `bins` + 1 frequencies from 0 to half of VOICE_RATE."""
    predictor = frame["reflection"].astype(float)
    from_reflection(predictor)
    response = 1 / np.abs(np.fft.rfft(np.append(1.0, -predictor), 2 * bins))
    return 20 * np.log10(frame["level"] * response / np.sqrt(np.mean(response**2)) + 1e-9)


@kernel
def _without_rumble(samples: Floats) -> Floats:
    """A second-order Butterworth high-pass. Left in, hum and breath on the microphone would be sung."""
    passed = np.empty(len(samples))
    warp = np.tan(np.pi * _RUMBLE_HZ / VOICE_RATE)
    gain = 1.0 / (1.0 + np.sqrt(2.0) * warp + warp**2)
    band = low = 0.0
    for n in range(len(samples)):  # as a state-variable filter
        high = gain * (samples[n] - (np.sqrt(2.0) + warp) * band - low)
        low += 2.0 * warp * (band + warp * high)
        band += 2.0 * warp * high
        passed[n] = high
    return passed


@kernel(fastmath={"reassoc", "contract"})
def _measure(samples: Floats, blocks: Floats, frames: np.ndarray) -> None:
    bass = np.empty(WINDOW // _DECIMATION)
    for index in range(len(frames)):
        window, block = samples[index * HOP : index * HOP + WINDOW], blocks[ORDER + index * _BLOCK :]
        for n in range(WINDOW):
            block[n] = window[n] * _TAPER[n]
        power = dot(block[:WINDOW], block[:WINDOW])
        block[WINDOW + ORDER] = _NOISE_FLOOR * np.sqrt(power)  # a lone impulse counts as white noise
        for n in range(len(bass)):
            bass[n] = 0.0
            for k in range(_DECIMATION):
                bass[n] += window[n * _DECIMATION + k]
        darkness = dot(block[: WINDOW - 1], block[1:WINDOW]) / (power + 1e-30)
        # Hiss is bright and never repeats. All else sings, a whisper too, so the melody has no holes.
        frames[index]["level"] = np.sqrt(power)
        frames[index]["voicing"] = max(
            _ramp(darkness, 0.6, 0.9), _ramp(_periodicity(bass), 0.5, 0.75) * _ramp(darkness, -0.2, 0.4)
        )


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


@kernel(_nrt=False)
def _store_filters(coefficients: Floats, frames: np.ndarray) -> None:
    for index in range(len(frames)):
        weights = coefficients[index]
        scale_poles(weights, _POLE_RADIUS, weights)
        if to_reflection(weights):
            for m in range(ORDER):
                frames[index]["reflection"][m] = weights[m]
