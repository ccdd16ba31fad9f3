"""The pane for judging by ear: versions to switch between, a blind test, and the microphone."""

from PyQt5.QtWidgets import QStackedWidget, QWidget

from workbench.lab.abx_panel import AbxPanel
from workbench.lab.record_panel import RecordPanel
from workbench.lab.snapshots import Snapshots
from workbench.lab.versions_panel import VersionsPanel
from workbench.speech.model import SpeechModel
from workbench.ui.widgets import Switch, column

_PAGES = {
    "compare": ("Compare", "Keep versions of the clip, and switch between them as it plays"),
    "test": ("Blind test", "Find out whether you can really tell two versions apart"),
    "record": ("Record", "Use your own voice as the clip"),
}


class Listening(QWidget):
    def __init__(self, model: SpeechModel, snapshots: Snapshots) -> None:
        super().__init__()
        self.snapshots = snapshots
        self.versions, self.abx = VersionsPanel(model, snapshots), AbxPanel(model, snapshots)
        self.recording = RecordPanel(model)
        self.page, pages = Switch("page", _PAGES), QStackedWidget()
        for panel in (self.versions, self.abx, self.recording):
            pages.addWidget(panel)

        def turn_to(name: str) -> None:
            pages.setCurrentIndex(list(_PAGES).index(name))
            model.preferences.set("listening.page", name)

        self.page.chosen.connect(turn_to)
        self.page.choose(model.preferences.choice("listening.page", "compare", _PAGES))
        self.setLayout(column(self.page, pages, spacing=12))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 36))
