"""Where in the clip the user is: the playhead, the loop and the part in view. All times are in seconds."""

from psygnal import Signal

from workbench.audio.player import Player

# A long clip opens on its start, at a scale where speech can be seen.
FIRST_VIEW_SECONDS = 10.0
_NARROWEST_VIEW_SECONDS = 0.004


class Timeline:
    view_changed = Signal()
    loop_changed = Signal()
    playing_changed = Signal()
    moved = Signal()
    """The playhead has: on a seek, and about 30 times a second while it plays."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.duration = 1.0
        self.view = (0.0, 1.0)
        self.position = 0.0
        self.playing = False
        self._play_when_open = False  # Space may be pressed before the first clip has been read
        self.looping = True
        self.region: tuple[float, float] | None = None
        """What repeats while `looping`; None is the whole clip."""

    @property
    def repeated(self) -> tuple[float, float] | None:
        """The region, unless repeating is off: it is then out of sight, and counts for nothing."""
        return self.region if self.looping else None

    def reset(self, duration: float) -> None:
        self.duration = duration
        self.select(None)
        self.seek(0)
        self.show(0, FIRST_VIEW_SECONDS)
        if self._play_when_open:
            self.play()

    def play(self) -> None:
        self._player.play()
        self.follow()
        self._play_when_open = not self.playing

    def pause(self) -> None:
        self._player.pause()
        self.follow()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def seek(self, seconds: float) -> None:
        """A place outside the region gives the region up."""
        seconds = min(max(seconds, 0), self.duration)
        if self.region and not self.region[0] <= seconds < self.region[1]:
            self.select(None)
        self._player.seek(seconds)
        self._move_to(seconds, keep_in_view=True)

    def follow(self) -> None:
        """Catch up with the player. The view turns the page when the playhead leaves it."""
        if self.playing != self._player.playing:
            self.playing = not self.playing
            self.playing_changed.emit()
        self._move_to(self._player.position, keep_in_view=self.view[0] <= self.position <= self.view[1])

    def select(self, region: tuple[float, float] | None) -> None:
        self.region = region and (max(min(region), 0), min(max(region), self.duration))
        self.set_looping(self.looping or region is not None)

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self._player.loop = (self.region or (0, self.duration)) if looping else None
        self.loop_changed.emit()

    def show(self, start: float, width: float) -> None:
        width = min(max(width, _NARROWEST_VIEW_SECONDS), self.duration)
        start = min(max(start, 0), self.duration - width)
        if (start, start + width) != self.view:
            self.view = (start, start + width)
            self.view_changed.emit()

    def zoom(self, factor: float, around: float | None = None) -> None:
        """A factor above 1 magnifies. What is at `around`, or else at the playhead, stays where it is."""
        start, stop = self.view
        around = min(max(self.position, start), stop) if around is None else around
        factor = min(factor, (stop - start) / _NARROWEST_VIEW_SECONDS)
        self.show(around - (around - start) / factor, (stop - start) / factor)

    def _move_to(self, seconds: float, keep_in_view: bool) -> None:
        if seconds != self.position:
            self.position = seconds
            start, stop = self.view
            if keep_in_view and not start <= seconds <= stop:
                self.show(seconds - 0.02 * (stop - start), stop - start)
            self.moved.emit()
