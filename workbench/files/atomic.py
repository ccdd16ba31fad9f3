"""Output files that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError
from workbench.files.names import AUDIO_ENDINGS

Inputs = Iterable[Path | str | None]


def check_output(path: Path | str, inputs: Inputs = ()) -> None:
    """Refuse an output that cannot be written or is one of `inputs`. Call it before long work."""
    path = Path(path)
    if not path.parent.is_dir():
        raise WorkbenchError(f"Cannot write {path}: there is no folder {path.parent}")
    if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
        raise WorkbenchError(f"Cannot write {path}: its folder is read-only")
    if not path.exists():
        return
    if path.is_dir():
        raise WorkbenchError(f"Cannot write {path}: it is a folder")
    if any(source and Path(source).exists() and path.samefile(source) for source in inputs):
        raise WorkbenchError(f"Cannot write {path}: it is also the input; choose another name")
    # A rename would succeed on a write-protected file, so ask first.
    if not os.access(path, os.W_OK):
        raise WorkbenchError(f"Cannot write {path}: it is read-only")


def check_ending(path: Path, ending: str) -> None:
    """Refuse a name that promises another kind of file, as when `encode *.wav` finds two recordings."""
    given = path.suffix[1:].lower()
    if given != ending and given in (*AUDIO_ENDINGS, "lpcw", "mid", "midi", "pdf"):
        raise WorkbenchError(f"Cannot write {path}: the output is a .{ending} file, so give it that ending")


@contextmanager
def atomic_output(path: Path | str, inputs: Inputs = ()) -> Iterator[BinaryIO]:
    """Yield a binary file that becomes `path` when the block ends without an exception.

    Until then an earlier file at `path` is untouched, whatever happens to the process or the disk.
    """
    check_output(path, inputs)
    path = Path(path)
    target = path.resolve()
    partial = target.with_name(f".workbench-{os.urandom(6).hex()}.part")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
            with path.open("wb") as file:
                yield file
            return
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # no earlier file, or a disk without permissions
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or error
        raise WorkbenchError(f"Cannot write {path}: {cause}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
