"""Keeps a pane up to date without slowing the sliders."""

from collections.abc import Callable

from PyQt5.QtCore import QEvent, QObject, QTimer
from PyQt5.QtWidgets import QWidget

from workbench.worker import Job, Worker


class Refresher(QObject):
    """Runs the job that `plan` returns on a thread: only while the pane shows, and at a bounded rate."""

    def __init__(self, pane: QWidget, plan: Callable[[], Job | None], milliseconds: int) -> None:
        super().__init__(pane)
        self._pane, self._plan = pane, plan
        self._worker = Worker(type(pane).__name__)
        self.destroyed.connect(self._worker.close)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(milliseconds)
        self._timer.timeout.connect(self._start)
        pane.installEventFilter(self)

    def request(self) -> None:
        if self._pane.isVisible() and not self._timer.isActive():
            self._timer.start()

    def request_after_rest(self) -> None:
        """For a long job: drop the one that is running, and start again only once the requests pause."""
        self._worker.cancel()
        self._timer.stop()
        self.request()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is not None and event.type() in (QEvent.Type.Show, QEvent.Type.Resize):
            self.request()
        return False

    def _start(self) -> None:
        if job := self._plan():
            self._worker.submit(job)
