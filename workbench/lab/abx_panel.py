"""The blind test: choose two versions, answer every trial, and read the verdict."""

from functools import partial

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QHideEvent
from PyQt5.QtWidgets import (
    QFormLayout,
    QLayout,
    QProgressBar,
    QSizePolicy,
    QStackedLayout,
    QWidget,
)

from dsp.parallel import Runner
from workbench.audio.programme import Track
from workbench.lab.abx import SIGNIFICANCE, TRIALS, AbxTest, Scaled, level_matched, p_value
from workbench.lab.snapshots import Snapshots
from workbench.speech.choice import settings_label
from workbench.speech.model import SpeechModel
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import Switch, button, column, combo, give_key, label, row

# Without a gap, a switch between equal sounds would be seamless and give X away.
_GAP_MILLISECONDS = 90


class AbxPanel(QWidget):
    def __init__(self, model: SpeechModel, snapshots: Snapshots) -> None:
        super().__init__()
        self._model, self._snapshots = model, snapshots
        self.test: AbxTest | None = None
        self._names = ""
        self._cued: Track | None = None
        self._gap = QTimer(self)
        self._gap.setSingleShot(True)
        self._gap.timeout.connect(self._end_gap)
        self._pages = QStackedLayout(self)
        for layout in (self._choosing(), self._testing()):
            page = QWidget()
            page.setLayout(layout)
            self._pages.addWidget(page)
        snapshots.changed.connect(self._list_versions)
        model.clip_changed.connect(self._forget)
        model.listening_changed.connect(self._show_heard)
        self._list_versions()

    def _choosing(self) -> QLayout:
        self.choices = {letter: combo(f"The version to call {letter}") for letter in "AB"}
        for box in self.choices.values():
            box.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.start = button(f"Start {TRIALS} trials", "Match the two in level, and begin", primary=True)
        self.start.clicked.connect(self._prepare)
        about = label(
            "In each trial X is secretly A or B. Say which, and see whether you beat chance.", "muted"
        )
        self.score, self.verdict = label(role="figure"), label()
        for text in (about, self.verdict):
            text.setWordWrap(True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        boxes = QFormLayout()
        for letter, box in self.choices.items():
            boxes.addRow(label(letter, "heading"), box)
        return column(about, boxes, self.start, None, self.score, self.verdict, None, spacing=10)

    def _testing(self) -> QLayout:
        self._trial, self._progress = label(role="heading"), QProgressBar()
        self._progress.setRange(0, TRIALS)
        self.heard = Switch("abx", {letter: (letter, f"Hear {letter} (key {letter})") for letter in "AXB"})
        self.heard.chosen.connect(self._hear)
        for letter, each in self.heard.buttons.items():
            give_key(each, letter)
            each.setStyleSheet("QPushButton { font-size: 18pt; padding: 14px 0; }")
        self.answers = {
            letter: button(f"X is {letter}", f"Give this answer (Shift+{letter})") for letter in "AB"
        }
        for letter, each in self.answers.items():
            give_key(each, f"Shift+{letter}")
            each.clicked.connect(partial(self._answer, letter))
        self.stop = button("Give up", "End the test early")
        self.stop.clicked.connect(self._finish)
        keys = label(
            "Press A, X or B to listen, as often as you like, and Shift+A or Shift+B to answer.", "muted"
        )
        keys.setWordWrap(True)
        answers = row(*self.answers.values())
        return column(
            self._trial, self._progress, self.heard, answers, keys, None, row(None, self.stop), spacing=12
        )

    def hideEvent(self, event: QHideEvent | None) -> None:
        """The test waits, but its sound does not play on unlabelled."""
        self._gap.stop()
        if event is not None and not event.spontaneous():
            self._release()

    def _list_versions(self) -> None:
        names = ["Original", "Current settings", *(item.label for item in self._snapshots.items)]
        for default, box in enumerate(self.choices.values()):
            chosen = box.currentText()
            box.clear()
            box.addItems(names)
            box.setCurrentIndex(names.index(chosen) if chosen in names else default)

    def _prepare(self) -> None:
        clip, rendering, timeline = self._model.clip, self._model.rendering, self._model.timeline
        if clip is None or rendering is None:
            return
        versions: list[tuple[str, Track]] = [
            ("Original", clip),
            (settings_label(rendering.settings), rendering),
        ]
        versions += [(item.label, item.track) for item in self._snapshots.items]
        names, tracks = zip(*(versions[box.currentIndex()] for box in self.choices.values()), strict=True)
        region, source = timeline.repeated, self._model.source

        def match() -> AbxTest:
            a, b = (
                rendering.finalized(Runner(1)) if it is rendering and not it.final else it for it in tracks
            )
            return AbxTest(level_matched(a, clip, region), level_matched(b, clip, region))

        def begin(test: AbxTest) -> None:
            self._show_verdict("")
            if self._model.source is source and self.isVisible():
                self.test, self._names = test, "A: {}\nB: {}".format(*names)
                self._next_trial()

        self._show_verdict("Matching levels…")
        self.start.setEnabled(False)
        when_done(self, in_thread(match), begin, self._show_verdict)

    def _next_trial(self) -> None:
        assert self.test is not None
        self._trial.setText(f"Trial {len(self.test.answers) + 1} of {self.test.trials}")
        self._progress.setValue(len(self.test.answers))
        self._pages.setCurrentIndex(1)
        self.heard.choose("X")

    def _hear(self, letter: str) -> None:
        assert self.test is not None
        self._cue(Scaled(self.test.track("A"), 0))
        self._gap.start(_GAP_MILLISECONDS)
        self._model.timeline.play()

    def _end_gap(self) -> None:
        if self.test and self._model.auditioned is self._cued:
            self._cue(self.test.track(self.heard.value()))

    def _cue(self, track: Track) -> None:
        self._cued = track
        self._model.audition(track, blind=True)

    def _show_heard(self) -> None:
        """No answer can be given while something else is playing."""
        ours = self._model.auditioned is self._cued
        for each in self.answers.values():
            each.setEnabled(ours)
        if not ours:
            self.heard.show_value(None)

    def _answer(self, letter: str) -> None:
        assert self.test is not None
        self.test.answer(letter)
        (self._finish if self.test.finished else self._next_trial)()

    def _finish(self) -> None:
        test, self.test = self.test, None
        self._pages.setCurrentIndex(0)
        self._release()
        if test and (trials := len(test.answers)):
            p = p_value(test.correct, trials)
            if not test.finished:
                verdict = "The test was cut short, so it has no p-value."
            elif p <= SIGNIFICANCE:
                verdict = f"p = {p:.2g}: guessing would rarely do so well. You can tell them apart."
            else:
                verdict = f"p = {p:.2g}: guessing often does as well. No difference was shown."
            self._show_verdict(f"{verdict}\n\n{self._names}", f"{test.correct} of {trials} right")

    def _release(self) -> None:
        if self._cued is not None and self._model.auditioned is self._cued:
            self._model.timeline.pause()
            self._model.audition(None)

    def _forget(self) -> None:
        self._finish()
        self._show_verdict("")

    def _show_verdict(self, text: str, score: str = "") -> None:
        self.start.setEnabled(True)
        self.score.setText(score)
        self.verdict.setText(text)
