"""A take from the microphone, held until it is saved or knowingly replaced. No Qt."""

from pathlib import Path

import numpy as np

from workbench.audio.microphone import Microphone
from workbench.errors import WorkbenchError
from workbench.files.clip import Clip
from workbench.files.spool import gather
from workbench.files.wav import write_wav

MAX_MINUTES = 20


class Recorder:
    def __init__(self) -> None:
        self.take: Clip | None = None
        self.saved = False
        self.microphone: Microphone | None = None
        """Only while recording."""
        self._chunks: list[np.ndarray] = []
        self._length = 0

    @property
    def unsaved(self) -> bool:
        return self.take is not None and not self.saved

    @property
    def seconds(self) -> float:
        if self.microphone:
            return self._length / self.microphone.rate
        return self.take.seconds if self.take else 0.0

    def start(self, microphone: Microphone) -> None:
        """Collect from a microphone that has been started. The last take stays until there is a new one."""
        self.microphone, self._chunks, self._length = microphone, [], 0

    def poll(self) -> str:
        """Collect what has been heard. Returns why the recording must stop, if it must."""
        assert self.microphone is not None
        self._chunks.append(self.microphone.read())
        self._length += len(self._chunks[-1])
        if self.seconds >= 60 * MAX_MINUTES:
            return f"The recording stopped at its limit of {MAX_MINUTES} minutes."
        return self.microphone.problem

    def stop(self, cause: str = "") -> Clip | None:
        """The new take, if anything was heard. `cause` becomes its notice."""
        assert self.microphone is not None
        self.microphone.stop()
        self.poll()
        rate, self.microphone = self.microphone.rate, None
        chunks, self._chunks = self._chunks, []
        if not self._length:
            return None
        try:
            samples = gather(chunks)
        except WorkbenchError:  # a full disk must not cost the take
            samples = np.concatenate(chunks)
        notice = cause or ("" if samples.any() else "The recording is silent. Is the microphone muted?")
        self.take, self.saved = Clip(samples, rate, "Recording", None, rate, notice=notice), False
        return self.take

    def save(self, path: Path) -> None:
        assert self.take is not None
        write_wav(path, [self.take.samples], self.take.rate)
        self.saved = True
