"""A second-order Butterworth filter with two outputs, in state-variable form."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.state import VOICE_RATE

RUMBLE_TUNING = np.tan(np.pi * 120 / VOICE_RATE)
HISS_TUNING = np.tan(np.pi * 1600 / VOICE_RATE)  # a vowel's power lies below it, and a consonant's above


@kernel(_nrt=False)
def split(sample: float, tuning: float, state: np.ndarray) -> tuple[float, float]:
    """The low and the high part of the next sample. `state` is two floats, zero at first."""
    feedback = np.sqrt(2.0) + tuning
    high = (sample - feedback * state[0] - state[1]) / (1.0 + feedback * tuning)
    band = state[0] + tuning * high
    low = state[1] + tuning * band
    state[0], state[1] = band + tuning * high, low + tuning * band
    return low, high
