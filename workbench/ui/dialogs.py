"""File dialogs that start where the last one ended."""

import os
from pathlib import Path

from PyQt5.QtWidgets import QFileDialog, QWidget

from workbench.preferences import Preferences


def ask_what_to_open(parent: QWidget, preferences: Preferences, title: str, filters: str) -> Path | None:
    dialog = QFileDialog(parent, title, preferences.get("folder", ""), f"{filters};;All files (*)")
    dialog.setFileMode(QFileDialog.ExistingFile)
    return _ask(dialog, preferences)


def ask_where_to_save(parent: QWidget, preferences: Preferences, title: str, name: str) -> Path | None:
    """`name` is the one offered. The result always has its ending, which may decide the format."""
    ending = Path(name).suffix
    while True:
        dialog = QFileDialog(
            parent, title, preferences.get("folder", ""), f"{ending[1:].upper()} (*{ending})"
        )
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(ending)
        dialog.selectFile(name)
        path = _ask(dialog, preferences)
        if path is None or path.suffix.lower() == ending:
            return path
        # Qt takes the end of a name such as "alpha 2.5" for an ending, so it has asked about the wrong file.
        name = path.name + ending
        if not os.path.lexists(path.with_name(name)):
            return path.with_name(name)


def _ask(dialog: QFileDialog, preferences: Preferences) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.set("folder", str(path.parent))
    return path
