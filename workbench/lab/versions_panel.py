"""The list of versions of the clip. Whichever is selected is heard."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QHideEvent
from PyQt5.QtWidgets import QHeaderView, QMenu, QToolButton, QTreeWidget, QTreeWidgetItem, QWidget

from workbench import background
from workbench.lab import snapshots as making
from workbench.lab.snapshots import Snapshot, Snapshots
from workbench.speech.model import SpeechModel
from workbench.ui.dialogs import ask_what_to_open
from workbench.ui.menus import add_action
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import IconButton, column, give_key, label, plain_tooltip, row

_LIVE = {"original": "Original", "reconstruction": "Current settings"}
_LIST_STYLE = """
QTreeView { border: none; outline: none; }
QTreeView::item { border: none; padding: 7px 6px; }
QTreeView::item:selected { background: palette(highlight); color: palette(highlighted-text); }
"""
_HINT = "Pin the current settings, change them, then click or use ↑ ↓ to switch as the clip plays."


class VersionsPanel(QWidget):
    def __init__(self, model: SpeechModel, snapshots: Snapshots) -> None:
        super().__init__()
        self._model, self._snapshots = model, snapshots
        self._waiting = 0
        self.list = QTreeWidget()
        self.list.setToolTip("Click a version, or use ↑ and ↓, to hear it in place")
        self.list.setHeaderLabels(["", "kbit/s"])
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setStyleSheet(_LIST_STYLE)
        header = self.list.header()
        assert header is not None
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeToContents)
        self.list.itemSelectionChanged.connect(self._hear_selected)

        self.pin = IconButton(
            "mdi6.pin-outline", "Keep what the current settings sound like (P)", "Pin", True
        )
        give_key(self.pin, "P")
        self.pin.clicked.connect(self.pin_current)
        self.add = IconButton("mdi6.plus", "Add another codec, or any file, aligned in time", "Add")
        self.add.setPopupMode(QToolButton.InstantPopup)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_peers)
        self.add.setMenu(self.menu)
        self.remove = IconButton("mdi6.trash-can-outline", "Remove the selected version (Delete)")
        give_key(self.remove, "Del")
        self.remove.clicked.connect(self._remove_selected)
        self._note = label(role="muted")
        self._note.setWordWrap(True)
        self.setLayout(column(self.list, self._note, row(self.pin, self.add, None, self.remove, spacing=4)))

        snapshots.changed.connect(self._fill)
        model.listening_changed.connect(self._select_heard)
        model.measures_changed.connect(self._show_current_rate)
        model.choice_changed.connect(self._hear_current)
        self._fill()

    def pin_current(self) -> None:
        if rendering := self._model.rendering:
            measures = None if self._model.pending else self._model.measures
            self._add_when_done(in_thread(partial(making.of_rendering, rendering, measures)))

    def add_peer(self, codec: str, kbps: float) -> None:
        if clip := self._model.clip:
            job = partial(making.of_peer, np.asarray(clip.samples), clip.rate, codec, kbps)
            self._add_when_done(in_thread(lambda: background.result(background.submit(job))))

    def add_file(self, path: Path) -> None:
        if clip := self._model.clip:
            self._add_when_done(in_thread(partial(making.of_file, path, clip)))

    def hideEvent(self, event: QHideEvent | None) -> None:
        """With the list out of sight, nothing would say what is playing."""
        if event is not None and not event.spontaneous():
            self._hear_current()

    def _hear_current(self) -> None:
        if self._selected():
            self._model.listen("reconstruction")

    def _add_when_done(self, future: "Future[Snapshot]") -> None:
        source = self._model.source

        def finish(message: str) -> None:
            self._waiting -= 1
            self._show_note()
            if message:
                self._model.message.emit(message)

        def add(snapshot: Snapshot) -> None:
            if self._model.source is source:
                self._snapshots.add(snapshot)
            finish(snapshot.notice)

        self._waiting += 1
        self._show_note()
        when_done(self, future, add, finish)

    def _list_peers(self) -> None:
        from workbench.files.peers import PEERS

        if self.menu.isEmpty():
            for codec, peer in PEERS.items():
                rates = QMenu(peer.label, self.menu)
                self.menu.addMenu(rates)
                for kbps in peer.kbps:
                    add_action(rates, f"{kbps:g} kbit/s", partial(self.add_peer, codec, kbps))
            self.menu.addSeparator()
            add_action(self.menu, "A file…", self._ask_for_file)

    def _ask_for_file(self) -> None:
        if path := ask_what_to_open(
            self, self._model.preferences, "Another version of this clip", "Any sound (*)"
        ):
            self.add_file(path)

    def _fill(self) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        for name, kbps in [
            *((name, None) for name in _LIVE.values()),
            *((it.label, it.kbps) for it in self._snapshots.items),
        ]:
            item = QTreeWidgetItem(self.list, [name, _rate(kbps)])
            item.setToolTip(0, plain_tooltip(name))
            item.setTextAlignment(1, int(Qt.AlignmentFlag.AlignRight) | int(Qt.AlignmentFlag.AlignVCenter))
        self.list.blockSignals(False)
        self._select_heard()
        self._show_current_rate()
        self._show_note()

    def _show_current_rate(self) -> None:
        if (item := self.list.topLevelItem(1)) and not self._model.pending and self._model.measures:
            item.setText(1, _rate(self._model.measures.kbps))

    def _show_note(self) -> None:
        self._note.setText("Adding…" if self._waiting else "" if self._snapshots.items else _HINT)

    def _selected(self) -> Snapshot | None:
        return next((it for it in self._snapshots.items if it.track is self._model.auditioned), None)

    def _select_heard(self) -> None:
        heard = self._selected() or self._model.auditioned or self._model.listening
        rows: list[object] = [*_LIVE, *self._snapshots.items]
        self.list.blockSignals(True)
        self.list.setCurrentItem(self.list.topLevelItem(rows.index(heard) if heard in rows else -1))
        self.list.blockSignals(False)
        self.remove.setEnabled(self._selected() is not None)

    def _hear_selected(self) -> None:
        for item in self.list.selectedItems():
            index = self.list.indexOfTopLevelItem(item)
            if index < len(_LIVE):
                self._model.listen(list(_LIVE)[index])
            else:
                self._model.audition(self._snapshots.items[index - len(_LIVE)].track)

    def _remove_selected(self) -> None:
        if snapshot := self._selected():
            self._hear_current()
            self._snapshots.remove(snapshot)


def _rate(kbps: float | None) -> str:
    return "" if kbps is None else f"{kbps:.1f} kbit/s"
