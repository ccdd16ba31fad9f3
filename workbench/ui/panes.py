"""The panes of the Speech tab. Each imports its code when it is first opened."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from workbench.lab.snapshots import Snapshots
from workbench.talkbox import FORMANTS, STRIP_NAME

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow


def add_panes(window: MainWindow) -> None:
    tab, model, snapshots = window.speech_tab, window.speech, Snapshots()
    model.clip_changed.connect(lambda: snapshots.clear())

    def block() -> QWidget:
        from workbench.lab.inspector import Inspector

        return Inspector(model)

    def spectrograms() -> QWidget:
        from workbench.lab.spectrogram_view import Spectrograms

        return Spectrograms(model)

    def sweeps() -> QWidget:
        from workbench.sweep.model import SweepModel
        from workbench.sweep.pane import SweepPane

        return SweepPane(SweepModel(model, snapshots))

    def listening() -> QWidget:
        from workbench.lab.listening import Listening

        pane = Listening(model, snapshots)
        window.guards.append(pane.recording.may_discard)
        return pane

    def talkbox() -> QWidget:
        from workbench.talkbox.pane import TalkBoxPane

        return TalkBoxPane(window.talkbox, window.jam)

    tab.add_pane("block", "Block", "mdi6.magnify-scan", "See inside one block", "drawer", block)
    tab.add_pane(
        "spectrograms", "Spectrograms", "mdi6.blur-linear", "See frequencies over time", "lanes", spectrograms
    )
    tab.add_pane("sweeps", "Sweeps", "mdi6.chart-line", "Score many settings at once", "drawer", sweeps)
    tab.add_pane(
        "listening", "Listening", "mdi6.headphones", "Compare by ear, test blind, record", "side", listening
    )
    tab.add_pane("talkbox", "Talk box", "mdi6.piano", "Make the clip sing what you play", "drawer", talkbox)
    for name in (FORMANTS.name, STRIP_NAME):  # the talk box also sings under the Jam tab
        window.knobs.builders[name] = lambda: tab.build_pane("talkbox")
