"""`workbench chords`: the jam display's tracker, run over a file."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import WorkbenchError


def chords(
    file: Annotated[Path, typer.Argument(metavar="FILE.mid", help="A standard MIDI file.")],
    lab: Annotated[
        Path | None, typer.Option(metavar="OUT.lab", help="Write the chords as Harte labels.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="OUT.key", help="Write the keys as labels.")] = None,
    notation: Annotated[
        str, typer.Option(metavar="STYLE", help="For the chart: letters, solfege, roman or nashville.")
    ] = "letters",
    transpose: Annotated[
        str, typer.Option(metavar="FOR", help="For the chart: concert, Bb, Eb, F, or capo1 to capo9.")
    ] = "concert",
) -> None:
    """Print a MIDI file's chord chart, or write its chords and keys as label files."""
    from midi import chart
    from midi.chords import ascii_accidentals
    from midi.files import read_messages
    from midi.notation import STYLES, TRANSPOSITIONS, Notation
    from workbench.files.atomic import atomic_output

    def plain(name: str) -> str:
        return ascii_accidentals(name).replace(" ", "").lower()

    shift = {plain(name): shift for name, shift in TRANSPOSITIONS.items()}.get(plain(transpose))
    if shift is None:
        raise WorkbenchError(f"--transpose must be concert, Bb, Eb, F or capo1 to capo9, not {transpose!r}")
    if notation not in STYLES:
        raise WorkbenchError(f"--notation must be one of {', '.join(STYLES)}, not {notation!r}")
    reader = Notation(notation, shift)
    if (lab or key) and reader != Notation():
        raise WorkbenchError("--notation and --transpose apply to the chart, not to --lab or --key")
    if lab and key and lab.resolve() == key.resolve():
        raise WorkbenchError("--lab and --key name the same file")

    with ExitStack() as outputs:
        writers = [
            (outputs.enter_context(atomic_output(path, [file])), labels)
            for path, labels in ((lab, chart.harte_labels), (key, chart.key_labels))
            if path
        ]
        timeline = chart.follow(read_messages(file))
        for output, labels in writers:
            output.write(labels(timeline).encode())
    if not writers:
        # As bytes, since a console's or a pipe's own encoding may have no flats and sharps.
        typer.echo(chart.text_chart(timeline, file.name, reader).encode(errors="replace"), nl=False)
