"""Plays one track at a time, and changes to another in place.

The device's thread reads a deck, a ring of prepared samples, and never waits. Two threads of the player
read tracks, which may be slow: one cues the newest request on a spare deck, while the other keeps the
deck that is playing topped up. Public methods may be called from any thread and return at once.
"""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from dsp.live.state import DECK_COUNT, DECK_FRAMES, Record
from workbench.audio.programme import Programme, Track

_CHUNK_SECONDS = 0.25
_LEAST_AHEAD_SECONDS = 0.15
_MOST_AHEAD_SECONDS = 2.0
_TOP_UP_SECONDS = 0.04
_SHORTEST_LOOP_SECONDS = 0.05
_SEEK_LEAP = 1 << 36  # a seek moves time past any that has been played, which tells the kernel to jump


@dataclass
class _Feed:
    """A programme on a deck."""

    programme: Programme
    deck: int
    filled: int
    limited: deque[range] = field(default_factory=lambda: deque(maxlen=64))


class Player:
    def __init__(self, mixer: Record, wake: Callable[[], None] = lambda: None) -> None:
        self._wake = wake
        self.problem = ""  # why the track could not be read
        self._playback = mixer["playback"]
        self._changed = threading.Condition()  # guards all that follows
        self._programme = Programme(int(mixer["rate"]))
        self._feed: _Feed | None = None
        self._cued: Programme | None = self._programme
        self._threads: list[threading.Thread] = []
        self._closed = False

    def set_track(self, track: Track | None, reference: Track | None = None) -> None:
        """Cross-fade to `track` at the same position. It plays at most 3 dB above `reference`."""
        with self._changed:
            self.problem = ""
            self._request(replace(self._from_now(), track=track, reference=reference))
            if (loop := self._programme.loop_frames) and self._programme.frame >= loop[1]:
                self.seek(loop[0] / self._programme.rate)

    def play(self) -> None:
        with self._changed:
            self._stop_if_over()
            self._playback["playing"] = self._programme.length > 0
            self._changed.notify_all()
        self._wake()

    def pause(self) -> None:
        self._playback["playing"] = False

    def seek(self, seconds: float) -> None:
        """Jump. From before a loop the sound runs into it; after its end counts as its start."""
        with self._changed:
            programme = self._programme
            frame = min(max(round(seconds * programme.rate), 0), programme.length)
            if (loop := programme.loop_frames) and frame >= loop[1]:
                frame = loop[0]
            self._request(replace(programme, time=self._now() + _SEEK_LEAP, frame=frame))

    @property
    def playing(self) -> bool:
        """Turns false by itself at the end of the track, which rewinds."""
        with self._changed:
            self._stop_if_over()
            return bool(self._playback["playing"])

    @property
    def position(self) -> float:
        """In seconds."""
        with self._changed:
            return self._from_now().frame / self._programme.rate

    @property
    def loop(self) -> tuple[float, float] | None:
        """The start and end, in seconds, of the part to repeat. Setting it brings the playhead inside."""
        return self._programme.loop

    @loop.setter
    def loop(self, region: tuple[float, float] | None) -> None:
        if region is not None:
            start = max(min(region), 0.0)
            region = start, max(*region, start + _SHORTEST_LOOP_SECONDS)
        with self._changed:
            if region != self.loop:
                self._request(replace(self._from_now(), loop=region))
                if (loop := self._programme.loop_frames) and not loop[0] <= self._programme.frame < loop[1]:
                    self.seek(loop[0] / self._programme.rate)

    @property
    def limiting(self) -> bool:
        """Whether the level guard is turning down what is playing now."""
        with self._changed:
            now = self._now()
            return self.playing and self._feed is not None and any(now in span for span in self._feed.limited)

    def wait_until_cued(self, timeout: float | None = None) -> bool:
        """Block until the latest change is queued for the device. False if the time ran out."""
        with self._changed:
            return self._changed.wait_for(lambda: self._cued is self._programme, timeout)

    def start(self, rate: int) -> None:
        """Begin to prepare sound for a device of this rate; the engine calls it."""
        with self._changed:
            if rate != self._programme.rate:
                position = self.position
                self._request(replace(self._programme, rate=rate))
                self.seek(position)
            if not self._threads:
                self._threads = [
                    threading.Thread(target=self._repeat, args=(step,), name="player", daemon=True)
                    for step in (self._cue_newest, self._top_up)
                ]
                for thread in self._threads:
                    thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(1.0)

    def _now(self) -> int:
        return max(int(self._playback["cursor"]), self._programme.time)

    def _from_now(self) -> Programme:
        self._stop_if_over()
        return self._programme.anchored(self._now())

    def _stop_if_over(self) -> None:
        if self._playback["playing"] and self._now() >= self._programme.end:
            self.pause()
            self.seek(0.0)

    def _request(self, programme: Programme) -> None:
        self._programme = programme
        self._changed.notify_all()

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._closed:
            step()

    def _cue_newest(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._cued is not self._programme)
            programme, start = self._programme, self._now()
            deck = (int(self._playback["wanted"]) + 1) % DECK_COUNT
            if deck == self._playback["current"]:
                deck = (deck + 1) % DECK_COUNT
        feed, began = _Feed(programme, deck, start), time.monotonic()
        # A slow track gets a longer head start, so that its next stretch is ready in time.
        while not self._closed and self._wants_more(
            feed, _LEAST_AHEAD_SECONDS + 2 * (time.monotonic() - began)
        ):
            if self._programme is not programme and not self._wants_more(feed, _LEAST_AHEAD_SECONDS):
                break
            if self._programme is not programme and feed.filled > start:
                return  # too slow to be heard before its successor
            if (prepared := self._prepare(feed)) is None:
                break
            self._store(feed, *prepared)
        with self._changed:
            self._playback["decks"][deck]["start"] = start
            self._playback["decks"][deck]["filled"] = feed.filled
            self._feed, self._cued = feed, programme
            self._playback["wanted"] = deck
            self._changed.notify_all()

    def _top_up(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self.playing)
        time.sleep(_TOP_UP_SECONDS)
        while (feed := self._feed) and self.playing and self._wants_more(feed, _MOST_AHEAD_SECONDS):
            prepared = self._prepare(feed)
            with self._changed:
                if prepared is None or feed is not self._feed or self._closed:
                    return
                self._store(feed, *prepared)
                if self._cued is not self._programme and not self._wants_more(feed, _CHUNK_SECONDS):
                    return  # it is about to be replaced

    def _wants_more(self, feed: _Feed, seconds: float) -> bool:
        programme = feed.programme
        ahead = min(min(seconds, _MOST_AHEAD_SECONDS) * programme.rate, DECK_FRAMES // 2)
        return feed.filled < min(max(self._playback["cursor"], programme.time) + ahead, programme.end)

    def _prepare(self, feed: _Feed) -> tuple[int, np.ndarray, bool] | None:
        """The feed's next samples, their time and whether they were turned down; None if that failed."""
        start = max(feed.filled, int(self._playback["cursor"]))
        if start >= feed.programme.end:
            return start, np.empty(0, np.float32), False
        try:
            return start, *feed.programme.render(start, round(_CHUNK_SECONDS * feed.programme.rate))
        except Exception as error:  # whatever a track raises, the player must outlive it
            logging.getLogger(__name__).exception("A track could not be read")
            if feed.programme.track is self._programme.track:
                self.problem = f"Playback stopped: {error}"
                self.pause()
            return None

    def _store(self, feed: _Feed, start: int, samples: np.ndarray, limited: bool) -> None:
        deck = self._playback["decks"][feed.deck]
        before_wrap, after_wrap = np.split(samples, [DECK_FRAMES - start % DECK_FRAMES])
        deck["samples"][start % DECK_FRAMES :][: len(before_wrap)] = before_wrap
        deck["samples"][: len(after_wrap)] = after_wrap
        deck["filled"] = feed.filled = start + len(samples)
        if limited:
            feed.limited.append(range(start, feed.filled))
