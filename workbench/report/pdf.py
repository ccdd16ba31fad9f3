"""Writes the report."""

import shlex
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages

from dsp.parallel import Progress
from dsp.settings import Settings
from workbench.files.atomic import atomic_output
from workbench.files.clip import Clip
from workbench.files.names import printable
from workbench.report import DEFAULT_BLOCK_NUMBER
from workbench.report.experiment import run_experiment
from workbench.report.pages import make_pages
from workbench.sweep.figures import house_style


def write_report(
    path: Path,
    clip: Clip,
    settings: Settings,
    channel: int | None = None,
    block_number: int = DEFAULT_BLOCK_NUMBER,
    progress: Progress | None = None,
) -> None:
    """Run the experiment on `clip`, which was loaded with `channel`, and write it as a PDF."""
    experiment = run_experiment(clip, settings, block_number, progress)
    command = _command(path, clip, settings, channel, block_number)
    # Without a date, the same command gives the same bytes.
    about = {"Title": f"LPC report: {printable(clip.name)}", "CreationDate": None}
    with house_style(), atomic_output(path, [clip.path]) as file, PdfPages(file, metadata=about) as pdf:
        for page in make_pages(experiment, command):
            pdf.savefig(page.figure)


def _command(path: Path, clip: Clip, settings: Settings, channel: int | None, block_number: int) -> list[str]:
    """For the folder that holds the clip. Folders are left out, since the report is for handing in."""
    options = {name: getattr(settings, name) for name in ("bits", "alpha", "order", "block", "rate")}
    options["show-block"] = block_number
    if channel is not None:
        options["channel"] = channel + 1
    source, output = (
        shlex.quote(printable(f"./{name}" if name.startswith("-") else name))
        for name in (clip.name, path.name)
    )
    return ["workbench report", source, f"--out {output}", *(f"--{k} {v:g}" for k, v in options.items())]
