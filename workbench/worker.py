"""A thread on which the newest request wins."""

import sys
import threading
from collections.abc import Callable

Check = Callable[[], None]
"""Ends the job, by raising, once a newer one has been submitted or it has been cancelled."""
Job = Callable[[Check], object]


class Superseded(Exception):
    pass


class Worker:
    def __init__(self, name: str) -> None:
        self._changed = threading.Condition()
        self._next: tuple[Job, float] | None = None
        self._turn = 0
        self._closed = False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def submit(self, job: Job, delay: float = 0) -> None:
        """Run `job` next, unless another arrives before it starts or within `delay` seconds."""
        self._replace((job, delay))

    def cancel(self) -> None:
        self._replace(None)

    def close(self) -> None:
        self._closed = True
        self._replace(None)

    def _replace(self, request: tuple[Job, float] | None) -> None:
        with self._changed:
            self._next = request
            self._turn += 1
            self._changed.notify()

    def _run(self) -> None:
        while not self._closed:
            try:
                self._run_next()
            except Superseded:
                pass
            except Exception:
                if not self._closed:
                    sys.excepthook(*sys.exc_info())

    def _run_next(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._next or self._closed)
            if self._next is None:
                return
            (job, delay), self._next, turn = self._next, None, self._turn
            if self._changed.wait_for(lambda: self._turn != turn, delay):
                return

        def check() -> None:
            if self._turn != turn:
                raise Superseded

        job(check)
