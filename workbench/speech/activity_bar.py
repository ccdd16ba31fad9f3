"""Says what the user is waiting for."""

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QProgressBar, QWidget

from workbench.speech.model import Activity
from workbench.ui.widgets import IconButton, label, row

_UNNOTICED_MILLISECONDS = 150


class ActivityBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._activity: Activity | None = None
        self._title, self._bar = label(role="muted"), QProgressBar()
        self._title.setMaximumWidth(320)
        self._bar.setFixedWidth(110)
        self.cancel = IconButton("mdi6.close", "Cancel")
        self.cancel.clicked.connect(self._cancel)
        self.setLayout(row(self._title, self._bar, self.cancel))
        self._appear = QTimer(self)
        self._appear.setSingleShot(True)
        self._appear.timeout.connect(self.show)
        self.hide()

    def display(self, activity: Activity | None) -> None:
        if activity is None:
            self._appear.stop()
            self.hide()
        else:
            if self._activity is None:
                self._appear.start(_UNNOTICED_MILLISECONDS)
            self._title.setText(activity.title)
            self._bar.setMaximum(0 if activity.fraction is None else 100)
            self._bar.setValue(round(100 * (activity.fraction or 0)))
            self.cancel.setVisible(activity.cancel is not None)
        self._activity = activity

    def _cancel(self) -> None:
        if self._activity and self._activity.cancel:
            self._activity.cancel()
