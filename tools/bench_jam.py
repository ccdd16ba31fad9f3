"""How quickly and how steadily the Jam tab answers, in the real window on Xvfb.

python -m tools.bench_jam [latency] [flood] [parser] [long] [idle]
"""

import atexit
import itertools
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import mido
import numpy as np
from PyQt5 import sip
from PyQt5.QtCore import QEvent, QEventLoop, QObject, QTimer
from PyQt5.QtWidgets import QWidget

from midi.files import read_messages
from midi.notes import NoteState
from midi.recorder import Entry, parse_jam
from midi.serial_parser import SerialParser
from midi.sources.link import State
from tests import rigs
from tests.midi_rigs import Keyboard
from tools.timing import fastest
from workbench import background
from workbench.jam import songs
from workbench.ui.app import make_application, open_window
from workbench.ui.window import MainWindow

Timed = list[tuple[float, mido.Message]]
PORT = "rig:kbd"


def endless_jam(speed: float = 1.0) -> Iterator[tuple[float, mido.Message]]:
    """The demo again and again, each time in another key, so that caches do not flatter."""
    tune, dice = read_messages(songs.DEMO), random.Random(1)
    for lap in itertools.count():
        shift = dice.randrange(-6, 7)
        for seconds, message in tune:
            moved = message.copy(note=message.note + shift) if hasattr(message, "note") else message
            yield (lap * (tune[-1][0] + 1) + seconds) / speed, moved


def perform(timed: Timed, go: Any) -> None:
    """In a process of its own: a keyboard on a JACK port."""
    with Keyboard() as keyboard:
        go.wait()
        start = time.perf_counter()
        for seconds, message in timed:
            time.sleep(max(start + seconds - time.perf_counter(), 0))
            keyboard.send(message.hex())
        time.sleep(0.3)


