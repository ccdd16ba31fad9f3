"""The card beside the stage that holds the sources or the recordings, each built when first opened."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PyQt5.QtWidgets import QFrame

from workbench.jam.model import JamModel
from workbench.jam.recordings_pane import RecordingsPane
from workbench.jam.sources_pane import SourcesPane
from workbench.ui.widgets import IconButton, column

_WIDTH = 340


class Drawer(QFrame):
    """`buttons` open and close it; their place is in the tab's bar."""

    def __init__(self, model: JamModel, replay: Callable[[Path], None]) -> None:
        super().__init__()
        self._model, self._replay = model, replay
        self.buttons = {
            "sources": IconButton("mdi6.midi-port", "Keyboards, Arduino, channels and monitor", "Sources"),
            "recordings": IconButton(
                "mdi6.history", "Replay or export this jam or an earlier one", "Recordings"
            ),
        }
        for name, button in self.buttons.items():
            button.setCheckable(True)
            button.clicked.connect(partial(self._toggle, name))
        self._pane: SourcesPane | RecordingsPane | None = None
        self._layout = column(margin=14)
        self.setLayout(self._layout)
        self.setProperty("role", "card")
        self.setFixedWidth(_WIDTH)

    @cached_property
    def sources(self) -> SourcesPane:
        return SourcesPane(self._model)

    @cached_property
    def recordings(self) -> RecordingsPane:
        return RecordingsPane(self._model, self._replay)

    def open(self, wanted: str) -> None:
        """Any name but a pane's closes it."""
        self._model.preferences.set("jam.drawer", wanted)
        for name, button in self.buttons.items():
            button.setChecked(name == wanted)
        if self._pane:
            self._pane.hide()
        self._pane = getattr(self, wanted) if wanted in self.buttons else None
        if self._pane:
            self._layout.addWidget(self._pane)
            self._pane.show()
        self.setVisible(self._pane is not None)
        self.refresh()

    def refresh(self) -> None:
        if self._pane:
            self._pane.refresh()

    def _toggle(self, name: str, checked: bool) -> None:
        self.open(name if checked else "")
