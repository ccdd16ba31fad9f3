"""The engine on a real PulseAudio server."""

import os
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest
from mido import Message

from tests import rigs
from tests.workbench.audio.signals import cents_off, level, sine, track
from workbench.audio.engine import Engine
from workbench.audio.microphone import Microphone
from workbench.errors import WorkbenchError


@pytest.fixture
def engine(sound):
    made = Engine()
    made.start()
    assert made.problem == ""
    yield made
    made.close()


def captured(capture, seconds):
    wanted = capture.count() + seconds * rigs.SINK_RATE
    rigs.wait_until(lambda: capture.count() > wanted, "the sound")
    return capture.samples()[-round(0.2 * rigs.SINK_RATE) :]


def run_script(script, **variables):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_plays_at_the_chosen_volume_on_the_chosen_device(engine):
    engine.player.set_track(track(sine(440, 30)))
    engine.player.play()
    with rigs.Capture() as capture:
        assert level(captured(capture, 0.5)) == pytest.approx(0.3 / np.sqrt(2), rel=0.1)
        engine.volume = 0.5
        engine.start("pulse")
        heard = captured(capture, 0.5)
    assert engine.device == "pulse" and "pulse" in engine.devices()
    assert level(heard) == pytest.approx(0.25 * 0.3 / np.sqrt(2), rel=0.1)
    assert abs(cents_off(heard, rigs.SINK_RATE, 69)) < 10


def test_a_remembered_device_that_is_absent_gives_way_to_the_default(engine):
    engine.start("USB headset <left at home>")
    assert (engine.device, engine.problem, engine.running) == (None, "", True)


def test_the_device_is_fed_while_python_is_stuck(engine):
    import ctypes

    before = int(engine.mixer["delivered"])
    ctypes.PyDLL(None).usleep(400_000)  # holds the GIL
    assert engine.mixer["delivered"] - before > 0.2 * engine.rate


def test_the_microphone_hears_the_tone(engine):
    microphone = Microphone()
    microphone.start()
    engine.instrument.sound = "tone"
    engine.instrument.send(Message("note_on", note=57, velocity=100))
    rigs.wait_until(lambda: microphone.level > 0.02, "the tone")
    microphone.read()
    time.sleep(0.4)
    assert microphone.active and not microphone.problem
    microphone.stop()
    assert abs(cents_off(microphone.read(), microphone.rate, 57)) < 10
    with pytest.raises(WorkbenchError, match="“nothing” is not connected"):
        Microphone("nothing").start()


def test_a_device_that_is_absent_then_comes_goes_and_returns(sound, tmp_path):
    script = f"""
        from dsp.live import warm_up
        from tests import rigs
        from tests.workbench.audio.signals import level, sine, track
        from workbench.audio.engine import Engine
        from workbench.audio.microphone import Microphone

        warm_up()
        engine, microphone = Engine(), Microphone()
        engine.player.set_track(track(sine(440, 100)))
        engine.player.play()
        engine.start()
        for loss in (False, True):
            if loss:
                rigs.wait_until(lambda: engine.poll() or engine.problem, "the loss")
                rigs.wait_until(lambda: microphone.problem, "the microphone's loss")
            print(engine.problem)
            with rigs.pulseaudio({str(tmp_path)!r}), rigs.Capture() as capture:
                rigs.wait_until(lambda: engine.poll() or level(capture.samples()[-2400:]) > 0.2, "sound")
                assert not engine.problem
                microphone.start()
        engine.close()
    """
    servers = {"PULSE_SERVER": f"unix:{tmp_path}/pulse.sock", "JACK_DEFAULT_SERVER": "none"}
    absent, lost = run_script(script, **servers).splitlines()
    assert "No sound output was found" in absent
    assert "was lost" in lost


