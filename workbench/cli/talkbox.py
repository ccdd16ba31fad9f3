import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.options import Channel, progress_bar
from workbench.errors import WorkbenchError
from workbench.talkbox import FORMANTS


def talkbox(
    speech: Annotated[Path, typer.Argument(metavar="SPEECH")],
    notes: Annotated[Path, typer.Argument(metavar="NOTES.mid")],
    output: Annotated[Path, typer.Argument(metavar="OUT.wav")],
    formants: Annotated[float, typer.Option(help=f"{FORMANTS.help}.")] = FORMANTS.default,
    channel: Channel = None,
) -> None:
    """Make a recording sing the notes of a MIDI file."""
    from midi.files import read_messages
    from workbench.files.atomic import check_ending, check_output
    from workbench.files.clip import load_clip
    from workbench.files.reader import MAX_HOURS
    from workbench.files.wav import write_wav

    shift = FORMANTS.check(formants)
    check_output(output, [speech, notes])
    check_ending(output, "wav")
    song = read_messages(notes, meta=True)  # a note that is never released lasts until its track ends

    from dsp.live.state import VOICE_RATE
    from workbench.talkbox.offline import RATE, length_of_notes, render
    from workbench.talkbox.speech import LENGTH_NOTICE, MAX_SAMPLES

    seconds = length_of_notes(song)
    if seconds is None:
        raise WorkbenchError(f"{notes.name} has no notes to sing (drums do not count)")
    if seconds > MAX_HOURS * 3600:
        raise WorkbenchError(f"{notes.name} lasts {seconds / 3600:.1f} hours; the limit is {MAX_HOURS}")
    with progress_bar("Reading") as progress:
        clip = load_clip(speech, VOICE_RATE, channel and channel - 1, progress)
    for notice in filter(None, (clip.notice, LENGTH_NOTICE if clip.length > MAX_SAMPLES else "")):
        print(notice, file=sys.stderr)

    def chunks() -> Iterator[Any]:
        done = 0
        with progress_bar("Singing") as progress:
            for chunk in render(clip.samples, song, shift):
                yield chunk
                done += len(chunk)
                progress(done / (RATE * seconds + 1))

    write_wav(output, chunks(), RATE, [speech, notes])
