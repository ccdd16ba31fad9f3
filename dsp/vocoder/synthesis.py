"""Buzz or noise through each frame's all-pole filter.

Every frame filters the same excitation from a little before it, and neighbours are cross-faded. No state
passes between frames, so a sudden change of filter cannot ring, and all frames run side by side.
"""

import math
from functools import cache

import numpy as np

from dsp.arrays import Floats
from dsp.kernel import kernel
from dsp.vocoder import envelope
from dsp.vocoder.envelope import ORDER
from dsp.vocoder.frames import HOP, MARGIN, powers

EDGE = MARGIN // HOP  # frames repeated at each end, to fill the margins
RUN_UP = 48  # samples that a filter runs before it starts to fade in
SPAN = RUN_UP + 2 * HOP
LANES = 64  # frames filtered at a time
PULSE_LENGTH, PULSE_LEAD, PULSE_PHASES = 32, 8, 16
DISPERSION = 0.6
GLIDE = 1.35  # neighbouring periods within this ratio are joined by a glide
SEAM_GAP = 3
NOISE_LENGTH = 11200  # divides a segment, so that the noise runs on from one to the next

_FADE = np.bartlett(2 * HOP + 1).astype(np.float32)


def excite(periods: Floats) -> Floats:
    """Pulses in voiced frames and noise in the rest, both of power 1, margins included."""
    periods = np.pad(periods, EDGE, "edge").astype(np.float64)
    cycles = np.zeros((len(periods) - 1) * HOP)
    out = np.zeros(len(cycles) + PULSE_LENGTH, np.float32)
    _advance_pitch(periods, cycles)
    _excite(cycles, _pulses(), _noise(), out)
    return out[PULSE_LEAD:][: len(cycles)]


def speak(shapes: Floats, periods: Floats, ceiling: float) -> Floats:
    """The voice from MARGIN before the first frame to MARGIN after the last, never above `ceiling`."""
    polynomials, wanted, drive = envelope.filters(shapes)
    excitation = np.pad(excite(periods), (RUN_UP + HOP, HOP))
    voice = np.zeros(len(excitation) - RUN_UP, np.float32)
    scratch = np.zeros((2, ORDER + SPAN, LANES), np.float32)
    _filter(excitation, polynomials, np.sqrt(drive), scratch[0], scratch[1], voice)
    voice = voice[HOP:-HOP]
    # A filter's gain depends on where the harmonics fall under its peaks, so measure it and put it right.
    gains = np.sqrt(wanted / (powers(voice, periods) + 1e-30))
    peaks = np.abs(voice).reshape(-1, HOP).max(axis=1)
    _apply_gains(np.pad(np.minimum(gains, 4), EDGE, "edge"), peaks, ceiling, voice)
    return voice


@cache
def _pulses() -> Floats:
    """One pulse per fraction of a sample, spread by an all-pass filter as a glottis spreads it."""
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(256))
    spread = (DISPERSION + delay) / (1 + DISPERSION * delay)
    shifts = PULSE_LEAD - (np.arange(PULSE_PHASES)[:, None] + 0.5) / PULSE_PHASES
    return np.fft.irfft(spread * delay**shifts)[:, :PULSE_LENGTH].astype(np.float32)


