"""Real-time sound: the kernels behind the output stream. Those that the device runs allocate nothing."""

from functools import cache


@cache
def warm_up() -> None:
    """Compile, or load from the cache, every kernel that live sound needs."""
    import numpy as np

    from dsp.live import analysis, guard, mixer

    mixer.stream_callback()
    silence, powers = np.zeros(1, np.float32), np.zeros(1)
    guard.block_powers(silence, 0, 8000, 0, powers)
    guard.hold_down(silence, 0, 8000, 0, powers)
    analysis.envelope_db(analysis.analyse(silence, 0, 1)[0], 64)
