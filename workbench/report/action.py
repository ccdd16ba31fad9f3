"""The window's way to a report. A child makes it, since matplotlib holds the GIL."""

from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path

import numpy as np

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
    """On the open clip, as `lpc` would code it, with the sliders' r and alpha for the block that is drawn."""
    source = tab.model.source
    assert source is not None
    choice = replace(tab.model.choice, method="lpc", held_rate=None)

    def write(progress: Progress) -> None:
        clip = source.load(choice.rate_for(source), lambda _: progress(None))
        check_output(path, [clip.path])
        audio: Clip | Path = clip
        if not isinstance(source.origin, Path):  # a recording, or what an .lpcw file decodes to
            audio = replace(clip, path=None)
        elif isinstance(clip.samples, np.memmap):  # too long to copy
            audio = source.origin
        making = background.submit(_make, audio, choice.settings_at(clip.rate), source.channel, path.name)
        while not wait([making], _CANCEL_SECONDS).done:
            progress(None)
        with atomic_output(path, [clip.path]) as file:
            file.write(background.result(making))

    tab.saver.run(path, write)


def _make(audio: Clip | Path, settings: Settings, channel: int | None, name: str) -> bytes:
    from workbench.report.pdf import report_pdf

    clip = audio if isinstance(audio, Clip) else load_clip(audio, settings.rate, channel)
    return report_pdf(clip, settings, name, channel)
