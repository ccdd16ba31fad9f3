"""The talk box and the sound engine: pitch, intelligibility, load, delay and dropouts.

python -m tools.bench_talkbox [--speech FOLDER] [--seconds 300]

It needs Xvfb, PulseAudio and the bench extra. Without a folder of speech it scores the bundled clip alone.
"""

from __future__ import annotations

import os
import random
import tempfile
import threading
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import parselmouth
import soxr
import typer
from mido import Message
from pystoi import stoi

from dsp.live.mixer import mix
from dsp.live.state import VOICE_RATE, new_mixer
from tests import rigs
from tests.workbench.audio.signals import cents_off
from tools.speech_data import speech_clips
from tools.timing import fastest
from workbench import background
from workbench.audio.engine import Engine
from workbench.audio.instrument import Instrument
from workbench.files.clip import Clip, load_clip
from workbench.paths import ASSETS
from workbench.talkbox.offline import RATE, render
from workbench.talkbox.speech import analyse_clip

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

TEN_NOTES = (36, 43, 48, 52, 55, 59, 62, 64, 67, 72)
_A2 = 45
_VOWEL_SECONDS = 1.45  # in the bundled clip
_HEARD = 0.1  # of a note's peak: it has begun


def key(note: int, velocity: int = 100) -> Message:
    return Message("note_on", note=note, velocity=velocity)


def sing(speech: np.ndarray, note: int, seconds: float) -> np.ndarray:
    return np.concatenate(list(render(speech, [(0.0, key(note)), (seconds, key(note, 0))])))


def load_speech(instrument: Instrument, speech: np.ndarray) -> None:
    instrument.store_speech(analyse_clip(speech))
    instrument.set_loop(0, len(speech) / VOICE_RATE)
    instrument.sound = "talkbox"


def quality(clips: list[np.ndarray]) -> None:
    stois = []
    for clip in clips:
        sung = soxr.resample(sing(clip, _A2, len(clip) / VOICE_RATE), RATE, VOICE_RATE)
        stois.append(stoi(clip, sung[: len(clip)], VOICE_RATE))
    print(f"STOI on a held A2: median {np.median(stois):.3f}, least {min(stois):.3f}", end="")
    print(f", 0.85 or more on {sum(score >= 0.85 for score in stois)} of {len(clips)} clips")
    errors = np.abs([pitch_errors(clip, note) for clip in clips for note in range(36, 85, 4)])
    for name, cents in zip(("spectral peak", "Praat"), errors.T, strict=True):
        print(f"Pitch of 1 s notes by {name}: median error {np.median(cents):.2f} cents", end="")
        print(f", {np.sum(cents < 3)} of {len(cents)} within 3, worst {max(cents):.1f}")


