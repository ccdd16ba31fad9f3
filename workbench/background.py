"""Child processes, for work that holds the GIL and would stall the window: compiling, scores, reports."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from dsp.parallel import CORES
from workbench.errors import WorkbenchError

Result = TypeVar("Result")

_lock = threading.Lock()
_pool: ProcessPoolExecutor | None = None


def submit(function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
    """Run a module-level function in a child; there are as many as cores. Any thread may call this.

    Never cancel the future: before Python 3.12, a pool that then loses a child fails to tell the others.
    """
    global _pool
    with _lock:
        if _pool is not None:
            with suppress(BrokenExecutor), _ctrl_c_held_back():  # a child was killed, and its work told so
                return _pool.submit(function, *arguments)
        _pool = ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"), _start_child)
        with _ctrl_c_held_back():
            return _pool.submit(function, *arguments)


def result(future: "Future[Result]") -> Result:
    """Wait for a child's result. If the child is ended first, that is an error to tell the user of."""
    try:
        return future.result()
    except BrokenExecutor as error:
        raise WorkbenchError("A worker process was ended, perhaps for lack of memory") from error


def shut_down() -> None:
    """End the children at once, with whatever they are doing."""
    global _pool
    with _lock:
        pool, _pool = _pool, None
    if pool is not None:
        children = list(pool._processes.values())  # no public way before Python 3.14
        pool.shutdown(wait=False)
        for child in children:
            child.terminate()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child that starts meanwhile inherits this. It would otherwise answer Ctrl-C with a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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
