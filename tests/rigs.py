"""A real display, sound server and MIDI server, with no hardware. The benchmarks use them too.

Each is a context manager that yields the environment variables through which a program finds it.
"""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

SINK_RATE = 48000


def wait_until(condition, what, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return result


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **{"stderr": subprocess.DEVNULL, **options})
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def succeeds(command, variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True).returncode == 0


@contextmanager
def display(size="1920x1200"):
    reading, writing = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writing),
        "-screen",
        "0",
        f"{size}x24",
        "-dpi",
        "96",
        "-nolisten",
        "tcp",
    ]
    with running([*command, "-noreset"], pass_fds=[writing]), os.fdopen(reading) as pipe:
        os.close(writing)
        yield {"DISPLAY": f":{int(pipe.readline())}", "QT_QPA_PLATFORM": "xcb"}


@contextmanager
def pulseaudio(folder=None):
    """The default output loops to the default input, bit for bit. Reuse `folder` to bring it back."""
    with tempfile.TemporaryDirectory() as scratch:
        socket = Path(folder or scratch) / "pulse.sock"
        variables = {"PULSE_SERVER": f"unix:{socket}"}
        private = {
            "HOME": scratch,
            "XDG_RUNTIME_DIR": scratch,
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={scratch}/none",
        }
        command = [
            *[
                "pulseaudio",
                "-n",
                "--daemonize=no",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
                "--disable-shm",
            ],
            *["--realtime=no", "--high-priority=no"],
            *["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"],
            *[
                "-L",
                f"module-null-sink sink_name=rig rate={SINK_RATE} channels=1 format=float32le norewinds=1",
            ],
        ]
        with running(command, env=os.environ | private):
            wait_until(lambda: succeeds(["pactl", "info"], variables), "PulseAudio")
            yield variables


@contextmanager
def jack():
    # JACK has room for eight servers, and frees a name only when it is used again.
    for slot in range(8):
        name = f"workbench-rig-{slot}"
        variables = {
            "JACK_DEFAULT_SERVER": name,
            "JACK_NO_START_SERVER": "1",
            "JACK_NO_AUDIO_RESERVATION": "1",
            "MIDO_BACKEND": "mido.backends.rtmidi/UNIX_JACK",
        }
        if not succeeds(["jack_lsp"], variables):
            break
    command = ["jackd", "-n", name, "-r", "-S", "-d", "dummy", "-r", "48000", "-p", "256"]
    with running(command, env=os.environ | variables, stdout=subprocess.DEVNULL):
        wait_until(lambda: succeeds(["jack_lsp"], variables), "JACK")
        yield variables


class Capture:
    """Records the sink from outside the program, for as long as its `with` block lasts."""

    def __enter__(self):
        self._file = tempfile.NamedTemporaryFile()
        command = ["parec", "-d", "rig.monitor", "--raw", "--format=float32le", f"--rate={SINK_RATE}"]
        self._process = subprocess.Popen([*command, "--channels=1", "--latency-msec=20"], stdout=self._file)
        wait_until(self.count, "the first captured samples")
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def count(self):
        return os.fstat(self._file.fileno()).st_size // 4

    def samples(self):
        """All that has been captured, during the block or after it."""
        return np.fromfile(self._file.name, np.float32, self.count())
