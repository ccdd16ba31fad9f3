"""Band-limited interpolation at a ratio that may change from one call to the next."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.state import UPSAMPLER_TAPS

PASSBAND = 0.43  # of the input's rate; images of what lies below it are 70 dB down
DELAY = UPSAMPLER_TAPS // 2 + 1  # in input samples
_PHASES = 256


def _windowed_sincs() -> np.ndarray:
    half = UPSAMPLER_TAPS // 2
    distance = np.arange(UPSAMPLER_TAPS) - (half - 1) - np.arange(_PHASES + 1)[:, None] / _PHASES
    return np.sinc(distance) * np.i0(7.0 * np.sqrt(1.0 - (distance / half) ** 2)) / np.i0(7.0)


_SINCS = _windowed_sincs()


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def add_upsampled(samples: np.ndarray, offset: float, step: float, out: np.ndarray) -> None:
    """Add to `out[n]` the value of the signal whose taps start `offset + n * step` into `samples`."""
    for n in range(len(out)):
        place = offset + n * step
        first = int(place)
        fine = (place - first) * _PHASES
        phase = int(fine)
        taps, early_sinc, late_sinc = samples[first:], _SINCS[phase], _SINCS[phase + 1]
        early = late = 0.0
        for tap in range(UPSAMPLER_TAPS):
            early += taps[tap] * early_sinc[tap]
            late += taps[tap] * late_sinc[tap]
        out[n] += early + (fine - phase) * (late - early)