def pitch_errors(speech: np.ndarray, note: int) -> tuple[float, float]:
    """In cents, of a note sung on the middle second of the speech."""
    sung = sing(speech[max(len(speech) - VOICE_RATE, 0) // 2 :], note, 1.0)
    track = parselmouth.Sound(sung, RATE).to_pitch(time_step=0.02, pitch_floor=55, pitch_ceiling=1200)
    hz = track.selected_array["frequency"]
    return cents_off(sung, RATE, note), 1200 * np.log2(np.median(hz[hz > 0]) / 440) - 100 * (note - 69)


def load(speech: np.ndarray) -> None:
    out = np.empty(5 * RATE, np.float32)
    for notes in ((), (_A2,), TEN_NOTES, range(21, 109)):
        mixer = new_mixer(RATE)
        instrument = Instrument(mixer)
        load_speech(instrument, speech)
        for note in notes:
            instrument.send(key(note))
        (seconds,) = fastest([partial(mix, mixer, out)], 3)
        print(f"{len(notes):2} voices: {seconds * RATE / len(out):.2%} of a core in the kernel")
    (seconds,) = fastest([lambda: analyse_clip(speech)], 5)
    print(f"Analysis: {len(speech) / VOICE_RATE / seconds:.0f} times real time")


def process_load(seconds: float) -> float:
    before = time.process_time()
    time.sleep(seconds)
    return (time.process_time() - before) / seconds


def live(speech: np.ndarray) -> None:
    engine = Engine()
    instrument, mixer = engine.instrument, engine.mixer
    mixer["taping"] = True  # from the first frame, so that the tape counts as the device does
    engine.start()
    load_speech(instrument, speech)
    instrument.frozen = True
    instrument.seek(_VOWEL_SECONDS)
    delays = [note_delay(engine) for _ in range(60)]
    median, late, worst = 1000 * np.percentile(delays, [50, 95, 100])
    print(f"Message to sound: median {median:.1f}, 95% {late:.1f}, worst {worst:.1f} ms", end="")
    print(f", on top of the device's {1000 * engine.latency:.0f} ms")
    instrument.frozen = False
    print(f"Silent but awake: {process_load(3):.1%} of a core, PortAudio and ALSA included")
    for note in TEN_NOTES:
        instrument.send(key(note))
    print(f"10 voices live: {process_load(3):.1%} of a core, PortAudio and ALSA included")
    instrument.sound = "off"

    hour = Clip(np.resize(speech[::2], 3600 * 8000), 8000, "hour", None, 8000)
    copy = Clip(hour.samples, 8000, "copy", None, 8000)
    engine.player.set_track(hour)
    engine.player.seek(1800)
    engine.player.play()
    waits = []
    for _ in range(200):
        time.sleep(0.016)
        start = time.perf_counter()
        engine.player.set_track(copy, hour)
        engine.player.wait_until_cued()
        waits.append(time.perf_counter() - start)
    median, late = 1000 * np.percentile(waits, [50, 95])
    print(f"New hour-long track to queued for the device: median {median:.1f}, 95% {late:.1f} ms")
    print(f"Underruns so far: {mixer['underruns']}")
    engine.close()


def note_delay(engine: Engine) -> float:
    """From a message to the time at which the device is due to be handed the start of its sound."""
    mixer, rate = engine.mixer, engine.rate
    # The device's clock, from when it takes each block. It plays a block on time even if it took it late.
    offsets, delivered, until = [], mixer["delivered"], time.perf_counter() + 0.25 + 0.01 * random.random()
    while time.perf_counter() < until:
        if mixer["delivered"] != delivered:
            offsets.append(time.perf_counter() - delivered / rate)
            delivered = mixer["delivered"]
        time.sleep(0.0002)
    first, sent = int(mixer["taped"]), time.perf_counter()
    engine.instrument.send(key(_A2))
    time.sleep(0.05)
    engine.instrument.send(key(_A2, 0))
    heard = np.abs(mixer["tape"].take(np.arange(first, mixer["taped"]), mode="wrap"))
    onset = first + np.argmax(heard > _HEARD * heard.max())
    return float(np.median(offsets) + onset / rate - sent)


def use_the_window(window: MainWindow, turn: int) -> None:
    """Sixty times a second: drags sliders, and now and then switches what is heard, a pane or the tab."""
    tab = window.speech_tab
    tab.controls.sliders["alpha"].slider.setValue(20 + abs(turn % 200 - 100))
    if turn % 20 == 0:
        tab.controls.sliders["bits"].slider.setValue(random.randint(2, 8))
    if turn % 90 == 0:
        tab.transport.heard.choose(random.choice(["original", "reconstruction", "residual"]))
    if turn % 240 == 0:
        tab.open_pane(random.choice(list(tab.panes)))
    window.tabs.setCurrentIndex(int(turn % 600 > 480))


def play_chords(window: MainWindow, stop: threading.Event) -> None:
    """Each chord starts before the last ends, so the sound never stops of itself."""
    held: list[int] = []
    while True:
        notes = random.sample([note for note in range(36, 85) if note not in held], 10)
        for message in [*map(key, notes), *(key(note, 0) for note in held)]:
            window.jam.inputs.receive("benchmark", message)
        held = notes
        if stop.wait(0.25):
            return


def dropouts(seconds: float) -> None:
    from PyQt5.QtCore import QEventLoop, QTimer

    from workbench.ui.app import make_application, open_window

    app = make_application()
    window = open_window(None)
    rigs.wait_until(lambda: app.processEvents() or window.speech.measures, "the clip", 300)
    window.jam.set_sound("talkbox")
    rigs.wait_until(
        lambda: app.processEvents() or (window.engine.running and len(window.talkbox.levels)),
        "the sound",
        300,
    )
    window.speech.timeline.play()
    stop, loop, timer, turns = threading.Event(), QEventLoop(), QTimer(), iter(range(1, 1 << 62))
    threading.Thread(target=play_chords, args=(window, stop), daemon=True).start()
    timer.timeout.connect(lambda: use_the_window(window, next(turns)))
    time.sleep(0.5)
    with rigs.Capture() as capture:
        before = window.engine.underruns
        timer.start(16)
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()
        underruns = window.engine.underruns - before
    stop.set()
    timer.stop()
    heard = capture.samples()
    sounding = np.flatnonzero(heard)
    gaps = np.count_nonzero(np.diff(sounding, prepend=-1, append=len(heard)) > 8)
    print(
        f"{len(heard) / rigs.SINK_RATE:.0f} s of 10 voices over playback, with {next(turns)} slider moves: ",
        end="",
    )
    print(f"{underruns} underruns, {gaps} gaps in the captured sound, peak {np.abs(heard).max():.2f}")
    window.close()
    background.shut_down()


def main(
    speech: Annotated[
        Path | None, typer.Option(help="A folder of speech; its held-out clips are scored.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="The length of the dropout run; 0 skips it.")] = 300,
) -> None:
    sample = load_clip(ASSETS / "speech.wav", VOICE_RATE).samples
    quality(speech_clips(speech, "held-out", VOICE_RATE) if speech else [sample])
    load(sample)
    with rigs.display() as display, rigs.pulseaudio() as sound, tempfile.TemporaryDirectory() as home:
        os.environ.update(display | sound | {"WORKBENCH_HOME": home})
        live(sample)
        if seconds:
            dropouts(seconds)


if __name__ == "__main__":
    typer.run(main)
