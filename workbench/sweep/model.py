"""The state of the sweep pane. Like `SpeechModel`, it is called and signals on its owner's thread."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from psygnal import Signal

from dsp.methods import METHODS, get_method
from dsp.settings import Settings
from workbench.errors import WorkbenchError
from workbench.files.clip import Clip, resampled_clip
from workbench.lab.snapshots import Snapshot, Snapshots
from workbench.speech.model import SpeechModel
from workbench.sweep.engine import Source, score_samples, sweep
from workbench.sweep.plan import Axes, Trial, axis_names, plan
from workbench.sweep.points import QUICK_SCORES, Measures, available_scores
from workbench.worker import Check, Worker

MAX_SECONDS = 30
_KBPS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_AXES: dict[str, Axes] = {
    "curves": {"bits": range(1, 17), "alpha": (1, 1.5, 2, 3, 6), "kbps": _KBPS},
    "map": {"bits": range(1, 17), "alpha": (1, 1.5, 2, 2.5, 3, 4, 6, 8), "kbps": _KBPS},
    "rates": {"bits": range(1, 9), "kbps": _KBPS},
}
_REST_SECONDS = 0.3


@dataclass(frozen=True)
class Excerpt:
    clip: Clip
    start: int
    stop: int


@dataclass
class Results:
    """All that has been measured on one excerpt, kept so that going back to a view costs nothing.

    The worker only adds to it, in single steps, so the owner may read it at any time.
    """

    source: Source
    points: dict[Trial, Measures] = field(default_factory=dict)
    pins: MutableMapping[Snapshot, Measures] = field(default_factory=WeakKeyDictionary)


@dataclass(frozen=True)
class _Request:
    excerpt: Excerpt
    view: str
    methods: tuple[str, ...]
    fixed: dict[str, float]
    """The values that the view does not sweep. Moving the others' sliders starts nothing."""
    snapshots: tuple[Snapshot, ...]


class SweepModel:
    changed = Signal()

    def __init__(self, speech: SpeechModel, snapshots: Snapshots) -> None:
        self.speech, self.snapshots = speech, snapshots
        self.scores = available_scores()
        self.chosen_view = speech.preferences.choice("sweep.view", "curves", _AXES)
        self.view = self.chosen_view
        """The view that `trials` are for: a method without r and alpha has only "rates"."""
        self.trials: Sequence[Trial] = ()
        self.excerpt: Excerpt | None = None
        self.results: Results | None = None
        self.progress: float | None = None
        self.stopped = False
        self._active = False
        self._request: _Request | None = None
        self._worker = Worker("sweep")
        for signal in (speech.rendering_changed, speech.timeline.loop_changed, snapshots.changed):
            signal.connect(self._refresh_after_a_rest)

    @property
    def has_grid(self) -> bool:
        settings = self.speech.settings
        return settings is None or {"bits", "alpha"} <= set(axis_names(settings.method))

    @property
    def pins(self) -> dict[Snapshot, Measures]:
        measured = self.results.pins if self.results else {}
        return {snapshot: measured[snapshot] for snapshot in self.snapshots.items if snapshot in measured}

    def set_active(self, active: bool) -> None:
        """Nothing is measured while the pane is closed."""
        self._active = active
        (self.resume if active else self.stop)()

    def show(self, view: str) -> None:
        self.chosen_view = view
        self.speech.preferences.set("sweep.view", view)
        self._refresh()

    def stop(self) -> None:
        self._worker.cancel()
        self.stopped, self.progress = self.progress is not None, None
        self.changed.emit()

    def resume(self) -> None:
        self._request = None
        self._refresh()

    def close(self) -> None:
        self._worker.close()

    def play(self, item: Trial | Snapshot) -> None:
        """Set the sliders to a point, or switch to a pinned version, and play it."""
        if isinstance(item, Snapshot):
            self.speech.audition(item.track)
        elif isinstance(item, Settings):
            self.speech.recall(item)
            self.speech.listen("reconstruction")
        self.speech.timeline.play()

    def _refresh_after_a_rest(self) -> None:
        self._refresh(_REST_SECONDS)

    def _refresh(self, delay: float = 0) -> None:
        clip, settings = self.speech.clip, self.speech.settings
        if not self._active or clip is None or settings is None:
            return
        view = self.chosen_view if self.has_grid else "rates"
        methods = tuple(METHODS) if view == "rates" else (settings.method,)
        fixed = {name: value for name, value in self.speech.choice.values.items() if name not in _AXES[view]}
        request = _Request(self._excerpt_of(clip), view, methods, fixed, tuple(self.snapshots.items))
        if request == self._request:
            return
        if self.results is None or request.excerpt != self.excerpt:
            samples = np.asarray(clip.read(request.excerpt.start, request.excerpt.stop))
            self.excerpt = request.excerpt
            self.results = Results(Source(replace(clip, samples=samples), clip.rate))
            self.changed.emit()
        self._request, self.stopped, self.progress = request, False, 0.0
        results = self.results
        self._worker.submit(lambda check: self._run(request, results, check), delay)

    def _excerpt_of(self, clip: Clip) -> Excerpt:
        start, stop = (round(time * clip.rate) for time in self.speech.timeline.repeated or (0, clip.seconds))
        start = min(start, clip.length - 1)
        return Excerpt(clip, start, min(max(stop, start + 1), start + MAX_SECONDS * clip.rate, clip.length))

    def _run(self, request: _Request, results: Results, check: Check) -> None:
        """On the worker, which only waits for the children."""

        def post(action: Callable[[], object]) -> None:
            check()
            self.speech.post(lambda: self._apply(request, action))

        trials = _plan(request)
        post(partial(self._begin, request.view, trials))
        try:
            for snapshot in request.snapshots:
                if snapshot not in results.pins:
                    results.pins[snapshot] = _score(snapshot, request.excerpt, results.source, self.scores)
            for fraction in _fill(results, trials, _passes(request.view, self.scores)):
                post(partial(self._advance, fraction))
        except WorkbenchError as error:
            post(partial(self._fail, str(error)))
        else:
            post(partial(self._advance, None))

    def _apply(self, request: _Request, action: Callable[[], object]) -> None:
        if request is self._request and not self.stopped:
            action()
            self.changed.emit()

    def _begin(self, view: str, trials: Sequence[Trial]) -> None:
        self.view, self.trials = view, trials

    def _advance(self, progress: float | None) -> None:
        self.progress = progress

    def _fail(self, problem: str) -> None:
        self.stop()
        self.speech.message.emit(f"The sweep stopped. {problem}")


