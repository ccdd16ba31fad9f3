"""Coded files on disk."""

from pathlib import Path

from dsp import container
from dsp.codec import encode_pieces
from dsp.errors import FormatError
from dsp.parallel import Progress, Runner
from dsp.settings import Settings
from workbench.files.atomic import atomic_output
from workbench.files.clip import Clip


def is_lpcw(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".lpcw" or file.read(len(container.MAGIC)) == container.MAGIC


def read_lpcw(path: Path) -> container.Contents:
    with path.open("rb") as file:
        # Some other large file is refused by its first bytes, without reading the rest.
        data = file.read() if file.peek().startswith(container.MAGIC) else file.read(len(container.MAGIC))
    try:
        return container.read(data)
    except FormatError as error:
        raise FormatError(f"Cannot open {path}: {error}") from error


def write_lpcw(path: Path, clip: Clip, settings: Settings, progress: Progress | None = None) -> int:
    """Encode the clip into a file, and return its size in bytes."""
    with atomic_output(path, [clip.path]) as file:
        return sum(map(file.write, encode_pieces(clip.samples, settings, Runner(progress=progress))))
