import sys
from pathlib import Path
from typing import Annotated

import typer

from dsp.methods import make_settings
from dsp.settings import BLOCK, ORDER, RATE
from workbench.cli.options import Channel, announce, prepare, progress_bar
from workbench.report import DEFAULT_BLOCK_NUMBER


def report(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Any audio file.")],
    out: Annotated[Path, typer.Option(metavar="FILE.pdf", help="The report to write.")],
    show_block: Annotated[
        int, typer.Option(min=0, metavar="N", help="The block to draw, counted from 0.")
    ] = DEFAULT_BLOCK_NUMBER,
    bits: Annotated[int, typer.Option(metavar="N", help="r for the block that is drawn.")] = 3,
    alpha: Annotated[float, typer.Option(metavar="X", help="alpha for the block that is drawn.")] = 2,
    order: Annotated[int, typer.Option(metavar="N", help=f"{ORDER.help}.")] = int(ORDER.default),
    block: Annotated[int, typer.Option(metavar="N", help=f"{BLOCK.help}.")] = int(BLOCK.default),
    rate: Annotated[int, typer.Option(metavar="HZ", help="Sample rate to code at.")] = int(RATE.default),
    channel: Channel = None,
) -> None:
    """Write a lab report on an audio file, as a PDF."""
    from workbench.files.atomic import atomic_output, check_ending, check_output
    from workbench.files.clip import load_clip
    from workbench.files.names import printable

    settings = make_settings("lpc", rate, bits=bits, alpha=alpha, order=order, block=block)
    check_output(out, [source])
    check_ending(out, "pdf")
    channel = channel and channel - 1
    with progress_bar("Reading") as progress:
        clip = load_clip(source, rate, channel, progress)
    prepare("direct", "residual", "lpc")
    with progress_bar("Measuring") as progress:
        from workbench.report.pdf import report_pdf

        pdf = report_pdf(clip, settings, out.name, channel, show_block, progress)
    with atomic_output(out, [source]) as file:
        file.write(pdf)
    if clip.notice:
        print(clip.notice, file=sys.stderr)
    announce(out, f"Wrote {printable(str(out))}")
