"""pyqtgraph, in the window's look."""

from typing import Any

import pyqtgraph
from PyQt5.QtCore import pyqtSlot
from PyQt5.QtWidgets import QFrame

from workbench.ui import theme


class Plot(pyqtgraph.PlotWidget):
    """A plot for a card, with quiet axes and no menu. Whoever adds items recolours them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(enableMenu=False, **options)
        self.setFrameShape(QFrame.NoFrame)
        self.hideButtons()
        self._recolor_axes()
        theme.signals.changed.connect(self._recolor_axes)

    @pyqtSlot()
    def _recolor_axes(self) -> None:
        colors = theme.colors()
        self.setBackground(colors.panel)
        for side in ("left", "bottom", "right", "top"):
            axis = self.getAxis(side)
            axis.setPen(colors.line)
            axis.setTextPen(colors.muted)