def test_without_portaudio_it_says_how_to_get_it_and_loads_nothing_heavy():
    script = """
        import ctypes.util, sys
        ctypes.util.find_library = lambda name: None
        from workbench.audio.engine import Engine
        from tests.workbench.audio.signals import track
        engine = Engine()
        engine.start()
        engine.player.set_track(track([0.1] * 8000))
        engine.player.seek(0.5)
        engine.poll()
        print(engine.problem, engine.player.position, "numba" in sys.modules)
        engine.close()
    """
    assert run_script(script).endswith("sudo apt install libportaudio2 0.5 False\n")


def test_an_unused_device_rests_and_wakes_for_the_next_note(sound, monkeypatch):
    monkeypatch.setattr("workbench.audio.engine._AWAKE_AFTER_OPENING_SECONDS", 0.0)
    engine = Engine()
    engine.start()
    rigs.wait_until(lambda: engine.poll() or engine.resting, "the rest")
    assert not subprocess.check_output(["pactl", "list", "short", "sink-inputs"])
    engine.instrument.sound = "tone"
    with rigs.Capture() as capture:
        engine.instrument.send(Message("note_on", note=57, velocity=100))
        assert level(captured(capture, 0.5)) > 0.02
    engine.close()


def test_a_device_plugged_in_later_is_found_and_once_chosen_is_not_swapped_for_another(sound, tmp_path):
    script = f"""
        from pathlib import Path
        from workbench.audio.engine import Engine

        config, engine = Path({str(tmp_path / "alsa" / "asoundrc")!r}), Engine()
        config.parent.mkdir()
        engine.start()
        print("headset" in engine.devices())
        config.write_text("pcm.headset {{ type pulse }}")
        engine.rescan()
        engine.start("headset")
        print(engine.device, engine.running)
        config.unlink()
        engine.rescan()
        print(engine.problem, engine.running)
        engine.close()
    """
    assert run_script(script, XDG_CONFIG_HOME=str(tmp_path)).splitlines() == [
        "False",
        "headset True",
        "The sound output “headset” is not connected. Plug one in, or choose another. False",
    ]


def test_sound_returns_with_a_jack_server_that_has_died(sound):
    script = """
        import os
        from tests import rigs
        from tests.workbench.audio.signals import sine, track
        from workbench.audio.engine import Engine

        def plays():
            before = engine.player.position
            rigs.wait_until(lambda: engine.poll() or engine.player.position > before + 0.2, "sound")
            print(engine.device, repr(engine.problem))

        engine = Engine()
        engine.player.set_track(track(sine(440, 100)))
        engine.player.play()
        with rigs.jack() as variables:
            os.environ.update(variables)
            engine.start("system")
            plays()
        rigs.wait_until(lambda: engine.poll() or engine.problem and not engine.running, "the loss")
        with rigs.jack() as variables:
            os.environ.update(variables)
            plays()
            engine.start("pulse")
        engine.start("pulse")  # looks for devices again, having lost a server that it was not using
        plays()
        engine.close()
    """
    assert run_script(script).splitlines() == ["system ''", "system ''", "pulse ''"]


def test_the_program_leaves_jack_properly_and_ends_quietly_if_it_has_gone(sound):
    script = """
        import atexit, contextlib, os, sys
        from tests import rigs
        from workbench.audio.devices import device_names

        server = contextlib.ExitStack()
        atexit.register(server.close)
        atexit.register(lambda: print(sys.modules["sounddevice"]._initialized))
        os.environ.update(server.enter_context(rigs.jack()))
        assert "system" in device_names("output")
    """
    assert run_script(script) == "0\n"
    assert run_script(script + "    server.close()") == "1\n"


def test_an_underrun_is_not_printed(sound):
    script = """
        import os, subprocess, time
        from workbench.audio.engine import Engine

        os.dup2(1, 2)
        engine = Engine()
        engine.start("pulse")
        time.sleep(0.2)
        # On this rig, only about one stall of the whole process in two is reported as an underrun.
        for _ in range(30):
            subprocess.run(["sh", "-c", "kill -STOP $PPID; sleep 0.3; kill -CONT $PPID"])
            time.sleep(0.2)
            if engine.underruns:
                break
        print(engine.underruns > 0)
        engine.close()
    """
    assert run_script(script) == "True\n"
