"""How long the tracker takes, on one core, over generated jazz.

python -m tools.bench_harmony
"""

import random
from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np

from midi import name_chord
from midi.chart import follow
from midi.harmony import Listener
from midi.notes import NoteState
from tools.harmony.pianist import generate

BARS = 2000  # long enough to fill the tracker's memory of the tune


def microseconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return 1e6 * (perf_counter() - start)


def main() -> None:
    messages = generate("jazz", 0, BARS).messages
    state, listener = NoteState(), Listener()
    updates, steps = [], []
    for time, message in messages:
        if listener.next_deadline is not None and listener.next_deadline <= time:
            steps.append(microseconds(partial(listener.advance, time)))
        if state.apply(message):
            updates.append(microseconds(partial(listener.update, time, state)))
    rng = random.Random(0)
    voicings = [rng.sample(range(36, 84), rng.randint(3, 7)) for _ in range(2000)]
    first, again = ([microseconds(partial(name_chord, notes)) for notes in voicings] for _ in range(2))
    for title, times in (
        ("a message", updates),
        ("a network step", steps),
        ("naming, from cold", first),
        ("naming again", again),
    ):
        median, slow = np.percentile(times, (50, 99))
        print(f"{title:<20} median {median:6.1f} µs   99th percentile {slow:6.1f} µs")
    seconds = microseconds(partial(follow, messages)) / 1e6
    print(f"{messages[-1][0] / 60:.0f} minutes charted at {messages[-1][0] / seconds:.0f} times real time")


if __name__ == "__main__":
    main()
