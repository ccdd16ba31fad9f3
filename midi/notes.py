"""Which notes are sounding, given the messages so far."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mido import Message

DRUM_CHANNEL = 9  # "channel 10": its note numbers are instruments, not pitches
SUSTAIN = 64
SOSTENUTO = 66
ALL_SOUND_OFF = 120
RESET_CONTROLLERS = 121
ALL_NOTES_OFF = 123  # the mode changes above it imply it
PEDAL_DOWN = 64  # the lowest controller value that counts as pressed


def is_strike(message: Message) -> bool:
    """Most keyboards end a note with a note-on of velocity zero."""
    return message.type == "note_on" and message.velocity > 0


@dataclass
class _Channel:
    """One channel of one source: pedals reach no further than this."""

    velocities: dict[int, int] = field(default_factory=dict)
    keys: set[int] = field(default_factory=set)
    sustain: bool = False
    caught: frozenset[int] | None = None  # what the sostenuto pedal holds; None while it is up

    def control(self, number: int, value: int) -> None:
        down = value >= PEDAL_DOWN
        if number == SUSTAIN:
            self.sustain = down
        elif number == SOSTENUTO and down != (self.caught is not None):
            self.caught = frozenset(self.keys) if down else None
        elif number == RESET_CONTROLLERS:
            self.sustain, self.caught = False, None
        elif number == ALL_SOUND_OFF or number >= ALL_NOTES_OFF:
            self.keys.clear()
            self.velocities.clear()

    def damp(self) -> None:
        if not self.sustain:
            for note in self.velocities.keys() - self.keys - (self.caught or set()):
                del self.velocities[note]


class NoteState:
    """The pitched notes of any number of sources, pedals included. Drums are left out.

    Each attribute is replaced, never altered, so a reader may keep it or take it from another thread.

    sounding: MIDI numbers, ascending, whether a key or a pedal holds them.
    held: those of them whose key is down.
    velocities: note to velocity for all that sound; the loudest, where channels double a note.
    struck: the note that the last message started, or None.
    pedal: whether any sustain pedal is down.
    """

    def __init__(self) -> None:
        self._channels: dict[tuple[str, int], _Channel] = {}
        self.sounding: tuple[int, ...] = ()
        self.held: tuple[int, ...] = ()
        self.velocities: dict[int, int] = {}
        self.struck: int | None = None
        self.pedal = False

    def apply(self, message: Message, source: str = "") -> bool:
        """Take one message. True if a note was struck, or `sounding` or `held` changed."""
        self.struck = None
        kind = message.type
        if kind == "reset":
            return self.clear(source)
        if kind not in ("note_on", "note_off", "control_change") or message.channel == DRUM_CHANNEL:
            return False
        channel = self._channels.get((source, message.channel))
        if channel is None:
            channel = self._channels[source, message.channel] = _Channel()
        if kind == "control_change":
            channel.control(message.control, message.value)
        elif is_strike(message):
            channel.keys.add(message.note)
            channel.velocities[message.note] = message.velocity
            self.struck = message.note
        else:
            channel.keys.discard(message.note)
        channel.damp()
        return self._gather() or self.struck is not None

    def clear(self, source: str | None = None) -> bool:
        """Forget the notes and pedals of one source, or of all. True if that ended a note."""
        self.struck = None
        self._channels = {key: state for key, state in self._channels.items() if source not in (None, key[0])}
        return self._gather()

    def _gather(self) -> bool:
        velocities: dict[int, int] = {}
        keys: set[int] = set()
        pedal = False
        for channel in self._channels.values():
            keys |= channel.keys
            pedal |= channel.sustain
            for note, velocity in channel.velocities.items():
                if velocity > velocities.get(note, 0):
                    velocities[note] = velocity
        before = self.sounding, self.held
        self.velocities, self.pedal = velocities, pedal
        self.sounding, self.held = tuple(sorted(velocities)), tuple(sorted(keys))
        return (self.sounding, self.held) != before


class LooseEnds:
    """What one stream has left pressed, drums included, so that exactly that can be released."""

    def __init__(self) -> None:
        # Channel, the field that is zero at rest, and note or controller: the message that moved it.
        self._pressed: dict[tuple[int, str, int], Message] = {}

    def follow(self, message: Message) -> None:
        kind = message.type
        if kind in ("note_on", "note_off"):
            self._mark((message.channel, "velocity", message.note), message, is_strike(message))
        elif kind == "control_change" and message.control in (SUSTAIN, SOSTENUTO):
            self._mark((message.channel, "value", message.control), message, message.value >= PEDAL_DOWN)
        elif kind == "pitchwheel":
            self._mark((message.channel, "pitch", 0), message, message.pitch)

    def tie(self, channels: Container[int] = range(16)) -> list[Message]:
        """The messages that bring these channels to rest."""
        keys = [key for key in self._pressed if key[0] in channels]
        return [self._pressed.pop(key).copy(**{key[1]: 0}) for key in keys]

    def _mark(self, key: tuple[int, str, int], message: Message, pressed: object) -> None:
        if pressed:
            self._pressed[key] = message
        else:
            self._pressed.pop(key, None)
