"""Holds off the screen saver, to which a band that plays only MIDI looks idle."""

import threading
import time

_ROUND_SECONDS = 300.0


class ScreenSaver:
    """After `postpone` the screen stays on for one or two rounds. The hold also ends with the program."""

    def __init__(self) -> None:
        self._postponed = threading.Event()
        threading.Thread(target=self._hold, name="screen saver", daemon=True).start()

    def postpone(self) -> None:
        self._postponed.set()

    def _hold(self) -> None:
        from wakepy import keep

        while self._postponed.wait():
            with keep.presenting(on_fail="pass"):  # a bare X server has no one to ask
                while self._postponed.is_set():
                    self._postponed.clear()
                    time.sleep(_ROUND_SECONDS)
