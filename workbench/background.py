"""Child processes, for work that holds the GIL and would stall the window: compiling, scores, reports."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from dsp.parallel import CORES
from workbench.errors import WorkbenchError

Result = TypeVar("Result")

_lock = threading.Lock()
_pool: ProcessPoolExecutor | None = None


def submit(function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
    """Run a module-level function in a child; there are as many as cores. Any thread may call this."""
    global _pool
    with _lock:
        if _pool is not None:
            try:
                return _pool.submit(function, *arguments)
            except BrokenExecutor:  # a child was killed; the work it had has been told so
                pass
        _pool = ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"), _start_child)
        return _pool.submit(function, *arguments)


def result(future: "Future[Result]") -> Result:
    """Wait for a child's result. If the child is ended first, that is an error to tell the user of."""
    try:
        return future.result()
    except (BrokenExecutor, CancelledError) as error:
        raise WorkbenchError("A worker process was ended, perhaps for lack of memory") from error


def shut_down() -> None:
    """End the children at once, with whatever they are doing."""
    global _pool
    with _lock:
        pool, _pool = _pool, None
    if pool is not None:
        children = list(pool._processes.values())  # no public way before Python 3.14
        pool.shutdown(wait=False, cancel_futures=True)
        for child in children:
            child.terminate()


def _start_child() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
