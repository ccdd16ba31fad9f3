"""Saves what the Speech tab makes, one file after another, with progress and a way to cancel."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from PyQt5.QtCore import pyqtSignal

from dsp import codec, container
from dsp.parallel import Runner
from workbench.errors import WorkbenchError
from workbench.files.atomic import check_output
from workbench.files.lpcw import write_lpcw
from workbench.files.wav import write_wav
from workbench.speech.activity_bar import ActivityBar
from workbench.speech.choice import settings_label
from workbench.speech.model import Activity, SpeechModel
from workbench.ui.dialogs import ask_where_to_save
from workbench.ui.threads import when_done

Progress = Callable[[float | None], None]
"""Told the fraction done, or None if that is not known. It raises once the user has cancelled."""


class Saver(ActivityBar):
    finished = pyqtSignal(bool)
    """With whether the file was saved."""

    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model = model
        self._thread = ThreadPoolExecutor(1)
        self.unfinished = 0

    def ask_and_save(self, suffix: str) -> None:
        if rendering := self._model.rendering:
            settings = settings_label(rendering.settings).replace(", ", "-").replace(" ", "")
            name = f"{Path(rendering.clip.name).stem}-{settings}{suffix}"
            if path := ask_where_to_save(self, self._model.preferences, "Save the reconstruction", name):
                self.save(path)

    def save(self, path: Path) -> None:
        """As .lpcw if that is the path's ending, and otherwise as a WAV file of what that would decode to."""
        assert self._model.rendering is not None
        clip, settings = self._model.rendering.clip, self._model.rendering.settings

        def write(progress: Progress) -> None:
            if path.suffix.lower() == ".lpcw":
                write_lpcw(path, clip, settings, progress)
                return
            check_output(path, [clip.path])
            pieces = codec.encode_pieces(
                clip.samples, settings, Runner(progress=lambda done: progress(done / 2))
            )
            contents = container.read(b"".join(pieces))
            samples = codec.decode_segments(contents, Runner(progress=lambda done: progress(0.5 + done / 2)))
            write_wav(path, samples, clip.rate, [clip.path])

        self.run(path, write)

    def run(self, path: Path, write: Callable[[Progress], object]) -> None:
        """Call `write`, which makes the file at `path`, beside the window, and say how it went."""
        cancelled = Event()

        def progress(fraction: float | None) -> None:
            if cancelled.is_set():
                raise WorkbenchError(f"{path.name} was not saved.")
            self._model.post(lambda: self.display(Activity(f"Saving {path.name}", fraction, cancelled.set)))

        def finish() -> None:
            self.unfinished -= 1
            self.display(None)
            self.finished.emit(saving.exception() is None)

        self.unfinished += 1
        saving = self._thread.submit(write, progress)
        # Also after a fault of our own, or the window could never close.
        saving.add_done_callback(lambda _: self._model.post(finish))
        when_done(self, saving, lambda _: self._confirm(path), self._model.message.emit)

    def _confirm(self, path: Path) -> None:
        self._model.message.emit("")
        self.conclude(f"Saved {path.name}", str(path))
