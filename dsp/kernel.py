"""Declares compiled kernels, and keeps their cache honest.

numba notices only a change to a kernel's own file, and runs stale code after a change to a callee in
another. So each module's kernels are cached in a folder named by a hash of that module and of all that it
imports from this package.
"""

import atexit
import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_declaring = threading.Lock()  # numba has one cache setting for all threads
_IMPORT = re.compile(r"^\s*from (dsp[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached and free of the GIL. Division by zero gives inf or NaN, as in numpy.

    Call a kernel with one set of argument types only (see `arrays.stretch`): any other would be compiled in
    the window's process, where that stalls the sound.
    """

    def declare(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        dispatcher._cache = _Cache(function)
        return cast(Function, dispatcher)

    return declare(function) if function else declare


def native_callback(signature: Any, function: Callable[..., Any]) -> Any:
    """Compile, or load, a kernel for a C library to call at its `.address`, without Python or the GIL."""
    callback: Any = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy"})
    callback._cache = _Cache(function)
    callback.compile()
    return callback


class _Cache(FunctionCache):
    """What `cache=True` gives, in our folder. It leans on numba's internals, hence the pinned version."""

    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        with _declaring:
            outer = config.CACHE_DIR
            config.CACHE_DIR = str(cache_folder(function.__module__))
            try:
                super().__init__(function)
            finally:
                config.CACHE_DIR = outer

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and scipy.linalg: a quarter of a second of every start.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):  # cut short by a power cut, say: compile again
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only the time to compile again
            super().save_overload(signature, compiled)


@cache
def _cache_root() -> Path:
    """The usual folder or, if that cannot be written, one that lasts as long as this run."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("lpc-midi-workbench") / "kernels")
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
        if os.access(root, os.W_OK):
            return root
    scratch = os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="workbench-")  # children inherit it
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)


@cache
def cache_folder(module: str) -> Path:
    """Where the kernels of `module` are kept; it moves whenever they would have to be compiled again."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting += _read(name)[1]
    key = "".join([str(_ROOT), sys.version, numba.__version__, *(_read(name)[0] for name in sorted(reached))])
    return _cache_root() / f"{module}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A module's source, and the names that it imports from this package, some of which are modules."""
    base = _ROOT.joinpath(*module.split("."))
    for path in (base.with_suffix(".py"), base / "__init__.py"):
        if module != "dsp" and path.is_file():
            source = path.read_text(encoding="utf-8")
            imported = []
            for package, names in _IMPORT.findall(source):
                imported += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
            return source, imported
    return "", []
