"""Gets kernels ready without freezing the window: a child compiles them into the cache, once."""

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from pathlib import Path

from dsp.methods import METHODS, module_name
from workbench import background
from workbench.errors import WorkbenchError

SOUND = "sound"
"""The output stream's kernels. Every other unit is a method's name."""
NOTICE = "Preparing {}, which happens only once"

_lock = threading.Lock()
_compiling: dict[str, Future[None]] = {}
_loaded: set[str] = set()


def is_compiled(unit: str) -> bool:
    return _marker(unit).exists()


def is_loaded(unit: str) -> bool:
    return unit in _loaded


def load(unit: str, on_compile: Callable[[], object] = lambda: None) -> None:
    """Block until the unit's kernels run at once in this process. `on_compile` is told of a long wait."""
    if unit not in _loaded:
        if compiling := _start_compiling(unit):
            on_compile()
            try:
                compiling.result()
            except BrokenExecutor as error:
                raise WorkbenchError(f"Compiling “{unit}” was interrupted; please try again.") from error
        _warm_up(unit)
        _loaded.add(unit)


def compile_the_rest() -> None:
    """Block while the other methods are compiled, one at a time, so that a child stays free for the user."""
    for unit in METHODS:
        if compiling := _start_compiling(unit):
            compiling.exception()  # `load` reports it, if the method is ever chosen


def compile_here(unit: str) -> None:
    _warm_up(unit)
    with suppress(OSError):  # on a full disk it is compiled again next time
        _marker(unit).parent.mkdir(parents=True, exist_ok=True)
        _marker(unit).touch()


def _start_compiling(unit: str) -> Future[None] | None:
    if is_compiled(unit):
        return None
    with _lock:
        if unit not in _compiling or _compiling[unit].done():
            _compiling[unit] = background.submit(compile_here, unit)
        return _compiling[unit]


def _marker(unit: str) -> Path:
    from dsp.kernel import cache_folder

    return cache_folder("dsp.live" if unit == SOUND else module_name(unit)) / "compiled"


def _warm_up(unit: str) -> None:
    from dsp import codec, live

    if unit == SOUND:
        live.warm_up()
    else:
        codec.warm_up(unit)
