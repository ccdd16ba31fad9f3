import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from dsp.methods import METHODS, make_settings
from workbench.cli.options import Channel, announce, prepare, progress_bar, with_setting_flags
from workbench.errors import WorkbenchError


@with_setting_flags
def encode(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Any audio file.")],
    output: Annotated[Path, typer.Argument(metavar="OUT.lpcw", help="The coded file to write.")],
    method: Annotated[
        str | None,
        typer.Option(metavar="M", help=f"{', '.join(METHODS)}.  [default: lpc, or compact with --kbps]"),
    ] = None,
    rate: Annotated[
        str | None,
        typer.Option(
            metavar="HZ",
            help="Sample rate to code at, or 'own' for the file's.  [default: 8000; compact picks]",
        ),
    ] = None,
    channel: Channel = None,
    **values: Any,
) -> None:
    """Code an audio file as a .lpcw file."""
    from dsp.codec import true_kbps
    from workbench.files.atomic import check_ending, check_output
    from workbench.files.clip import load_clip
    from workbench.files.lpcw import write_lpcw

    if rate is not None and rate != "own" and not rate.isdecimal():
        raise WorkbenchError(f"--rate must be a whole number of Hz, or 'own', not {rate!r}")
    settings = make_settings(method, None if rate in (None, "own") else int(rate), **values)
    check_output(output, [source])
    check_ending(output, "lpcw")
    with progress_bar("Reading") as progress:
        clip = load_clip(source, None if rate == "own" else settings.rate, channel and channel - 1, progress)
    settings = make_settings(settings.method, clip.rate, **values)
    prepare(settings.method)
    with progress_bar("Encoding") as progress:
        size = write_lpcw(output, clip, settings, progress)
    if clip.notice:
        print(clip.notice, file=sys.stderr)
    kbps = true_kbps(size, clip.length, clip.rate)
    coded = f"{settings.method} at {clip.rate} Hz ({clip.rate / 1000:g} kHz)"
    announce(output, f"{coded}: {size} bytes, {kbps:.2f} kbit/s")
