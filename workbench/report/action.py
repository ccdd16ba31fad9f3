"""The window's way to a report. A child makes it, since matplotlib holds the GIL."""

from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path

import numpy as np

from dsp.methods import make_settings
from dsp.settings import Settings
from workbench import background
from workbench.files.atomic import atomic_output, check_output
from workbench.files.clip import Clip, load_clip
from workbench.speech.saver import Progress
from workbench.speech.tab import SpeechTab
from workbench.ui.dialogs import ask_where_to_save

_CANCEL_SECONDS = 0.1


def ask_and_save_report(tab: SpeechTab) -> None:
    if clip := tab.model.clip:
        name = f"{Path(clip.name).stem}-report.pdf"
        if path := ask_where_to_save(tab, tab.model.preferences, "Save a lab report", name):
            save_report(tab, path)


def save_report(tab: SpeechTab, path: Path) -> None:
    """On the open clip, with the sliders' r and alpha for the block that is drawn."""
    model = tab.model
    clip, source = model.clip, model.source
    assert clip is not None and source is not None
    values = {name: value for name, value in model.choice.values.items() if name != "kbps"}
    settings = make_settings("lpc", clip.rate, **values)
    audio: Clip | Path = clip
    if not isinstance(source.origin, Path):  # a recording, or what an .lpcw file decodes to
        audio = replace(clip, path=None)
    elif isinstance(clip.samples, np.memmap):  # too long to copy
        audio = source.origin

    def write(progress: Progress) -> None:
        check_output(path, [clip.path])
        making = background.submit(_make, audio, settings, source.channel, path.name)
        while not wait([making], _CANCEL_SECONDS).done:
            progress(None)
        with atomic_output(path, [clip.path]) as file:
            file.write(background.result(making))

    tab.saver.run(path, write)


def _make(audio: Clip | Path, settings: Settings, channel: int | None, name: str) -> bytes:
    from workbench.report.pdf import report_pdf

    clip = audio if isinstance(audio, Clip) else load_clip(audio, settings.rate, channel)
    return report_pdf(clip, settings, name, channel)
