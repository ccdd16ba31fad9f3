"""Turns MIDI messages into the controls of the live voices."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from psygnal import Signal

from dsp.live.state import CLIP, FRAMES_PER_SECOND, MAX_SHIFT, MICROPHONE, TONE, Record
from midi.notes import RESET_CONTROLLERS, NoteState

if TYPE_CHECKING:
    from mido import Message

SOUNDS = ("off", "tone", "talkbox")
MOD_WHEEL = 1
_DATA_ENTRY = 6
_PARAMETER_CONTROLS = (98, 99, 100, 101)  # choose what data entry sets; 100 and 101 both 0 is the bend range
_BEND_SEMITONES = 2.0


class _Wheel:
    """The pitch-bend wheel of one channel."""

    def __init__(self) -> None:
        self.position = 0.0
        self.range = _BEND_SEMITONES
        self._parameter: dict[int, int] = {}

    def apply(self, message: Message) -> None:
        if message.type == "pitchwheel":
            self.position = message.pitch / 8192
        elif message.control == RESET_CONTROLLERS:
            self.position = 0.0
        elif message.control in _PARAMETER_CONTROLS:
            self._parameter = {c: v for c, v in self._parameter.items() if c // 2 == message.control // 2}
            self._parameter[message.control] = message.value
        elif message.control == _DATA_ENTRY and self._parameter == {100: 0, 101: 0}:
            self.range = min(message.value, 48)


class Instrument:
    """The jam's tone and the talk box, which share their voices. Any thread may use it.

    The talk box loops its speech until it is frozen, or the mod wheel leaves its rest to scrub through it.
    """

    sound_changed = Signal()

    def __init__(self, mixer: Record, wake: Callable[[], None] = lambda: None) -> None:
        self._wake = wake
        self._state = mixer["instrument"]
        self._voices, self._tract = self._state["voices"], self._state["tract"]
        self._lock = threading.Lock()
        self._notes = NoteState()
        self._wheels: defaultdict[int, _Wheel] = defaultdict(_Wheel)
        self._channels = np.zeros(128, int)  # on which each note was last struck
        self._sound = "off"
        self._microphone = False
        self._frozen_at: float | None = None
        self._scrub = 0.0

    def send(self, message: Message) -> None:
        with self._lock:
            if message.type in ("pitchwheel", "control_change"):
                wheel = self._wheels[message.channel]
                wheel.apply(message)
                self._voices["bend"][self._channels == message.channel] = wheel.position * wheel.range
            if message.is_cc(MOD_WHEEL):
                self._turn_mod_wheel(message.value / 127)
            elif message.is_cc(RESET_CONTROLLERS):
                self._turn_mod_wheel(0.0)
            if self._notes.apply(message):
                if (note := self._notes.struck) is not None:
                    wheel, voice = self._wheels[message.channel], self._voices[note]
                    self._channels[note] = message.channel
                    voice["velocity"], voice["bend"] = message.velocity / 127, wheel.position * wheel.range
                    voice["strikes"] += self._sound != "off"
                self._update_voices()
        if self._sound != "off" and self._notes.sounding:
            self._wake()

    @property
    def sound(self) -> str:
        """One of SOUNDS."""
        return self._sound

    @sound.setter
    def sound(self, sound: str) -> None:
        if sound not in SOUNDS:
            raise ValueError(f"the sound must be one of {', '.join(SOUNDS)}, not {sound!r}")
        with self._lock:
            self._sound = sound
            self._update_source()
            self._update_voices()
        self.sound_changed.emit()

    @property
    def sounding(self) -> tuple[int, ...]:
        return self._notes.sounding

    @property
    def in_use(self) -> bool:
        """Whether a note sounds, or the talk box runs through its speech in wait for one."""
        return self._sound == "talkbox" or (self._sound == "tone" and bool(self._notes.sounding))

    @property
    def formant_shift(self) -> float:
        """In semitones, up to 12 either way."""
        return float(self._state["shift"])

    @formant_shift.setter
    def formant_shift(self, semitones: float) -> None:
        self._state["shift"] = min(max(semitones, -MAX_SHIFT), MAX_SHIFT)

    @property
    def position(self) -> float:
        """Where the talk box is in its speech, in seconds."""
        return float(self._tract["position"]) / FRAMES_PER_SECOND

    @property
    def shape(self) -> Record:
        """The frame that the filter follows now."""
        tract = self._tract
        return tract["heard"] if self._microphone else tract["frames"][int(tract["position"])]

    @property
    def pitches(self) -> np.ndarray:
        """Of the notes that sound, bends included, as MIDI numbers."""
        notes = list(self._notes.sounding)
        return notes + self._voices["bend"][notes]

    @property
    def holding(self) -> bool:
        """Whether a freeze or the mod wheel keeps the speech from running."""
        return bool(self._tract["hold"] >= 0)

    @property
    def frozen(self) -> bool:
        return self._frozen_at is not None

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        with self._lock:
            self._frozen_at, self._scrub = float(self._tract["position"]) if frozen else None, 0.0
            self._update_hold()

    def seek(self, seconds: float) -> None:
        """Move through the speech, frozen or not."""
        with self._lock:
            frame = min(max(seconds * FRAMES_PER_SECOND, self._tract["first"]), self._tract["last"])
            self._scrub = 0.0
            if self.frozen:
                self._frozen_at = frame
            else:
                self._tract["position"] = frame
            self._update_hold()

    def store_speech(self, frames: np.ndarray) -> None:
        """Take a clip's analysis. A frame caught half-written is still a stable filter."""
        self._tract["frames"][: len(frames)] = frames

    def set_loop(self, start: float, end: float) -> None:
        """Repeat this part of the stored speech, in seconds."""
        with self._lock:
            self._tract["first"], self._tract["last"] = start * FRAMES_PER_SECOND, end * FRAMES_PER_SECOND
            self._update_hold()

    def hear(self, frame: Record | None) -> None:
        """Take the microphone's newest frame in place of the stored speech, or None to go back to that."""
        with self._lock:
            if frame is not None and not (self.frozen and self._microphone):
                self._tract["heard"] = frame
            self._microphone = frame is not None
            self._update_source()

    def _turn_mod_wheel(self, amount: float) -> None:
        if amount != self._scrub:  # files and keyboards often send a wheel's rest position unasked
            self._scrub = amount
            self._update_hold()

    def _update_hold(self) -> None:
        first, last = self._tract["first"], self._tract["last"]
        if self._scrub:
            self._tract["hold"] = first + self._scrub * (last - first)
        elif self._frozen_at is not None:
            self._tract["hold"] = min(max(self._frozen_at, first), last)
        else:
            self._tract["hold"] = -1.0

    def _update_source(self) -> None:
        if self._sound != "off":  # notes that are dying away keep the sound that they had
            talkbox_source = MICROPHONE if self._microphone else CLIP
            self._tract["source"] = talkbox_source if self._sound == "talkbox" else TONE

    def _update_voices(self) -> None:
        sounding = np.zeros(128, int)
        sounding[list(self._notes.sounding)] = self._sound != "off"
        self._voices["sounding"] = sounding
