"""Every source that the jam listens to, merged into one stream."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from mido import Message
from psygnal import Signal

from midi.notes import LooseEnds
from midi.recorder import Entry
from midi.sources.link import State, Status
from midi.sources.ports import Ports, is_loopback
from midi.sources.replay import Replay, Song
from midi.sources.serial_link import BRIDGE_BAUD, MAX_BAUD, SerialLink
from workbench.preferences import Preferences

CHANNELS = range(16)
COMPUTER = "Computer"  # its keys and its mouse
_TICKING = ("clock", "active_sensing")  # sent many times a second, whether or not anyone plays


class Inputs:
    """`deliver` is called on the sources' threads, one message at a time, in the order of their times.

    A source that goes away, or a channel that is switched off, has its notes ended by real messages, so
    the display, the sound and the recording all agree.
    """

    changed = Signal()
    """On any thread: the ports, a status or the replay."""

    def __init__(self, preferences: Preferences, deliver: Callable[[Entry], None]) -> None:
        self._preferences, self._deliver = preferences, deliver
        self._lock = threading.RLock()
        self._shown_ends: dict[str, LooseEnds] = defaultdict(LooseEnds)
        self._hidden_ends: dict[str, LooseEnds] = defaultdict(LooseEnds)
        self._port_choices = dict(preferences.get("jam.ports", dict[str, bool]()))
        muted = preferences.get("jam.muted_channels", list[int]())
        self.muted_channels = frozenset(channel for channel in CHANNELS if channel + 1 in muted)
        self.statuses: dict[str, Status] = {}  # replaced, never altered
        self.ports = Ports(self, self.wants_port, self.changed.emit)
        self.serial: SerialLink | None = None
        self.replay: Replay | None = None

    def start(self) -> None:
        self.ports.start()
        if path := self._preferences.get("jam.serial", ""):
            self.use_serial(path, self.baud)

    def close(self) -> None:
        self.stop_replay()
        self._close_serial()
        self.ports.close()
        self.release_all()

    def receive(self, source: str, message: Message) -> None:
        if message.type == "reset":
            self._release([source])
        elif message.type not in _TICKING:
            with self._lock:
                shown = getattr(message, "channel", None) not in self.muted_channels
                (self._shown_ends if shown else self._hidden_ends)[source].follow(message)
                self._deliver(Entry(time.perf_counter(), message, source, shown))

    def report(self, source: str, status: Status) -> None:
        with self._lock:
            if status.state is not State.OPEN:
                self._release([source])
            others = {name: old for name, old in self.statuses.items() if name != source}
            self.statuses = others if status.state is State.CLOSED else others | {source: status}
        self.changed.emit()

    def release_all(self, channels: Collection[int] = CHANNELS) -> None:
        with self._lock:
            self._release(self._shown_ends.keys() | self._hidden_ends.keys(), channels)

    def mute_channels(self, channels: Iterable[int]) -> None:
        with self._lock:
            muted = frozenset(channels)
            self.release_all(muted ^ self.muted_channels)
            self.muted_channels = muted
        self._preferences.set("jam.muted_channels", sorted(channel + 1 for channel in muted))

    def wants_port(self, name: str) -> bool:
        return bool(self._port_choices.get(name, not is_loopback(name)))

    def use_port(self, name: str, wanted: bool) -> None:
        self._port_choices = self._port_choices | {name: wanted}
        self._preferences.set("jam.ports", self._port_choices)
        threading.Thread(target=self.ports.refresh, daemon=True).start()  # closing a port takes a moment

    @property
    def baud(self) -> int:
        return self._preferences.number("jam.baud", BRIDGE_BAUD, 1, MAX_BAUD)

    def use_serial(self, path: str, baud: int) -> None:
        """An empty path disconnects. No port is opened unasked, since opening one restarts its board."""
        self._close_serial()
        self._preferences.set("jam.serial", path)
        self._preferences.set("jam.baud", baud)
        if path:
            self.serial = SerialLink(path, baud, self)
            self.serial.start()

    def play(self, name: str, song: Song) -> None:
        self.stop_replay()
        self.replay = Replay(name, song, self)
        self.replay.play()

    def stop_replay(self) -> None:
        replay, self.replay = self.replay, None
        if replay:
            replay.pause()
            self.changed.emit()

    def _close_serial(self) -> None:
        link, self.serial = self.serial, None
        if link:
            link.close()
            self.report(link.name, Status(State.CLOSED))

    def _release(self, sources: Iterable[str], channels: Collection[int] = CHANNELS) -> None:
        with self._lock:
            for source in sources:
                for ends, shown in ((self._shown_ends, True), (self._hidden_ends, False)):
                    for message in ends[source].tie(channels):
                        self._deliver(Entry(time.perf_counter(), message, source, shown))
