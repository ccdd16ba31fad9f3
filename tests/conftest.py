import atexit
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import rigs

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

RIGS = {"Xvfb": rigs.display, "pulseaudio": rigs.pulseaudio, "jackd": rigs.jack}


def pytest_collection_modifyitems(items):
    # Other programs can starve the sound server, which leaves gaps in a capture. A fault of ours repeats.
    for item in items:
        if "sound" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=2))


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            missing(program)


@pytest.fixture(scope="session", autouse=True)
def servers(request):
    """PortAudio and Qt look for their servers once, so these last from the first test to the end."""
    used = {name for item in request.session.items for name in item.fixturenames}
    wanted = {"Xvfb": {"qapp", "screen"}, "pulseaudio": {"qapp", "screen", "sound"}, "jackd": {"midi_server"}}
    stack = ExitStack()
    atexit.register(stack.close)  # Qt ends the process if its display goes first
    for program, rig in RIGS.items():
        if used & wanted[program] and shutil.which(program):
            os.environ.update(stack.enter_context(rig()))


@pytest.fixture(scope="session")
def screen(servers):
    require("Xvfb", "xdotool")


@pytest.fixture(scope="session")
def sound(servers):
    """A PulseAudio sink at 48 kHz is the default device; `rigs.Capture` records it."""
    require("pulseaudio", "parec")


@pytest.fixture(scope="session")
def midi_server(servers):
    """A JACK server carries MIDI ports."""
    require("jackd")


@pytest.fixture(scope="session")
def qapp_args(screen):
    return ["workbench"]


@pytest.fixture(scope="session")
def qapp(qapp):
    from workbench.ui import theme

    theme.apply("dark")
    return qapp


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own settings and jams."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of speech, chords, audio-files and midi-files, which are not ours to ship."""
    if not os.environ.get("WORKBENCH_DATA"):
        pytest.skip("WORKBENCH_DATA is not set")
    return Path(os.environ["WORKBENCH_DATA"])


@pytest.fixture(scope="session")
def speech():
    """The bundled clip's samples at 8 kHz."""
    from workbench.files.clip import load_clip
    from workbench.paths import ASSETS

    return load_clip(ASSETS / "speech.wav", 8000).samples


@pytest.fixture
def command(capfd):
    """Runs `workbench ARGUMENTS` in this process, and returns (status, stdout, stderr)."""
    from workbench.cli import run

    return lambda *arguments: (run([str(each) for each in arguments]), *capfd.readouterr())
