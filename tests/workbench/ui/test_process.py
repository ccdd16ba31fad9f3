"""The program as its own process, on machines that lack one thing or another."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests import rigs
from workbench.ui.window import TITLE

WORKBENCH = [sys.executable, "-m", "workbench"]

# Opens the window, prints its banner once the sample has been coded, and closes it.
REPORT_BANNER = """
from PyQt5.QtCore import QTimer
from workbench import background
from workbench.ui.app import make_application, open_window
app = make_application()
window = open_window(None)
timer = QTimer(timeout=lambda: window.speech.measures and window.banner.text() and window.close())
timer.start(50)
app.exec()
background.shut_down()
print(window.banner.text())
"""


def test_it_starts_plays_on_space_and_quits_cleanly(screen, sound):
    with rigs.running(WORKBENCH, stderr=subprocess.PIPE) as process, rigs.Capture() as capture:
        search = [
            "xdotool",
            "search",
            "--sync",
            "--all",
            "--onlyvisible",
            "--pid",
            str(process.pid),
            "--name",
            TITLE,
        ]
        window = subprocess.check_output(search, text=True, timeout=60).split()[0]
        subprocess.run(["xdotool", "windowfocus", "--sync", window, "key", "space"], check=True)
        rigs.wait_until(lambda: np.abs(capture.samples()).max() > 0.05, "speech", 60)
        subprocess.run(["xdotool", "key", "ctrl+q"], check=True)
        assert process.wait(20) == 0
        assert process.stderr.read() == b""


@pytest.mark.parametrize("display", [None, ":987"])
def test_with_no_display_it_says_so(display):
    variables = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    variables |= {"QT_QPA_PLATFORM": "xcb"} | ({"DISPLAY": display} if display else {})
    result = subprocess.run(WORKBENCH, env=variables, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "no display" in result.stderr


def test_with_no_portaudio_the_window_says_how_to_get_it_and_the_codec_works(screen):
    hide = "import ctypes.util; ctypes.util.find_library = lambda name: None\n"
    banner = subprocess.check_output([sys.executable, "-c", hide + REPORT_BANNER], text=True, timeout=120)
    assert "PortAudio" in banner
    assert "libportaudio2" in banner
