"""Keeps the talk box supplied with the open clip or the microphone, whichever tab is in front.

Like the Speech tab's model, it is used and signalled on the owner's thread, and workers post back to it.
Nothing is analysed until the talk box is the chosen sound.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from psygnal import Signal

from dsp.live.state import VOICE_RATE
from workbench import compiling
from workbench.errors import USER_ERRORS, describe
from workbench.speech.model import SpeechModel
from workbench.speech.source import Source
from workbench.talkbox import FORMANTS
from workbench.talkbox.take import Take
from workbench.worker import Check, Worker

if TYPE_CHECKING:
    from workbench.talkbox.speech import LiveSpeech


class TalkBoxModel:
    changed = Signal()

    def __init__(self, speech: SpeechModel) -> None:
        self.speech, self.engine, self.instrument = speech, speech.engine, speech.engine.instrument
        self.levels = self.voicing = np.zeros(0, np.float32)
        """Of each frame of the clip that the instrument holds."""
        self.loop = (0.0, 0.0)
        self.loading = False
        self.problem = ""
        self.microphone_wanted = False
        self.take: Take | None = None
        self._seconds = 0.0
        self._source: Source | None = None
        self._live: LiveSpeech | None = None
        self._analyser, self._switcher = Worker("talk box"), Worker("microphone")
        self.instrument.formant_shift = speech.preferences.number(
            "talkbox.formants", FORMANTS.default, FORMANTS.low, FORMANTS.high
        )
        for signal in (speech.clip_changed, self.instrument.sound_changed):
            signal.connect(self._follow_choice)
        speech.timeline.loop_changed.connect(self._follow_region)
        self._follow_choice()

    @property
    def recording(self) -> bool:
        return self.take is not None and not self.take.kept.done()

    def shift_formants(self, semitones: float) -> None:
        self.instrument.formant_shift = semitones
        self.speech.preferences.set("talkbox.formants", semitones)

    def use_microphone(self, wanted: bool, device: str | None = None) -> None:
        """It is never remembered as on, and goes off when another sound is chosen."""
        self.microphone_wanted, self.problem = wanted, ""
        self._switcher.submit(lambda _: self._switch(wanted, device))
        self.changed.emit()

    def poll(self) -> None:
        """Notice a microphone that has vanished."""
        if self.microphone_wanted and (live := self._live) and live.microphone.problem:
            self._lose_microphone(live.microphone.problem)

    def start_take(self) -> Take:
        self.take = Take(self.engine.mixer)
        self.engine.wake()
        return self.take

    def close(self) -> None:
        if self.take:
            self.take.stop()
        self._analyser.close()
        self._switcher.close()
        self._switch(False, None)

    def _follow_choice(self) -> None:
        if self.instrument.sound != "talkbox":
            if self.microphone_wanted:
                self.use_microphone(False)
        elif (source := self.speech.source) and source is not self._source:
            self._source, self.loading, self.problem = source, True, ""
            self._analyser.submit(lambda check: self._analyse(source, check))
            self.changed.emit()

    def _follow_region(self) -> None:
        start, end = self.speech.timeline.repeated or (0.0, self._seconds)
        end = min(end, self._seconds)
        self.loop = (start, end) if start < end else (0.0, self._seconds)
        self.instrument.set_loop(*self.loop)
        self.changed.emit()

    def _analyse(self, source: Source, check: Check) -> None:
        try:
            compiling.load(compiling.SOUND)
            from workbench.talkbox.speech import LENGTH_NOTICE, MAX_SAMPLES, analyse_clip

            samples = source.load(VOICE_RATE, lambda _: check()).samples
            frames = analyse_clip(samples, lambda _: check())
        except USER_ERRORS as error:
            cause = describe(error)
            self.speech.post(lambda: self._lose_clip(cause))
            return
        self.instrument.store_speech(frames)
        levels, voicing = frames["level"].copy(), frames["voicing"].copy()

        def show() -> None:
            self.levels, self.voicing = levels, voicing
            self._seconds = min(len(samples), MAX_SAMPLES) / VOICE_RATE
            self.problem = LENGTH_NOTICE if len(samples) > MAX_SAMPLES else ""
            self.loading = source is not self._source
            self.instrument.frozen = False
            self._follow_region()
            self.instrument.seek(0.0)

        self.speech.post(show)

    def _switch(self, wanted: bool, device: str | None) -> None:
        live, self._live = self._live, None
        if live:
            live.stop()
        if wanted:
            try:
                compiling.load(compiling.SOUND)
                from workbench.talkbox.speech import LiveSpeech

                live = LiveSpeech(self.instrument, device)
                live.microphone.start()
                self._live = live
            except USER_ERRORS as error:
                cause = describe(error)
                self.speech.post(lambda: self._lose_microphone(cause))

    def _lose_clip(self, cause: str) -> None:
        self._source, self.loading, self.problem = None, False, cause
        self.changed.emit()

    def _lose_microphone(self, cause: str) -> None:
        self.use_microphone(False)
        self.problem = cause
        self.changed.emit()
