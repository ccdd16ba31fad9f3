"""Brings news from other threads to the window's."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

from PyQt5.QtCore import QObject, Qt, pyqtSignal, pyqtSlot

from workbench.errors import USER_ERRORS, describe

Result = TypeVar("Result")


class OnUiThread(QObject):
    """A callable for any thread, which runs `function` on the window's thread for as long as `parent` lives.

    With `merge`, calls made while one is waiting become one, with the newest arguments.
    """

    _called = pyqtSignal(tuple)

    def __init__(self, parent: QObject, function: Callable[..., object], merge: bool = False) -> None:
        super().__init__(parent)
        self._function, self._merge = function, merge
        self._newest: tuple[Any, ...] = ()
        self._waiting = False
        self._called.connect(self._run, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]

    def __call__(self, *arguments: Any) -> None:
        self._newest = arguments
        if not (self._merge and self._waiting):
            self._waiting = True
            try:
                self._called.emit(arguments)
            except RuntimeError:  # the parent has been closed, so there is nobody to tell
                return

    @pyqtSlot(tuple)
    def _run(self, arguments: tuple[Any, ...]) -> None:
        self._waiting = False
        self._function(*(self._newest if self._merge else arguments))


def in_thread(work: Callable[[], Result]) -> "Future[Result]":
    """Run kernels, large array calls or file access beside the window. Other work goes to `background`."""
    future: Future[Result] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def when_done(
    parent: QObject,
    future: "Future[Result]",
    done: Callable[[Result], object],
    failed: Callable[[str], object],
) -> None:
    """On the window's thread, hand over the result, or the message of one of USER_ERRORS."""

    def finish() -> None:
        relay.deleteLater()
        if future.cancelled():
            return
        try:
            result = future.result()
        except USER_ERRORS as error:
            failed(describe(error))
        else:
            done(result)

    relay = OnUiThread(parent, finish)
    future.add_done_callback(lambda _: relay())
