"""The jam, with no window: it listens, follows the harmony and records, whichever tab is in front.

Threads: each source calls `take` on its own, which sounds the note at once and queues it. The
follower's thread empties that queue, records, and publishes an immutable `scene`. A view reads the
latest scene whenever it is ready to paint, so a slow window never delays or loses a message.
"""

import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

from mido import Message
from psygnal import Signal

from midi.recorder import Entry, Recorder
from midi.sources.link import State
from midi.sources.replay import Song
from workbench import paths
from workbench.jam.inputs import Inputs
from workbench.jam.options import Options
from workbench.jam.scene import Follower, Scene
from workbench.preferences import Preferences

LOG_LENGTH = 500
SOUNDS = {"off": "No sound", "tone": "Built-in tone", "talkbox": "Talk box"}
_LONGEST_BURST = 0.004  # seconds of following before the views get a scene, however much is waiting

_Job = Entry | Callable[[Follower], None]


class Instrument(Protocol):
    sound: str

    def send(self, message: Message) -> None: ...


class JamModel:
    """listeners: each is given every live message, filtered out or not, on its source's thread.
        A replayed file's are left out, or its pedal and volume would turn the user's knobs.
    log: the latest messages, for the monitor.
    """

    changed = Signal()
    """On any thread: `scene` or `options` is new."""
    recorder_changed = Signal()
    """On any thread: a recording has begun or ended, or its `problem` is new."""

    def __init__(self, preferences: Preferences, instrument: Instrument) -> None:
        self.preferences, self.instrument = preferences, instrument
        self.listeners: list[Callable[[Message], object]] = []
        self.options = Options.load(preferences)
        self.scene = Scene()
        self.log: deque[Entry] = deque(maxlen=LOG_LENGTH)
        self.recorder = Recorder(paths.data_folder() / "jams")
        self.inputs = Inputs(preferences, self.take)
        instrument.sound = preferences.choice("jam.sound", "tone", SOUNDS)
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._closed = False
        self._unrecorded: str | None = None
        self._thread = threading.Thread(target=self._follow, name="jam", daemon=True)
        self._thread.start()
        self.set_options()
        self.inputs.start()

    def close(self) -> None:
        self.inputs.close()
        self._jobs.put(self._finish)
        self._thread.join()

    def set_options(self, **changes: Any) -> None:
        options = self.options = replace(self.options, **changes)
        options.save(self.preferences)

        def steer(follower: Follower) -> None:
            follower.listener.split, follower.listener.fixed_key = options.split, options.fixed_key

        self._jobs.put(steer)
        self.changed.emit()

    def set_sound(self, sound: str) -> None:
        self.instrument.sound = sound
        self.preferences.set("jam.sound", sound)

    def troubles(self, urgent: bool = False) -> str:
        """What is wrong with sources or recording, a line each. A port that never opened is not urgent."""
        statuses = self.inputs.statuses.values()
        texts = [status.text for status in statuses if not (urgent and status.state is State.FAILED)]
        return "\n".join(filter(None, [*texts, self.recorder.problem]))

    def replay(self, name: str, song: Song, record: bool = True) -> None:
        """A recorded jam is not recorded again, or hearing this one back would double it."""

        def begin(follower: Follower) -> None:
            follower.forget()
            self._unrecorded = None if record else name

        self.inputs.stop_replay()
        self._jobs.put(begin)
        self.inputs.play(name, song)

    def new_jam(self) -> None:
        """End this recording and clear the display. The next note starts another."""

        def begin(follower: Follower) -> None:
            follower.forget()
            self.recorder.flush()
            if not self.recorder.problem:  # else some of it exists only in memory
                self.recorder.close()
                self.recorder = Recorder(self.recorder.folder)

        self.inputs.release_all()
        self._jobs.put(begin)

    def take(self, entry: Entry) -> None:
        """One message from `inputs`, on its source's thread."""
        replay = self.inputs.replay
        listeners = [] if replay and entry.source == replay.name else self.listeners
        for listener in (self.instrument.send, *listeners) if entry.shown else listeners:
            with _surviving():
                listener(entry.message)
        self._jobs.put(entry)  # last, so that painting cannot take the GIL before the note sounds

    def _finish(self, follower: Follower) -> None:
        self._closed = True

    def _follow(self) -> None:
        follower = Follower()
        while not self._closed:
            before = self._recorder_state()
            with _surviving():
                self._take_burst(follower)
            with _surviving():
                self.recorder.flush()  # first, so that whatever has been shown is also saved
                self.scene = follower.scene()
                self.changed.emit()
                if self._recorder_state() != before:
                    self.recorder_changed.emit()
        self.recorder.close()

    def _recorder_state(self) -> object:
        return self.recorder.path, self.recorder.problem

    def _take_burst(self, follower: Follower) -> None:
        """Sleep until there is a message or the harmony is due, then take whatever has piled up."""
        due = follower.next_deadline
        try:
            job = self._jobs.get(timeout=None if due is None else max(due - time.perf_counter(), 0))
            stop = time.perf_counter() + _LONGEST_BURST
            while True:
                self._take(job, follower)
                if time.perf_counter() > stop:
                    return
                job = self._jobs.get_nowait()
        except queue.Empty:
            follower.advance(time.perf_counter())

    def _take(self, job: _Job, follower: Follower) -> None:
        if not isinstance(job, Entry):
            job(follower)
            return
        if job.source != self._unrecorded:
            self.recorder.add(job)
        self.log.append(job)
        if job.shown:
            follower.hear(job.seconds, job.source, job.message)


@contextmanager
def _surviving() -> Iterator[None]:
    """A fault is reported like any other, and the jam goes on."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
