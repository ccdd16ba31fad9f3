"""The state of the Speech tab.

Everything here is called, changed and signalled on one thread, the owner's. Workers do what takes time,
and hand their results back through `post`:
- the loader reads files and gets a method's kernels ready;
- the settler codes the whole clip once the sliders rest, for the meters and the final sound.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from psygnal import Signal

from dsp.methods import used_values
from dsp.parallel import CORES, Runner
from dsp.settings import SETTINGS, Settings
from workbench import compiling
from workbench.audio.engine import Engine
from workbench.audio.programme import Track
from workbench.errors import USER_ERRORS, describe
from workbench.files.clip import Clip
from workbench.paths import ASSETS
from workbench.preferences import Preferences
from workbench.speech.choice import Choice
from workbench.speech.rendering import Measures, Rendering
from workbench.speech.source import Source
from workbench.speech.timeline import Timeline
from workbench.worker import Check, Worker

SIGNALS = ("original", "reconstruction", "residual", "error")
SAMPLE = ASSETS / "speech.wav"

Post = Callable[[Callable[[], None]], None]

# A clip of more segments than this is measured only once the sliders have rested.
_SEGMENTS_MEASURED_AT_ONCE = 4
_REST_SECONDS = 0.15


@dataclass(frozen=True)
class Activity:
    """Something that the user is waiting for."""

    title: str
    fraction: float | None = None
    cancel: Callable[[], None] | None = None


class SpeechModel:
    clip_changed = Signal()
    """Other sound was opened. At a mere change of sample rate, only the rendering changes."""
    choice_changed = Signal()
    """`rendering_changed` follows, when the new choice can be heard."""
    rendering_changed = Signal()
    measures_changed = Signal()
    listening_changed = Signal()
    activity_changed = Signal(object)
    message = Signal(str)
    """For the banner; empty clears it."""

    def __init__(self, engine: Engine, preferences: Preferences, post: Post) -> None:
        self.engine, self.preferences, self.post = engine, preferences, post
        self.timeline = Timeline(engine.player)
        self.choice = self._shown_choice = Choice.remembered(preferences)
        self.source: Source | None = None
        self.clip: Clip | None = None
        """At the codec's rate."""
        self.rendering: Rendering | None = None
        self.measures: Measures | None = None
        """Of the whole clip. While `pending`, they are still those of earlier settings."""
        self.pending = True
        self.listening = "reconstruction"
        self.auditioned: Track | None = None
        self.blind = False
        self.activity: Activity | None = None
        self._opening: Source | None = None
        self._loader, self._settler = Worker("loader"), Worker("settler")
        self._loading: tuple[Source, str, str, int | None] | None = None

    @property
    def settings(self) -> Settings | None:
        return self.rendering.settings if self.rendering else None

    def open(self, origin: Path | Clip, channel: int | None = None) -> None:
        """Load a file, or take a recording. If that fails or is cancelled, what is open stays as it is."""
        self._opening = Source(origin, channel)
        self.choice = replace(self.choice, held_rate=None)
        self.message.emit("")
        self._refresh()

    def choose(self, method: str | None = None, rate: str | None = None, **values: float) -> None:
        """Change the method, the rate (one of RATE_CHOICES) or any values, and hear it in place."""
        checked = {name: SETTINGS[name].check(value) for name, value in values.items()}
        choice = Choice(method or self.choice.method, rate or self.choice.rate, self.choice.values | checked)
        if choice != self.choice:
            self._set_choice(choice)
            self._refresh()

    def recall(self, settings: Settings) -> None:
        """Hear exactly these settings. Their sample rate holds only until the next choice."""
        values = self.choice.values | used_values(settings)
        self._set_choice(Choice(settings.method, self.choice.rate, values, settings.rate))
        self._refresh()

    def listen(self, signal: str) -> None:
        self.listening = signal
        self.audition(None)

    def audition(self, track: Track | None, blind: bool = False) -> None:
        """Play another track in place until None or `listen`. If `blind`, no view may hint at which it is."""
        self.auditioned, self.blind = track, blind
        self._cue()
        self.listening_changed.emit()

    def close(self) -> None:
        self._loading = None
        self._loader.close()
        self._settler.close()

    def _set_choice(self, choice: Choice) -> None:
        self.choice = choice
        for name, value in {"method": choice.method, "rate": choice.rate, **choice.values}.items():
            self.preferences.set(f"speech.{name}", value)
        self.choice_changed.emit()

    def _refresh(self) -> None:
        source, choice = self._opening or self.source, self.choice
        if source is None:
            return
        self._set_measures(self.measures, pending=True)
        if compiling.is_loaded(choice.method) and (rate := choice.rate_for(source)) in source.clips:
            self._stop_loading()
            self._show(source, source.clips[rate], choice.settings_at(source.clips[rate].rate))
        elif (wanted := (source, choice.method, choice.rate, choice.held_rate)) != self._loading:
            self._loading = wanted

            def post(action: Callable[[], None]) -> None:
                self.post(lambda: action() if self._loading is wanted else None)

            self._loader.submit(lambda check: self._load(source, choice, check, post))

    def _load(self, source: Source, choice: Choice, check: Check, post: Post) -> None:
        def progress(fraction: float) -> None:
            check()
            post(
                lambda: self._set_activity(Activity(f"Opening {source.origin.name}", fraction, self._give_up))
            )

        def compiling_started() -> None:
            post(lambda: self._show(source, clip, None) if self.source is None else None)
            post(lambda: self._set_activity(Activity(compiling.NOTICE.format(choice.method))))

        def loaded() -> None:
            self._stop_loading()
            self._refresh()

        try:
            clip = source.load(choice.rate_for(source), progress)
            compiling.load(choice.method, compiling_started)
        except USER_ERRORS as error:
            cause = describe(error)
            post(lambda: self._give_up(cause))
        else:
            post(loaded)

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading = None
            self._loader.cancel()
            self._set_activity(None)

    def _give_up(self, cause: str = "") -> None:
        """Go back to what was being heard, or to the sample if nothing was."""
        self._stop_loading()
        failed, self._opening = self._opening, None
        if failed and failed.origin != SAMPLE and self.source is None:
            self._opening = Source(SAMPLE)
        if not failed:
            self._set_choice(self._shown_choice)
        if failed or self.rendering:
            self._refresh()
        self.message.emit(cause)

    def _show(self, source: Source, clip: Clip, settings: Settings | None) -> None:
        opened = source is not self.source
        self.source, self.clip, self._opening, self._shown_choice = source, clip, None, self.choice
        self.rendering = Rendering(clip, settings) if settings else None
        if opened:
            self._set_measures(None, pending=True)
            self.listen("original" if source.decoded else "reconstruction")
            self.timeline.reset(clip.seconds)
            self.clip_changed.emit()
            if clip.notice:
                self.message.emit(clip.notice)
        elif self.auditioned is None:
            self._cue()
        self.rendering_changed.emit()
        if rendering := self.rendering:
            quick = rendering.final and rendering.segments <= _SEGMENTS_MEASURED_AT_ONCE
            self._settler.submit(
                lambda check: self._settle(source, rendering, check), 0 if quick else _REST_SECONDS
            )

    def _settle(self, source: Source, preview: Rendering, check: Check) -> None:
        # One core is left for the window and the sound.
        run = Runner(threads=max(1, CORES - 1), progress=lambda _: check())
        final = preview if preview.final else preview.finalized(run)
        measures = final.measure(run)

        def settled() -> None:
            if self.rendering is preview:
                if final is not preview:
                    self.rendering = final
                    self._cue()
                    self.rendering_changed.emit()
                self._set_measures(measures, pending=self._loading is not None)

        self.post(settled)
        # A method with rates of its own may change between them in the middle of a drag.
        for rate in preview.method.rates if self.choice.rate == "auto" else ():
            with suppress(*USER_ERRORS):
                source.load(rate, lambda _: check())

    def _set_activity(self, activity: Activity | None) -> None:
        self.activity = activity
        self.activity_changed.emit(activity)

    def _set_measures(self, measures: Measures | None, pending: bool) -> None:
        if measures is not self.measures or pending != self.pending:
            self.measures, self.pending = measures, pending
            self.measures_changed.emit()

    def _cue(self) -> None:
        if self.auditioned is None and (self.rendering is None or self.listening == "original"):
            self.engine.player.set_track(self.clip)
        else:
            track = self.auditioned or (self.rendering and self.rendering.track(self.listening))
            self.engine.player.set_track(track, self.clip)
