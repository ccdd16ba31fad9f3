import pytest

from workbench import background
from workbench.preferences import Preferences

# The first test to need a method waits while it compiles.
PATIENCE_MS = 120_000


def settle(qtbot, window):
    """Wait until what is heard, drawn and measured belongs to the controls as they stand."""
    qtbot.waitUntil(lambda: not window.speech.pending, timeout=PATIENCE_MS)


@pytest.fixture
def make_window(qtbot):
    """Opens real windows, with the sample or the given file settled, and closes them afterwards."""
    from workbench.ui.window import MainWindow

    opened = []

    def make(path=None):
        window = MainWindow(Preferences())
        opened.append(window)
        window.show()
        window.start(path)
        window.activateWindow()
        qtbot.waitActive(window)
        settle(qtbot, window)
        qtbot.waitUntil(lambda: bool(window.engine.running or window.engine.problem), timeout=PATIENCE_MS)
        return window

    yield make
    for window in opened:
        window.guards.clear()
        window.close()
        window.deleteLater()


@pytest.fixture
def window(make_window):
    return make_window()


@pytest.fixture(scope="session", autouse=True)
def children():
    yield
    background.shut_down()
