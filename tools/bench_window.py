"""How quickly the Speech tab answers, in the real window on Xvfb, playing to PulseAudio.

python -m tools.bench_window SPEECH_FOLDER [start] [drag] [stalls]
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PyQt5 import sip
from PyQt5.QtCore import QEventLoop, Qt, QTimer

from dsp.methods import METHODS
from tests import rigs
from tools.speech_data import speech_clips
from workbench import background
from workbench.files.wav import write_wav
from workbench.ui.app import make_application, open_window
from workbench.ui.window import MainWindow

# Prints the time at which the window is first painted, and at which the sample can be heard coded.
STARTING = """
import sys, time
from workbench.cli import main
from workbench.speech.waveforms import Waveforms
paint = Waveforms.paint_content
def painting(view, painter):
    paint(view, painter)
    window = view.window()
    print(time.time(), bool(window.speech.rendering), flush=True)
Waveforms.paint_content = painting
main()
"""


def wait(seconds: float, until: Callable[[], object] = lambda: False) -> None:
    loop, timer, end = QEventLoop(), QTimer(), time.perf_counter() + seconds
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if until() or time.perf_counter() > end else None)
    timer.start(1)
    loop.exec()


def settle(window: MainWindow) -> None:
    wait(300, lambda: not window.speech.pending)
    wait(0.3)


def start() -> None:
    found = []
    for _ in range(6):
        began = time.time()
        with rigs.running([sys.executable, "-c", STARTING], stdout=subprocess.PIPE, text=True) as process:
            painted = float(process.stdout.readline().split()[0])
            coded = next(float(line.split()[0]) for line in process.stdout if "True" in line)
        found.append((painted - began, coded - began))
    painted, coded = np.median(found[1:], axis=0)
    print(f"Warm start: window painted after {painted:.2f} s, sample coded after {coded:.2f} s")


def drag(window: MainWindow, title: str, setting: str, seconds: float) -> None:
    """Moves the slider 30 times a second while playing, or as often as it answers."""
    model, waveforms = window.speech, window.speech_tab.waveforms
    slider = window.speech_tab.controls.sliders[setting].slider
    places = range(slider.minimum(), slider.maximum() + 1, max(1, slider.maximum() // 40))
    drawn: list[object] = [None]
    connection = waveforms.drawn.connect(drawn.append)
    settle(window)
    model.timeline.play()
    wait(0.5)
    delays, underruns, end = [], window.engine.underruns, time.perf_counter() + seconds
    for place in itertools.cycle([*places[1:], *places[-2::-1]]):
        began, earlier = time.perf_counter(), model.settings
        if began > end:
            break
        if place != slider.value():
            slider.setValue(place)
            wait(5, lambda old=earlier: model.settings != old and drawn[-1] is model.rendering)  # type: ignore[misc]
            window.engine.player.wait_until_cued()
            delays.append(time.perf_counter() - began)
            del drawn[:-1]
            wait(began + 1 / 30 - time.perf_counter())
    waveforms.drawn.disconnect(connection)
    model.timeline.pause()
    median, worst = np.percentile(delays, [50, 95]) * 1e3
    lost = window.engine.underruns - underruns
    print(f"{title:<60}median {median:5.1f} ms, 95% {worst:5.1f} ms, {lost} underruns in {seconds:g} s")


def drags(window: MainWindow, files: dict[str, Path]) -> None:
    model, tab = window.speech, window.speech_tab
    for length, path in files.items():
        window.open(path)
        model.choose("lpc")
        drag(window, f"{length}, lpc, r", "bits", 5)
        drag(window, f"{length}, lpc, alpha", "alpha", 30 if length == "10 min" else 5)
        for drawer in ("block", "sweeps", "talkbox"):
            for key in (drawer, "spectrograms", "listening"):
                tab.open_pane(key)
            drag(window, f"{length}, lpc, alpha, with {drawer}, spectrograms, listening", "alpha", 5)
        for pane in tab.panes.values():
            pane.button.setChecked(False)
        for method, setting in (("closed-loop", "bits"), ("compact", "kbps")):
            model.choose(method)
            drag(window, f"{length}, {method}", setting, 5)
    model.choose("lpc")
    model.timeline.show(0, model.timeline.duration)
    drag(window, "10 min, lpc, alpha, all in view (the part at the playhead)", "alpha", 5)


def stalls(window: MainWindow, files: dict[str, Path], folder: Path) -> None:
    """The longest that the event loop is kept waiting by each action and by what follows from it."""
    tab, ticks, timer = window.speech_tab, [], QTimer()
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(2)

    def watch(title: str, action: Callable[..., object], *arguments: object) -> None:
        ticks[:] = [time.perf_counter()]
        action(*arguments)
        wait(0.5)
        settle(window)
        print(f"{title:<44}longest stall {np.diff(ticks).max() * 1e3:5.1f} ms")

    for length, path in files.items():
        watch(f"{length}, open", window.open, path)
        for method in reversed(METHODS):
            watch(f"{length}, choose {method}", window.speech.choose, method)
        watch(f"{length}, zoom out", window.speech.timeline.show, 0, 600)
        watch(f"{length}, save", tab.saver.save, folder / "saved.wav")
        for key, pane in tab.panes.items():
            watch(f"{length}, open the {key} pane", tab.open_pane, key)
            pane.button.setChecked(False)
    watch("the Jam tab", window.tabs.setCurrentIndex, 1)
    watch("the Speech tab", window.tabs.setCurrentIndex, 0)


def main(speech_folder: Path, parts: list[str]) -> None:
    speech = np.concatenate(speech_clips(speech_folder, "held-out", 16000))
    with tempfile.TemporaryDirectory() as scratch, rigs.display() as display, rigs.pulseaudio() as sound:
        folder = Path(scratch)
        os.environ.update(display | sound | {"WORKBENCH_HOME": scratch, "OPENBLAS_NUM_THREADS": "1"})
        files = {"10 s": folder / "short.wav", "10 min": folder / "long.wav"}
        for path, seconds in zip(files.values(), (10, 600), strict=True):
            write_wav(path, [np.resize(speech, seconds * 16000)], 16000)
        if "start" in parts:
            start()
        app, window = make_application(), open_window(None)
        window.resize(1366, 730)
        settle(window)
        wait(3)
        if "stalls" in parts:
            stalls(window, files, folder)
        if "drag" in parts:
            drags(window, files)
        window.close()
        background.shut_down()
        sip.delete(app)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["start", "stalls", "drag"])
