"""File dialogs that start where the last one ended."""

from pathlib import Path

from PyQt5.QtWidgets import QFileDialog, QWidget

from workbench.preferences import Preferences


def ask_what_to_open(parent: QWidget, preferences: Preferences, title: str, filters: str) -> Path | None:
    dialog = QFileDialog(parent, title, preferences.get("folder", ""), f"{filters};;All files (*)")
    dialog.setFileMode(QFileDialog.ExistingFile)
    return _ask(dialog, preferences)


def ask_where_to_save(parent: QWidget, preferences: Preferences, title: str, name: str) -> Path | None:
    """`name` is the one offered; its ending is added to a name typed without one."""
    ending = Path(name).suffix[1:]
    dialog = QFileDialog(parent, title, preferences.get("folder", ""), f"{ending.upper()} files (*.{ending})")
    dialog.setAcceptMode(QFileDialog.AcceptSave)
    dialog.setDefaultSuffix(ending)
    dialog.selectFile(name)
    return _ask(dialog, preferences)


def _ask(dialog: QFileDialog, preferences: Preferences) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.set("folder", str(path.parent))
    return path
