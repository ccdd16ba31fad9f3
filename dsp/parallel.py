"""Runs a function over segments on several threads, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], None]
"""Told the fraction done, on the caller's thread. It may raise to cancel."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Runner:
    threads: int = CORES
    progress: Progress | None = None

    def at_most(self, threads: int) -> "Runner":
        return Runner(max(1, min(self.threads, threads)), self.progress)

    def __call__(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        alone = self.threads == 1 or len(items) < 2
        for done, result in enumerate(map(function, items) if alone else self._spread(function, items), 1):
            if self.progress:
                self.progress(done / len(items))
            yield result

    def _spread(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        # Only a few results run ahead of the reader, which bounds memory and makes cancelling quick.
        pending: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 4 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
