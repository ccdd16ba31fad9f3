"""A live take, which saves itself so that no performance depends on a dialog."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import Event, main_thread

import numpy as np

from dsp.live.state import TAPE_FRAMES, Record
from workbench import paths
from workbench.errors import WorkbenchError
from workbench.files.spool import gather
from workbench.files.wav import write_wav

MAX_HOURS = 2
_COLLECT_SECONDS = 0.25


class Take:
    """Records what the engine plays, before its volume, from its making until `stop`.

    It also ends at MAX_HOURS, or if the device changes to one with another rate.
    """

    def __init__(self, mixer: Record) -> None:
        self.rate = int(mixer["rate"])
        self.name = f"take {datetime.now():%Y-%m-%d %H.%M.%S}"
        self.samples: np.ndarray | None = None
        self._mixer, self._stopped = mixer, Event()
        self._first = self._collected = int(mixer["taped"])
        mixer["taping"] = True
        # Python waits for this thread at exit, so closing the window does not lose the take.
        self._thread = ThreadPoolExecutor(1)
        self.kept = self._thread.submit(self._record)
        """Gives the path of the file in the takes folder."""

    @property
    def seconds(self) -> float:
        return (self._collected - self._first) / self.rate

    def stop(self) -> None:
        self._stopped.set()

    def save_as(self, path: Path) -> Future[Path]:
        """Write another copy, once `samples` is there."""
        return self._thread.submit(self._write, path)

    def _write(self, path: Path) -> Path:
        assert self.samples is not None
        write_wav(path, [self.samples], self.rate)
        return path

    def _record(self) -> Path:
        try:
            samples = gather(self._chunks())
        finally:
            self._mixer["taping"] = False
        if not len(samples):
            raise WorkbenchError("Nothing was recorded, because no sound output was running.")
        self.samples, folder = samples, paths.data_folder() / "takes"
        folder.mkdir(parents=True, exist_ok=True)
        names = (folder / f"{self.name}{f' ({n})' if n > 1 else ''}.wav" for n in count(1))
        return self._write(next(path for path in names if not path.exists()))

    def _chunks(self) -> Iterator[np.ndarray]:
        while self.seconds < MAX_HOURS * 3600:
            stopping = self._stopped.wait(_COLLECT_SECONDS) or not main_thread().is_alive()
            if self._mixer["rate"] != self.rate:
                return
            start, self._collected = self._collected, int(self._mixer["taped"])
            yield self._mixer["tape"][np.arange(start, self._collected) % TAPE_FRAMES]
            if stopping:
                return