def _plan(request: _Request) -> list[Trial]:
    rate = request.excerpt.clip.rate
    axes = {**{name: [value] for name, value in request.fixed.items()}, **_AXES[request.view]}
    trials: list[Trial] = []
    for method in request.methods:
        if rate in (get_method(method).rates or [rate]):
            trials += plan([method], {name: axes[name] for name in axis_names(method)}, rate)
    return trials


def _passes(view: str, scores: Sequence[str]) -> list[Sequence[str]]:
    """Quick scores come first, so that a grid shows at once. Across methods, the coding is the slow part."""
    if view == "rates":
        return [("kbps", *scores)]
    return [QUICK_SCORES, *([name] for name in scores if name not in QUICK_SCORES)]


def _fill(results: Results, trials: Sequence[Trial], passes: Sequence[Sequence[str]]) -> Iterator[float]:
    """Measure what is missing, and yield the fraction that is there after each batch."""
    points = results.points
    for number, wanted in enumerate(passes):
        missing = [trial for trial in trials if not points.get(trial, {}).keys() >= set(wanted)]
        left = len(missing)
        for batch in sweep([results.source], missing, wanted):
            if batch.problem:
                raise WorkbenchError(batch.problem)
            points.update({trial: {**points.get(trial, {}), **new} for trial, new in batch.points.items()})
            left -= batch.size
            yield (number + 1 - left / len(trials)) / len(passes)


def _score(snapshot: Snapshot, excerpt: Excerpt, source: Source, scores: Sequence[str]) -> Measures:
    track, rate = snapshot.track, excerpt.clip.rate
    start, stop = (min(round(it * track.rate / rate), track.length) for it in (excerpt.start, excerpt.stop))
    # At another rate the length is rounded, so there is silence to spare.
    heard = Clip(np.pad(track.read(start, stop), (0, track.rate // 100)), track.rate, "", None, track.rate)
    measures = score_samples(
        source, resampled_clip(heard, rate).read(0, excerpt.stop - excerpt.start), scores
    )
    return {**measures, "kbps": snapshot.kbps} if snapshot.kbps else measures
