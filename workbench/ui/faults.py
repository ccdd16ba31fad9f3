"""An unexpected exception is logged and shown, and the window lives on."""

import logging
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PyQt5.QtCore import QObject, Qt
from PyQt5.QtWidgets import QMessageBox, QWidget

from workbench import paths
from workbench.errors import describe
from workbench.ui.threads import OnUiThread


class FaultReporter(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._log_file = paths.data_folder() / "workbench.log"
        self._log = logging.getLogger("workbench")
        self._log.handlers = [logging.StreamHandler()]
        with suppress(OSError):
            self._log_file.parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(self._log_file, maxBytes=10**6, backupCount=1, encoding="utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            self._log.addHandler(handler)
        self._window = window
        self._seen: set[str] = set()
        self._show_soon = OnUiThread(self, self._show)
        sys.excepthook = self._report
        threading.excepthook = lambda fault: self._report(
            fault.exc_type, fault.exc_value, fault.exc_traceback
        )

    def _report(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        self._log.error("Unexpected fault\n%s", details)
        # A fault in painting would otherwise open a dialog for every frame.
        if (place := "".join(traceback.format_tb(trace))) not in self._seen:
            self._seen.add(place)
            self._show_soon(describe(error or kind()), details)

    def _show(self, summary: str, details: str) -> None:
        text = f"Something went wrong: {summary}\n\nYou can carry on. The details are in {self._log_file}"
        dialog = QMessageBox(QMessageBox.Warning, "Unexpected fault", text, QMessageBox.Close, self._window)
        dialog.setTextFormat(Qt.TextFormat.PlainText)
        dialog.setDetailedText(details)
        dialog.setDefaultButton(QMessageBox.Close)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setModal(False)
        dialog.show()
