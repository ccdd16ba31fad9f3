"""Sounds to play, and measures of what came out."""

import numpy as np

from workbench.files.clip import Clip


def track(samples, rate=8000):
    return Clip(np.asarray(samples, np.float32), rate, "test", None, rate)


def sine(hz, seconds, rate=8000, amplitude=0.3):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def level(samples):
    return np.sqrt(np.mean(np.square(samples, dtype=float)))


def click(samples, rate, above_hz):
    """The peak of what lies above a frequency. Where the sound has nothing there, that is its worst click."""
    taps = np.arange(-256, 257)
    high_pass = (taps == 0) - 2 * above_hz / rate * np.sinc(2 * above_hz / rate * taps) * np.kaiser(513, 12)
    return np.abs(np.convolve(samples, high_pass, "valid")).max()


def cents_off(samples, rate, note):
    """How far the strongest component within half an octave of a note lies from it."""
    size, hz = 1 << (2 * len(samples)).bit_length(), 440 * 2 ** ((note - 69) / 12)
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), size))
    low, high = (round(hz * 2**octaves * size / rate) for octaves in (-0.5, 0.5))
    peak = low + spectrum[low:high].argmax()
    left, top, right = np.log(spectrum[peak - 1 : peak + 2])
    return 1200 * np.log2((peak + (left - right) / (2 * (left - 2 * top + right))) * rate / size / hz)
