"""The decoder's stages in order."""

from dataclasses import replace

import numpy as np

from dsp.arrays import Floats
from dsp.compact import postfilter, synthesis
from dsp.compact.layout import SLOTS, Coded, frame_length
from dsp.compact.tables import Tables

_HEADROOM = 1.5  # over the segment's peak, where the output is clipped
_TAIL_FRAMES = 16  # of the segment before, that are decoded again for the frame that it shares


def decode(coded: Coded, before: Coded | None, tables: Tables) -> Floats:
    samples = render(coded, tables)
    if before:
        # Each segment starts from silence, so the one before runs on for a frame and fades out.
        frame = frame_length(tables.rate)
        tail = render(before, tables, len(before.envelope) - _TAIL_FRAMES)[-frame:]
        fade = np.clip(np.linspace(-0.5, 1.5, frame), 0, 1)
        samples[:frame] = tail + fade * (samples[:frame] - tail)
    return samples[: coded.count]


def render(coded: Coded, tables: Tables, first_frame: int = 0) -> Floats:
    """The segment's finished samples from `first_frame` on, to the end of its last frame."""
    start = first_frame * frame_length(tables.rate)
    filters = synthesis.filters(coded.envelope, tables, first_frame)
    by_slot = {
        name: getattr(coded, name)[first_frame * SLOTS :] for name in ("levels", "gains", "lags", "fineness")
    }
    plain = synthesis.speech(synthesis.excitation(coded, tables)[start:], filters)
    samples = postfilter.enhance(
        plain, replace(coded, pulses=coded.pulses[start:], **by_slot), filters, tables
    )
    return np.clip(samples, -_HEADROOM, _HEADROOM) * np.float32(2.0**coded.exponent)
