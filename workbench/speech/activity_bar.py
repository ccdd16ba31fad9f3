"""Says what the user is waiting for."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QProgressBar, QWidget

from workbench.speech.model import Activity
from workbench.ui.widgets import IconButton, label, plain_tooltip, row

_UNNOTICED_MILLISECONDS = 150
_READING_MILLISECONDS = 8000
_TITLE_PIXELS = 300


class ActivityBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._activity: Activity | None = None
        self.title, self._bar = label(role="muted"), QProgressBar()
        self.title.setMinimumWidth(1)  # rather than widen the window
        self._bar.setFixedWidth(110)
        self.cancel = IconButton("mdi6.close", "Cancel")
        self.cancel.clicked.connect(self._cancel)
        self.setLayout(row(self.title, self._bar, self.cancel))
        self._delay = QTimer(self)
        self._delay.setSingleShot(True)
        self._delay.timeout.connect(self._show_if_busy)
        self.hide()

    def display(self, activity: Activity | None) -> None:
        if activity is None:
            self.hide()
        else:
            if self._activity is None:
                self._delay.start(_UNNOTICED_MILLISECONDS)
            self._entitle(activity.title, activity.title)
            self._bar.setMaximum(0 if activity.fraction is None else 100)
            self._bar.setValue(round(100 * (activity.fraction or 0)))
            self._bar.show()
            self.cancel.setVisible(activity.cancel is not None)
        self._activity = activity

    def conclude(self, text: str, detail: str) -> None:
        """Good news, which needs no answer and goes away by itself."""
        self._activity = None
        self._entitle(f"✓ {text}", detail)
        self._bar.hide()
        self.cancel.hide()
        self.show()
        self._delay.start(_READING_MILLISECONDS)

    def _entitle(self, text: str, tooltip: str) -> None:
        self.title.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _TITLE_PIXELS))
        self.title.setToolTip(plain_tooltip(tooltip))

    def _show_if_busy(self) -> None:
        self.setVisible(self._activity is not None)

    def _cancel(self) -> None:
        if self._activity and self._activity.cancel:
            self._activity.cancel()