def run_for(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def run_until(condition: Callable[[], object]) -> None:
    while not condition():
        run_for(0.1)


class Stopwatch(QObject):
    """For each message, the time from its arrival until a picture that includes it has gone to the screen."""

    def __init__(self, window: MainWindow, surface: QWidget) -> None:
        super().__init__()
        self._model, self._stage, self._surface = window.jam, window.jam_tab.stage, surface
        self._first = window.jam.scene.messages
        self._painted: list[float] = []
        self._log, window.jam.log = window.jam.log, deque()  # keeps every time of arrival
        surface.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not (watched and event and event.type() == QEvent.Type.UpdateRequest):
            return False
        fresh = self._stage.scene.messages - self._first - len(self._painted)
        watched.event(event)  # paints, and flushes to the X server
        self._painted += [time.perf_counter()] * fresh
        return True

    def stop(self) -> list[float]:
        self._surface.removeEventFilter(self)
        arrivals, self._model.log = self._model.log, self._log
        return [painted - entry.seconds for entry, painted in zip(arrivals, self._painted, strict=False)]


def play_into(window: MainWindow, timed: Timed) -> list[float]:
    """The delays of those messages that change the notes; the rest give nothing to paint."""
    context = multiprocessing.get_context("spawn")
    go = context.Event()
    player = context.Process(target=perform, args=(timed, go))
    player.start()
    run_until(lambda: (status := window.jam.inputs.statuses.get(PORT)) and status.state is State.OPEN)
    run_for(0.3)
    stopwatch = Stopwatch(window, window.jam_tab.stage.window() or window)
    go.set()
    run_for(timed[-1][0] + 0.25)
    delays = stopwatch.stop()
    run_until(lambda: not player.is_alive() and PORT not in window.jam.inputs.ports.names)
    state = NoteState()
    return [delay for (_, message), delay in zip(timed, delays, strict=False) if state.apply(message)]


def first_seconds(seconds: float, speed: float) -> Timed:
    return list(itertools.takewhile(lambda timed: timed[0] < seconds, endless_jam(speed)))


def report(title: str, delays: list[float]) -> None:
    median, high, worst = 1000 * np.percentile(delays, [50, 99, 100])
    print(f"{title:<44}{len(delays):>6} messages  median {median:.1f}  99% {high:.1f}  worst {worst:.1f} ms")


def latency(window: MainWindow) -> None:
    timed = first_seconds(20, speed=6)
    report("Message to pixels, 1366x768", play_into(window, timed))

    alphas = itertools.cycle((1.0, 2.0, 3.0, 4.0, 5.0))
    drag = QTimer(interval=30, timeout=lambda: window.speech.choose(alpha=next(alphas)))  # type: ignore[call-arg]
    window.speech.timeline.play()
    drag.start()
    report("  while the codec recodes and plays", play_into(window, timed))
    drag.stop()
    window.speech.timeline.pause()

    window.jam_tab.toggle_stage()
    report("  on the stage at 1920x1080", play_into(window, timed))
    window.jam_tab.toggle_stage()


def flood(window: MainWindow) -> None:
    window.jam.new_jam()
    sent = [
        (index / 3000, message) for index, (_, message) in zip(range(30_000), endless_jam(), strict=False)
    ]
    report("3,000 messages a second", play_into(window, sent))
    recorded = [entry.message.bytes() for entry in parse_jam(window.jam.recorder.contents(), "")]
    print(f"  recorded in order, none dropped: {recorded[: len(sent)] == [m.bytes() for _, m in sent]}")


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def long(window: MainWindow) -> None:
    """Four hours of messages with their true times, as fast as they are taken; a full repaint every 40."""
    model, stage = window.jam, window.jam_tab.stage
    origin, count, jam = time.perf_counter(), model.scene.messages, endless_jam()
    for hour in range(1, 5):
        paints = []
        for seconds, message in itertools.takewhile(lambda timed: timed[0] < 3600 * hour, jam):  # noqa: B023
            model.take(Entry(origin + seconds, message, "bench"))
            count += 1
            if count % 40 == 0:
                while model.scene.messages < count:
                    time.sleep(0.0005)
                start = time.thread_time()
                stage.refresh()
                stage.repaint()
                paints.append(time.thread_time() - start)
        print(f"Hour {hour}: {resident_megabytes():.1f} MB, full repaint {1000 * np.median(paints):.1f} ms")


def processor_seconds() -> float:
    """Of this process and its children."""
    mark = f"Pid:\t{os.getpid()}\n"  # matches PPid too
    family = [status.parent for status in Path("/proc").glob("[0-9]*/status") if mark in status.read_text()]
    family = [process for process in family if (process / "exe").samefile(sys.executable)]  # not the rigs
    tasks = [task for process in family for task in (process / "task").iterdir()]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle(window: MainWindow) -> None:
    run_for(25)  # the sound output closes by itself
    before = processor_seconds()
    run_for(10)
    print(f"Nothing played: {10 * (processor_seconds() - before):.2f}% of one core")


def parser(window: MainWindow) -> None:
    data = b"".join(message.bin() for _, message in first_seconds(1000, 1))
    ours, theirs = fastest([lambda: SerialParser().feed(data), lambda: mido.parse_all(data)], 7)
    print(f"Serial parser: {len(data) / ours / 1e6:.2f} MB/s, {theirs / ours:.1f}x mido's")


def main() -> None:
    parts = {part.__name__: part for part in (latency, flood, parser, idle, long)}
    servers = ExitStack()
    atexit.register(servers.close)  # after Qt and PortAudio, which abort if their servers go first
    for rig in (rigs.display("1920x1080"), rigs.pulseaudio(), rigs.jack()):
        os.environ.update(servers.enter_context(rig))
    os.environ["WORKBENCH_HOME"] = servers.enter_context(tempfile.TemporaryDirectory())
    app = make_application()
    window = open_window(None)
    window.resize(1366, 768)
    run_until(lambda: window.property("settled"))
    window.tabs.setCurrentIndex(1)
    run_for(3)
    try:
        for name in sys.argv[1:] or parts:
            parts[name](window)
    finally:
        window.close()
        background.shut_down()
        sip.delete(app)


if __name__ == "__main__":
    main()