@cache
def _noise() -> Floats:
    """Noise whose every 16 ms has a nearly flat spectrum. Plain noise would blur the filter with its own."""
    size, overlap = 128, 4
    # The bits of a PCG64 stream, unlike numpy's distributions, are the same in every release.
    noise = np.random.PCG64(0).random_raw(NOISE_LENGTH) / 2.0**64 - 0.5
    places = (np.arange(0, NOISE_LENGTH, size // overlap)[:, None] + np.arange(size)) % NOISE_LENGTH
    window = np.hanning(size + 1)[:-1]
    for _ in range(12):
        spectra = np.fft.rfft(noise[places] * window)
        flattened = np.fft.irfft(spectra / np.abs(spectra)) * window
        noise = np.bincount(places.ravel(), flattened.ravel()).astype(np.float64)
    return (noise / noise.std()).astype(np.float32)


@kernel
def _advance_pitch(periods: Floats, cycles: Floats) -> None:
    """Fill `cycles` with the part of a pitch cycle that each sample takes, or leave 0 for noise."""
    for frame in range(len(periods) - 1):
        left = 1 / periods[frame] if periods[frame] else 0.0
        right = 1 / periods[frame + 1] if periods[frame + 1] else 0.0
        hop = cycles[frame * HOP :]
        if left < right * GLIDE and right < left * GLIDE:
            for n in range(HOP):
                hop[n] = left + (right - left) / HOP * n
        else:
            for n in range(HOP):
                hop[n] = left if n < HOP // 2 else right


@kernel
def _excite(cycles: Floats, pulses: Floats, noise: Floats, out: Floats) -> None:
    """Both ends of a segment fall just before a pulse, so that segments made apart join in phase."""
    first_seam, last_seam = MARGIN + SEAM_GAP, len(cycles) - MARGIN + SEAM_GAP
    start = 0
    while start < len(cycles):
        if cycles[start] == 0:
            out[PULSE_LEAD + start] += noise[start % NOISE_LENGTH]
            start += 1
            continue
        stop, to_first, to_last = start, 0.0, 0.0
        while stop < len(cycles) and cycles[stop]:
            to_first += cycles[stop] * (stop < first_seam)
            to_last += cycles[stop] * (stop < last_seam)
            stop += 1
        between = to_last - to_first
        stretch = round(between) / between if stop - start == len(cycles) and between > 10 else 1.0
        phase = 1 - (to_last if start and stop == len(cycles) else to_first) * stretch % 1
        for n in range(start, stop):
            cycle = cycles[n] * stretch
            if phase >= 1:
                phase -= 1
                pulse, height = pulses[min(int(phase / cycle * PULSE_PHASES), PULSE_PHASES - 1)], cycle**-0.5
                for k in range(PULSE_LENGTH):
                    out[n + k] += height * pulse[k]
            phase += cycle
            out[PULSE_LEAD + n] -= math.sqrt(cycle)  # leaves the train without a mean
        start = stop


@kernel(fastmath=True)
def _filter(excitation: Floats, a: Floats, drive: Floats, taps: Floats, lanes: Floats, voice: Floats) -> None:
    padded = len(drive) + 2 * EDGE
    for first in range(0, padded, LANES):
        count = min(LANES, padded - first)
        for lane in range(count):
            frame = min(max(first + lane - EDGE, 0), len(drive) - 1)
            for k in range(ORDER + 1):
                taps[k, lane] = a[k, frame]
            source, gain = excitation[(first + lane) * HOP :], drive[frame]
            for n in range(SPAN):
                lanes[ORDER + n, lane] = gain * source[n]
        for n in range(ORDER, ORDER + SPAN):
            for lane in range(count):
                total = lanes[n, lane]
                for k in range(1, ORDER + 1):
                    total -= taps[k, lane] * lanes[np.uint64(n - k), lane]
                taps[0, lane] = total  # not straight into `lanes`, or the loop would not vectorise
            for lane in range(count):
                lanes[n, lane] = taps[0, lane]
        for lane in range(count):
            target = voice[(first + lane) * HOP :]
            for n in range(2 * HOP):
                target[n] += _FADE[n] * lanes[ORDER + RUN_UP + n, lane]


@kernel(fastmath=True)
def _apply_gains(gains: Floats, peaks: Floats, ceiling: float, voice: Floats) -> None:
    for hop in range(len(peaks)):
        most = ceiling / (peaks[hop] + 1e-30)
        gains[hop], gains[hop + 1] = min(gains[hop], most), min(gains[hop + 1], most)
    for hop in range(len(peaks)):
        part, left, right = voice[hop * HOP :], gains[hop], gains[hop + 1]
        for n in range(HOP):
            part[n] *= left + (right - left) * _FADE[n]
