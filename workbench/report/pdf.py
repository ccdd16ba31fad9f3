"""The report as a PDF."""

import io
import shlex
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages

from dsp.parallel import Progress
from dsp.settings import BLOCK, ORDER, RATE, Settings
from workbench.files.clip import Clip
from workbench.files.names import printable
from workbench.report import DEFAULT_BLOCK_NUMBER
from workbench.report.experiment import run_experiment
from workbench.report.pages import make_pages
from workbench.sweep.figures import house_style


def report_pdf(
    clip: Clip,
    settings: Settings,
    name: str,
    channel: int | None = None,
    block_number: int = DEFAULT_BLOCK_NUMBER,
    progress: Progress | None = None,
) -> bytes:
    """Run the experiment on `clip`, which was loaded with `channel`, for a file to be called `name`."""
    experiment = run_experiment(clip, settings, block_number, progress)
    # Without a date, the same command gives the same bytes.
    file, about = io.BytesIO(), {"Title": f"LPC report: {printable(clip.name)}", "CreationDate": None}
    with house_style(clip.name + name), PdfPages(file, metadata=about) as pdf:
        command = reproducing_command(clip, settings, name, channel, experiment.block_number)
        for page in make_pages(experiment, command):
            pdf.savefig(page.figure)
    return file.getvalue()


def reproducing_command(
    clip: Clip, settings: Settings, name: str, channel: int | None, block_number: int
) -> list[str]:
    """For the folder that holds the clip. Folders are left out, since the report is for handing in."""
    options = {"bits": settings.bits, "alpha": settings.alpha}
    # Defaults are left out, so that it mostly fits one line: shells differ in how a line is continued.
    for setting in (ORDER, BLOCK, RATE):
        if (value := getattr(settings, setting.name)) != setting.default:
            options[setting.name] = value
    if block_number != DEFAULT_BLOCK_NUMBER:
        options["show-block"] = block_number
    if channel is not None:
        options["channel"] = channel + 1
    source = clip.name if clip.path else f"{Path(clip.name).stem}.wav"
    flags = [f"--{key} {value:.10g}" for key, value in options.items()]
    return ["workbench report", _argument(source), f"--out {_argument(name)}", *flags]


def _argument(name: str) -> str:
    return shlex.quote(printable(f"./{name}" if name.startswith("-") else name))
