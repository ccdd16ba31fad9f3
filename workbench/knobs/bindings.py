"""Which controller moves which control, and what each of its messages means."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from psygnal import Signal

from midi.notes import ALL_SOUND_OFF, PEDAL_DOWN
from workbench.preferences import Preferences

if TYPE_CHECKING:
    from mido import Message

_PEDALS = range(64, 70)
_BANK_SELECT = (0, 32)  # sent with every change of sound
_JITTER = 2  # how far an untouched potentiometer may wander


class Controller(NamedTuple):
    channel: int
    number: int

    def __str__(self) -> str:
        return f"controller {self.number} on channel {self.channel + 1}"


class Bindings:
    learned = Signal(str)
    turned = Signal(str, int, bool)
    """A control's name, the value from 0 to 127, and whether it came from a knob, not a pedal or button."""
    pressed = Signal(str)
    """A pedal or a button went down."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.controllers = {
            name: Controller(stored[0] - 1, stored[1])
            for name, stored in preferences.get("knobs", dict[str, list[int]]()).items()
            if isinstance(stored, list) and list(map(type, stored)) == [int, int]
        }
        self._values: dict[Controller, int] = {}
        self._learning: str | None = None
        self._resting: dict[Controller, int] = {}

    def learn(self, name: str | None) -> None:
        """Bind the next controller that really moves to `name`. None stops waiting for one."""
        self._learning, self._resting = name, dict(self._values)

    def forget(self, name: str) -> None:
        self._store({other: it for other, it in self.controllers.items() if other != name})

    def hear(self, message: Message) -> None:
        """Take a control change."""
        if message.control in _BANK_SELECT or message.control >= ALL_SOUND_OFF:
            return
        controller, value = Controller(message.channel, message.control), message.value
        before, self._values[controller] = self._values.get(controller), value
        if controller.number in _PEDALS:
            knob, press = False, value >= PEDAL_DOWN > (before or 0)
        else:  # a button leaps between the ends, which a knob can only creep up to
            knob = value not in (0, 127) or before not in (None, 0, 127)
            press = not knob and value == 127
        if name := self._learning:
            if press or abs(value - self._resting.get(controller, -127)) > _JITTER:
                others = {other: it for other, it in self.controllers.items() if it != controller}
                self._store(others | {name: controller})
                self._learning = None
                self.learned.emit(name)
            return
        for name in [name for name, it in self.controllers.items() if it == controller]:
            self.turned.emit(name, value, knob)
            if press:
                self.pressed.emit(name)

    def _store(self, controllers: dict[str, Controller]) -> None:
        self.controllers = controllers
        self._preferences.set(
            "knobs", {name: [it.channel + 1, it.number] for name, it in controllers.items()}
        )
