"""Starts and ends the window's process."""

import gc
import os
import signal
import sys
from pathlib import Path

from PyQt5.QtCore import QMessageLogContext, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PyQt5.QtWidgets import QApplication

from workbench import background, compiling
from workbench.preferences import Preferences
from workbench.signals import ending_signals
from workbench.ui import theme
from workbench.ui.faults import FaultReporter
from workbench.ui.threads import in_thread
from workbench.ui.window import MainWindow


def run_window(path: Path | None) -> int:
    app = make_application()
    window = open_window(path)
    for number in ending_signals():
        signal.signal(number, lambda *_: window.speech.post(app.closeAllWindows))
    try:
        return app.exec()
    finally:
        background.shut_down()


def make_application() -> QApplication:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    warnings: list[str] = []

    def listen(kind: QtMsgType, _: QMessageLogContext, message: str | None) -> None:
        warnings.append(message or "")
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort as soon as this returns
            print(
                f"workbench: cannot open the window: {_why_no_window(warnings)}", file=sys.stderr, flush=True
            )
            os._exit(1)

    qInstallMessageHandler(listen)
    app = QApplication(["workbench"])
    qInstallMessageHandler(None)
    return app


def open_window(path: Path | None) -> MainWindow:
    # Threads hand over the GIL quickly, so that none keeps the window or the player waiting.
    sys.setswitchinterval(0.0005)
    preferences = Preferences()
    theme.apply(preferences.choice("theme", "dark", theme.THEMES))
    window = MainWindow(preferences)
    FaultReporter(window)
    window.show()
    window.speech.measures_changed.connect(lambda: _settle_in(window))
    QTimer.singleShot(0, lambda: window.start(path))
    return window


def _settle_in(window: MainWindow) -> None:
    """Once the first clip has been coded, and start-up no longer competes for the cores."""
    if window.speech.measures and not window.property("settled"):
        window.setProperty("settled", True)
        # A full collection over all that has been loaded would stall the window for 100 ms.
        gc.freeze()
        gc.set_threshold(700)  # Python's own: many short collections rather than a few long ones
        in_thread(compiling.compile_the_rest)
        QTimer.singleShot(0, _prepare_jam_tab)


def _prepare_jam_tab() -> None:
    """Its code and its lettering are half of the time that it takes to open."""
    from workbench.jam import tab  # noqa: F401
    from workbench.jam.views import lettering

    lettering.prepare()


def _why_no_window(warnings: list[str]) -> str:
    if any("connect to display" in warning for warning in warnings):
        return "there is no display. The commands in workbench --help work without one."
    return (
        " ".join(warnings[0].split()) + " On Debian and Ubuntu, ./run installs the libraries that Qt needs."
    )
