"""What the player is to play, as samples at the device's rate for any stretch of time."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from dsp.live.state import FADE_SECONDS

_RESAMPLER_REACH = 160  # samples at the lower rate; beyond it the filter of soxr's default quality is nil
_NOTICEABLE_GAIN = 0.9


class Track(Protocol):
    """Mono sound. `read` may compute; it is called from the player's threads, within 0 to `length`."""

    @property
    def rate(self) -> int: ...

    @property
    def length(self) -> int: ...

    def read(self, start: int, stop: int) -> np.ndarray: ...


@dataclass(frozen=True)
class Programme:
    """A track, and the route through it from the moment `time`, when it is at `frame`.

    Times count the frames that the device has played; frames are places in the track at the device's rate.
    """

    rate: int
    track: Track | None = None
    reference: Track | None = None
    loop: tuple[float, float] | None = None
    time: int = 0
    frame: int = 0

    @property
    def length(self) -> int:
        return round(self.track.length * self.rate / self.track.rate) if self.track else 0

    @property
    def loop_frames(self) -> tuple[int, int] | None:
        """The part of the loop that lies in the track, if there is one."""
        if self.loop is None:
            return None
        start, stop = (min(round(seconds * self.rate), self.length) for seconds in self.loop)
        return (start, stop) if stop - start >= 2 * FADE_SECONDS * self.rate else None

    @property
    def end(self) -> float:
        """The time at which it is over."""
        return math.inf if self.loop_frames else self.time + max(self.length - self.frame, 0)

    def frame_at(self, time: int) -> int:
        frame = self.frame + max(time - self.time, 0)
        if (loop := self.loop_frames) and frame >= loop[1]:
            return loop[0] + (frame - loop[1]) % (loop[1] - loop[0])
        return min(frame, self.length)

    def anchored(self, time: int) -> Programme:
        """The same route, described from `time` on."""
        return replace(self, time=max(time, self.time), frame=self.frame_at(time))

    def render(self, time: int, count: int) -> tuple[np.ndarray, bool]:
        """Up to `count` samples from `time` on, and whether the level guard turned them down."""
        frame, loop = self.frame_at(time), self.loop_frames
        samples, limited = self._excerpt(frame, min(frame + count, loop[1] if loop else self.length))
        fade = round(self.rate * FADE_SECONDS)
        if loop and self.frame + time - self.time >= loop[1] and (done := frame - loop[0]) < fade:
            # What follows the loop's end fades out over its start.
            overlap = min(fade - done, len(samples))
            onward, _ = self._excerpt(loop[1] + done, loop[1] + done + overlap)
            share = 0.5 + 0.5 * np.cos(np.pi * np.arange(done, done + overlap) / fade)
            samples[:overlap] += share * (onward - samples[:overlap])
        return samples, limited

    def _excerpt(self, start: int, stop: int) -> tuple[np.ndarray, bool]:
        """Frames of the track. They depend on no earlier call, so excerpts join exactly."""
        import soxr

        assert self.track is not None
        rate = self.track.rate
        reach = 0 if rate == self.rate else math.ceil(_RESAMPLER_REACH * max(rate / self.rate, 1))
        stride = rate // math.gcd(rate, self.rate)  # the two rates' samples coincide this often
        first = (start * rate // self.rate - reach) // stride * stride
        samples, limited = self._guarded(first, -(-stop * rate // self.rate) + reach)
        if rate != self.rate:
            samples = soxr.resample(samples, rate, self.rate)
        skipped = start - first * self.rate // rate
        samples = samples[skipped : skipped + stop - start]
        if stop > self.length - (fade := round(self.rate * FADE_SECONDS)) and self.loop_frames:
            samples *= np.clip((self.length - np.arange(start, stop)) / fade, 0, 1)  # it may stop abruptly
        return samples, limited

    def _guarded(self, start: int, stop: int) -> tuple[np.ndarray, bool]:
        from dsp.live import guard

        track, reference = self.track, self.reference
        assert track is not None
        if reference is None or reference is track:
            return read_padded(track, start, stop), False
        first_block = math.floor((start / track.rate - guard.REACH_SECONDS) / guard.BLOCK_SECONDS)
        last_block = math.ceil((stop / track.rate + guard.REACH_SECONDS) / guard.BLOCK_SECONDS)

        def blocks_of(source: Track) -> tuple[np.ndarray, int]:
            first, last = (round(b * guard.BLOCK_SECONDS * source.rate) for b in (first_block, last_block))
            return read_padded(source, first, last), first

        powers = np.empty(last_block - first_block)
        guard.block_powers(*blocks_of(reference), reference.rate, first_block, powers)
        samples, first = blocks_of(track)
        gains = guard.hold_down(samples, first, track.rate, first_block, powers)
        margin = round(guard.REACH_SECONDS / guard.BLOCK_SECONDS)
        return samples[start - first : stop - first], bool(gains[margin:-margin].min() < _NOTICEABLE_GAIN)


def read_padded(track: Track, start: int, stop: int) -> np.ndarray:
    """A finite copy of the samples, with silence beyond the track's ends."""
    samples = np.zeros(stop - start, np.float32)
    first, last = max(start, 0), min(stop, track.length)
    if first < last:
        samples[first - start : last - start] = track.read(first, last)
        samples[~np.isfinite(samples)] = 0.0
    return samples
