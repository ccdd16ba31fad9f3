"""Timing for the benchmarks."""

from collections.abc import Callable, Sequence
from time import perf_counter


def fastest(calls: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each call's best time in seconds. They take turns, so that all meet the same state of the machine."""
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            start = perf_counter()
            call()
            best[index] = min(best[index], perf_counter() - start)
    return best
