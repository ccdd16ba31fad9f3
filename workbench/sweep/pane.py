"""The sweep pane: every score side by side, so that MSE is never seen alone."""

import html
from collections.abc import Sequence

from PyQt5.QtCore import Qt, pyqtSlot
from PyQt5.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QShowEvent
from PyQt5.QtWidgets import QLabel, QProgressBar, QSizePolicy, QWidget

from workbench.lab.chart import SMALL_TEXT
from workbench.lab.snapshots import Snapshot
from workbench.sweep.charts import Item, Scene, ScoreChart, curve_color
from workbench.sweep.model import SweepModel
from workbench.sweep.plan import describe, trial_values
from workbench.sweep.points import SCORES, rate_curves, setting_curves, setting_grid
from workbench.ui import theme
from workbench.ui.threads import OnUiThread
from workbench.ui.widgets import IconButton, Switch, column, label, row

_VIEWS = {
    "curves": ("Against r", "Scores against r, a curve for each alpha"),
    "map": ("Heat map", "Scores for each r and alpha; brighter is better"),
    "rates": ("Against kbit/s", "Every method against its true bit rate"),
}
_STEPS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Down: (-1, 0), Qt.Key.Key_Up: (1, 0)}


class Legend(QLabel):
    """Names in their colours, on as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setStyleSheet(f"QLabel {{ font-size: {SMALL_TEXT * self.font().pointSizeF():.1f}pt; }}")

    def display(self, title: str, entries: Sequence[tuple[str, str]]) -> None:
        names = [f"<b>{title}</b>"] if title else []
        for name, color in entries:
            names.append(f"<nobr style='color: {color}'>{html.escape(name)}</nobr>")
        self.setText("&nbsp;&nbsp; ".join(names))


class SweepPane(QWidget):
    def __init__(self, model: SweepModel) -> None:
        super().__init__()
        self.model = model
        self._scene = Scene()
        self._pointed: Item | None = None
        self.views, self._legend = Switch("sweep view", _VIEWS), Legend()
        self.views.chosen.connect(model.show)
        self.readout, self._subject = label(role="muted"), label(role="muted")
        self.readout.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self._bar = QProgressBar()
        self._bar.setFixedWidth(90)
        self.stop = IconButton("mdi6.close", "Stop the sweep")
        self.resume = IconButton("mdi6.refresh", "Measure the remaining points")
        for each in (self.stop, self.resume):
            each.setStyleSheet("QToolButton { padding: 0; }")
        self.stop.clicked.connect(model.stop)
        self.resume.clicked.connect(model.resume)
        self.charts = {name: ScoreChart(SCORES[name]) for name in model.scores}
        for chart in self.charts.values():
            chart.pointed.connect(self._point_at)
            chart.picked.connect(model.play)

        header = row(self.views, self._legend, spacing=12)
        header.setStretch(1, 1)
        header.setAlignment(self.views, Qt.AlignmentFlag.AlignTop)
        footer = row(self.readout, self._subject, self._bar, self.stop, self.resume)
        footer.setStretch(0, 1)
        footer.addStrut(self.stop.sizeHint().height())  # the charts keep their size when a sweep ends
        layout = column(header, row(*self.charts.values(), spacing=10), footer, spacing=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("Click a point, or reach it with the arrow keys and press Enter, to play it")

        self._redraw = OnUiThread(self, self._show_results, merge=True)
        model.changed.connect(self._results_changed)
        theme.signals.changed.connect(self._results_changed)
        self.destroyed.connect(lambda: model.close())
        model.speech.rendering_changed.connect(self._show_marks)
        model.speech.listening_changed.connect(self._show_marks)
        self._show_results()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.model.set_active(True)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.model.set_active(False)

    def focusInEvent(self, event: QFocusEvent | None) -> None:
        self._step(0, 0)

    def focusOutEvent(self, event: QFocusEvent | None) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        if event.key() in _STEPS:
            self._step(*_STEPS[Qt.Key(event.key())])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._pointed:
            self.model.play(self._pointed)
        else:
            super().keyPressEvent(event)

    def _step(self, up: int, right: int) -> None:
        """Move along a curve, or to the next curve; the pinned versions come after the last."""
        runs: list[list[Item]] = [list(curve.trials) for curve in self._scene.curves]
        runs += [list(self._scene.pins)] if self._scene.pins else []
        if runs:
            here = self._pointed or self._heard()
            index, place = next(((i, run.index(here)) for i, run in enumerate(runs) if here in run), (0, 0))
            run = runs[min(max(index + up, 0), len(runs) - 1)]
            self._point_at(run[min(max(place + right, 0), len(run) - 1)])

    def _point_at(self, item: Item | None) -> None:
        self._pointed = item
        self._show_marks()

    def _heard(self) -> Item | None:
        speech = self.model.speech
        return next((pin for pin in self._scene.pins if pin.track is speech.auditioned), speech.settings)

    @pyqtSlot()
    def _results_changed(self) -> None:
        self._redraw()

    def _show_results(self) -> None:
        model = self.model
        self._scene = scene = self._make_scene()
        for chart in self.charts.values():
            chart.display(scene)
        if scene.grid:
            entries = [("r across, alpha up; brighter is better", theme.colors().muted)]
        else:
            entries = [(f"● {it.label}", curve_color(i)) for i, it in enumerate(scene.curves)]
            entries += [(f"({i}) {it.label}", theme.colors().text) for i, it in enumerate(scene.pins, 1)]
        title = "" if scene.against_rate or not model.trials else model.trials[0].method
        self._legend.display(title, entries)
        self._bar.setValue(round(100 * (model.progress or 0)))
        for widget in (self._bar, self.stop):
            widget.setVisible(model.progress is not None)
        self.resume.setVisible(model.stopped)
        if excerpt := model.excerpt:
            start, stop = (place / excerpt.clip.rate for place in (excerpt.start, excerpt.stop))
            whole = excerpt.stop - excerpt.start == excerpt.clip.length
            self._subject.setText("" if whole else f"Measured from {start:.1f} to {stop:.1f} s")
        self._show_marks()

    def _make_scene(self) -> Scene:
        model = self.model
        if not (model.trials and model.results):
            return Scene()
        points = model.results.points.copy()
        if model.view == "rates":
            return Scene(rate_curves(model.trials, points), points, model.pins, against_rate=True)
        if model.view == "map":
            return Scene(setting_curves(model.trials), points, grid=setting_grid(model.trials))
        return Scene(setting_curves(model.trials), points, model.pins)

    def _show_marks(self) -> None:
        has_grid = self.model.has_grid
        self.views.show_value(self.model.chosen_view if has_grid else "rates")
        for view in ("curves", "map"):
            self.views.buttons[view].setEnabled(has_grid)
        for chart in self.charts.values():
            chart.mark(self._heard(), self._pointed)
        self.readout.setText(self._describe(self._pointed or self._heard()))

    def _describe(self, item: Item | None) -> str:
        if isinstance(item, Snapshot):
            name, measures = item.label, self._scene.pins.get(item)
        elif item is not None:
            values = {name: it for name, it in trial_values(item).items() if name not in ("order", "block")}
            name, measures = f"{item.method}  {describe(values)}".strip(), self._scene.points.get(item)
        if item is None or not measures:
            return "Click a point to hear it."
        figures = [
            f"{it.short_label} {it.show(measures[it.name])}" for it in SCORES.values() if it.name in measures
        ]
        rate = [f"{measures['kbps']:.1f} kbit/s"] if "kbps" in measures else []
        return "   ·   ".join([name, *rate, *figures])
