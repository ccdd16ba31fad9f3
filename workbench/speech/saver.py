"""Saves the reconstruction, with progress and a way to cancel."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from dsp import codec, container
from dsp.parallel import Runner
from workbench.errors import WorkbenchError
from workbench.files.lpcw import write_lpcw
from workbench.files.wav import write_wav
from workbench.speech.activity_bar import ActivityBar
from workbench.speech.model import Activity, SpeechModel
from workbench.ui.dialogs import ask_where_to_save
from workbench.ui.threads import when_done


class Saver(ActivityBar):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model = model
        # Python waits for these threads at exit, so closing the window does not lose a file being saved.
        self._thread = ThreadPoolExecutor(1)

    def ask_and_save(self, suffix: str) -> None:
        if rendering := self._model.rendering:
            name = f"{Path(rendering.clip.name).stem}-{rendering.settings.method}{suffix}"
            if path := ask_where_to_save(self, self._model.preferences, "Save the reconstruction", name):
                self.save(path)

    def save(self, path: Path) -> None:
        """As .lpcw if that is the path's ending, and otherwise as a WAV file of what that would decode to."""
        assert self._model.rendering is not None
        clip, settings, cancelled = self._model.rendering.clip, self._model.rendering.settings, Event()

        def progress(fraction: float) -> None:
            if cancelled.is_set():
                raise WorkbenchError(f"{path.name} was not saved.")
            self._model.post(lambda: self.display(Activity(f"Saving {path.name}", fraction, cancelled.set)))

        def write() -> None:
            if path.suffix.lower() == ".lpcw":
                write_lpcw(path, clip, settings, progress)
                return
            pieces = codec.encode_pieces(
                clip.samples, settings, Runner(progress=lambda done: progress(done / 2))
            )
            contents = container.read(b"".join(pieces))
            samples = codec.decode_segments(contents, Runner(progress=lambda done: progress(0.5 + done / 2)))
            write_wav(path, samples, clip.rate, [clip.path])

        when_done(self, self._thread.submit(write), lambda _: self._finish(f"Saved {path}"), self._finish)

    def _finish(self, message: str) -> None:
        self.display(None)
        self._model.message.emit(message)
