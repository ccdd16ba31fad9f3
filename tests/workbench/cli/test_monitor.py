import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.midi_rigs import Cable, Keyboard
from tests.rigs import running

WORKBENCH = [sys.executable, "-c", "from workbench.cli import main; main()"]


@contextmanager
def monitor(*arguments):
    """Yields a function that reads the next line's notes. Being told to stop must end it quietly."""
    with running(
        [*WORKBENCH, "monitor", "--json", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        yield lambda: json.loads(process.stdout.readline())["notes"]
        process.send_signal(signal.SIGTERM)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
        assert process.returncode == 0


def test_a_serial_line_through_pedal_and_unplugging(tmp_path):
    cable = Cable(tmp_path / "tty").__enter__()
    with monitor("--serial", cable.path, "--baud", "31250") as notes:
        assert notes() == []
        cable.send("B0 40 7F 90 40 F8 64 3C 64 3C 00 B0 40 00")
        assert [notes(), notes(), notes()] == [[64], [60, 64], [64]]
        cable.__exit__()
        assert notes() == []
        with cable:
            assert notes() == []
            cable.send("90 3E 64")
            assert notes() == [62]


def test_a_midi_port(midi_server, command):
    with Keyboard() as keyboard:
        with monitor("--port", keyboard.name) as notes:
            assert notes() == []
            keyboard.send("903C64", "992464", "904364", "B07B00")
            assert [notes(), notes(), notes()] == [[60], [60, 67], []]
        assert "MIDI ports:\n  rig:kbd\n" in command("devices")[1]
        status, _, error = command("monitor", "--port", "organ")
        assert (status, error) == (1, "workbench: No MIDI port is called 'organ'. Ports: rig:kbd\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either --port"),
        ("--port a --serial b", "either --port"),
        ("--port a --baud 9600", "--baud applies only"),
        ("--serial a --baud 0", "--baud must be"),
        ("--serial absent", "Cannot open absent: no such file"),
        ("--port a", "No MIDI system"),
    ],
)
def test_a_failure_is_one_line(command, monkeypatch, arguments, cause):
    monkeypatch.setenv("MIDO_BACKEND", "mido.backends.rtmidi/UNIX_JACK")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "absent")
    status, output, error = command("monitor", *arguments.split())
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert cause in error
