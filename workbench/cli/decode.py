from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import prepare, progress_bar


def decode(
    source: Annotated[Path, typer.Argument(metavar="IN.lpcw", help="A coded file.")],
    output: Annotated[Path, typer.Argument(metavar="OUT.wav", help="The WAV file to write.")],
) -> None:
    """Rebuild a WAV file from a .lpcw file."""
    from dsp.codec import decode_segments
    from dsp.parallel import Runner
    from workbench.files.atomic import check_ending, check_output
    from workbench.files.lpcw import read_lpcw
    from workbench.files.wav import write_wav

    contents = read_lpcw(source)
    check_output(output, [source])
    check_ending(output, "wav")
    prepare(contents.settings.method)
    with progress_bar("Decoding") as progress:
        write_wav(
            output, decode_segments(contents, Runner(progress=progress)), contents.settings.rate, [source]
        )
