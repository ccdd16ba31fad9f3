"""The panes of the Speech tab. Each imports its code when it is first opened."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow


def add_panes(window: MainWindow) -> None:
    pass
