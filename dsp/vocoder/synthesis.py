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
    periods = _with_edges(periods).astype(np.float32)
    cycles = np.empty((len(periods) - 1) * HOP, np.float32)
    out = np.zeros(len(cycles) + PULSE_LENGTH, np.float32)
    _lay_ground(periods, _noise(), cycles, out[PULSE_LEAD:])
    _add_pulses(cycles, _pulses(), out)
    return out[PULSE_LEAD:][: len(cycles)]


def speak(shapes: Floats, periods: Floats, ceiling: float) -> Floats:
    """The voice from MARGIN before the first frame to MARGIN after the last, never above `ceiling`."""
    polynomials, wanted, drive = envelope.filters(shapes)
    hops = excite(periods).reshape(-1, HOP).T
    # Frame f runs up in column f, fades in over column f + 1 and out over column f + 2.
    excitation, voiced = np.zeros((2, HOP, hops.shape[1] + 3), np.float32)
    excitation[:, 2:-1] = hops
    taps = _with_edges(polynomials)
    taps[0] = _with_edges(np.sqrt(drive))
    _filter(
        excitation, taps, np.zeros((ORDER + SPAN, LANES), np.float32), np.empty(LANES, np.float32), voiced
    )
    voice = voiced[:, 2:-1].T.ravel()
    # A filter's gain depends on where the harmonics fall under its peaks, so measure it and put it right.
    gains = np.sqrt(wanted / (powers(voice, periods) + 1e-30))
    peaks = np.abs(voiced[:, 2:-1]).max(axis=0)
    _apply_gains(_with_edges(np.minimum(gains, 4)), peaks, ceiling, voice)
    return voice


def _with_edges(frames: Floats) -> Floats:
    return frames.take(np.arange(-EDGE, frames.shape[-1] + EDGE), axis=-1, mode="clip")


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


@kernel(fastmath=True)
def _lay_ground(periods: Floats, noise: Floats, cycles: Floats, out: Floats) -> None:
    """Fill `cycles` with the part of a pitch cycle that each sample takes, or 0 where it is unvoiced.

    There `out` gets noise; elsewhere it gets the offset that leaves the pulses without a mean.
    """
    for frame in range(len(periods) - 1):
        left = np.float32(1 / periods[frame] if periods[frame] else 0)
        right = np.float32(1 / periods[frame + 1] if periods[frame + 1] else 0)
        glides = left < right * GLIDE and right < left * GLIDE
        hop, ground, hiss = cycles[frame * HOP :], out[frame * HOP :], noise[frame * HOP % NOISE_LENGTH :]
        for n in range(HOP):
            hop[n] = left + (right - left) * (_FADE[n] if glides else np.float32(n >= HOP // 2))
        for n in range(HOP):
            ground[n] = -np.sqrt(hop[n]) if hop[n] else hiss[n]


@kernel(fastmath=True)
def _total(cycles: Floats) -> float:
    total = 0.0
    for n in range(len(cycles)):
        total += cycles[n]
    return total


@kernel
def _add_pulses(cycles: Floats, pulses: Floats, out: Floats) -> None:
    """Both ends of a segment fall just before a pulse, so that segments made apart join in phase."""
    end, stop = len(cycles), 0
    while stop < end:
        start = stop
        while stop < end and (cycles[stop] > 0) == (cycles[start] > 0):
            stop += HOP // 2
        if cycles[start] == 0:
            continue
        to_first = _total(cycles[start : MARGIN + SEAM_GAP])
        to_last = _total(cycles[start : end - MARGIN + SEAM_GAP]) if stop == end else to_first
        between = to_last - to_first
        stretch = round(between) / between if start == 0 and between > 10 else 1.0
        phase, run = 1 - (to_last if start else to_first) * stretch % 1, cycles[start:stop]
        for n in range(len(run)):
            cycle = run[n] * stretch
            if phase >= 1:
                phase -= 1
                fraction = min(int(phase / cycle * PULSE_PHASES), PULSE_PHASES - 1)
                height, target = np.float32(1 / math.sqrt(cycle)), out[start + n :]
                for k in range(PULSE_LENGTH):
                    target[k] += height * pulses[fraction, k]
            phase += cycle


@kernel(fastmath=True)
def _filter(excitation: Floats, taps: Floats, lanes: Floats, newest: Floats, voice: Floats) -> None:
    """Signals hold a hop in each column, and `taps` a frame: its gain above the rest of its A(z)."""
    for first in range(0, taps.shape[1], LANES):
        count, offset = np.uint64(min(LANES, taps.shape[1] - first)), np.uint64(first)
        for n in range(SPAN):
            column, row = divmod(n + HOP - RUN_UP, HOP)
            source, target = excitation[row, first + column :], voice[row, first + column :]
            for lane in range(count):
                total = taps[0, offset + lane] * source[lane]
                for k in range(ORDER, 0, -1):
                    total -= taps[k, offset + lane] * lanes[np.uint64(ORDER + n - k), lane]
                newest[lane] = total  # not straight into `lanes`, or the loop would not vectorise
            fade = _FADE[max(n - RUN_UP, 0)]
            for lane in range(count):
                lanes[ORDER + n, lane] = newest[lane]
                target[lane] += fade * newest[lane]


@kernel(fastmath=True)
def _apply_gains(gains: Floats, peaks: Floats, ceiling: float, voice: Floats) -> None:
    for hop in range(len(peaks)):
        most = ceiling / (peaks[hop] + 1e-30)
        gains[hop], gains[hop + 1] = min(gains[hop], most), min(gains[hop + 1], most)
    for hop in range(len(peaks)):
        part, left, right = voice[hop * HOP :], gains[hop], gains[hop + 1]
        for n in range(HOP):
            part[n] *= left + (right - left) * _FADE[n]
