"""Rate control: one sharpness for a long stretch of the clip, such that the file just fits its size.

Noise is then equally audible throughout, and pauses leave their bits to the speech. Segments are coded in
waves, each of which corrects the estimate for the next, so that few need coding twice. Nothing here depends
on the number of threads.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from dsp import container
from dsp.arrays import Floats
from dsp.compact import encoder, payload
from dsp.compact.analysis import analyse
from dsp.compact.layout import Coded
from dsp.compact.tables import Tables
from dsp.compact.weighting import weigh
from dsp.parallel import Runner
from dsp.settings import Settings

_GROUP = 24  # segments that share out their bits: two minutes
_SHARPNESS = np.arange(-14, 30.1, 0.25)
_LOG_RATIOS = np.arange(-40, 10, 0.5)
_BITS = np.log1p(np.exp(np.add.outer(_SHARPNESS, _LOG_RATIOS + 0.25))) / np.log(4)
_IDEAL_SHARE = 0.85  # of the bits, that an ideal coder would need
_AIM, _GOOD, _ENOUGH = 0.993, 0.985, 0.975  # shares of the budget
_ROUNDS = 14
_THRIFTS = (1, 4, 32, 1000)


class Segment:
    """One segment, analysed once and then coded as often as it takes."""

    def __init__(self, clip: Floats, tables: Tables, span: range) -> None:
        self.tables, self.analysis = tables, analyse(clip, span, tables.rate)
        self.weighting = weigh(self.analysis, tables)
        ratios = self.weighting.ratios
        places = np.clip((np.log(ratios.ravel() + 1e-30) - _LOG_RATIOS[0]) * 2, 0, len(_LOG_RATIOS) - 1)
        widths = np.repeat(self.weighting.widths, ratios.shape[1])
        shares = np.bincount(places.astype(np.intp), widths, len(_LOG_RATIOS))
        self.ideal = (_BITS * shares).sum(1) * (tables.rate / 100 / 8)
        """At each of _SHARPNESS, the bytes that an ideal coder would spend on noise with these spectra."""

    def start_over(self, nominal: float, thrift: float) -> None:
        """Have the side information chosen afresh, for that sharpness."""
        self._plan = cache(
            partial(encoder.make_plan, self.analysis, self.weighting, nominal, thrift, self.tables)
        )
        self.sharpness, self._staggered = nominal + self.tables.tuning.sharpness, False

    def move(self, change: float, staggered: bool) -> None:
        self.sharpness = min(max(self.sharpness + change, _SHARPNESS[0]), _SHARPNESS[-1])
        self._staggered = staggered

    def quantize(self) -> Coded:
        return encoder.quantize(self._plan(), self.sharpness, self._staggered, self.tables)

    def code(self) -> None:
        self.payload = payload.pack(self.quantize(), self.tables)


def estimate(clip: Floats, span: range, tables: Tables) -> Coded:
    """One segment at about the bit rate, in one pass."""
    segment = Segment(clip, tables, span)
    segment.start_over(nominal_sharpness(segment.ideal, bytes_for(len(span), tables)), 1)
    return segment.quantize()


def encode(
    clip: Floats, spans: Sequence[range], settings: Settings, tables: Tables, run: Runner
) -> Iterator[bytes]:
    """Every segment's payload, such that the whole file takes no more than the bit rate allows."""
    groups = -(-len(spans) // _GROUP)
    spare = -container.file_size(settings, len(clip), []) - 1e-3  # a hair under, in spite of rounding
    for group in range(groups):
        own = spans[group * len(spans) // groups : (group + 1) * len(spans) // groups]
        share = bytes_for(own[-1].stop - own[0].start, tables)
        quiet = Runner(run.threads)
        segments = list(quiet(partial(Segment, clip, tables), own))
        # What earlier groups left over is spent a little at a time, lest silence buy a burst of fine coding.
        budget = share + min(spare, share / 20)
        fitter = Fitter(segments, budget, quiet)
        for done in fitter.fit():
            if run.progress:
                run.progress((group + done) / groups)
        spare += share - stored_size(fitter.best)
        yield from fitter.best


def bytes_for(count: int, tables: Tables) -> float:
    return tables.kbps * 125 * count / tables.rate


def nominal_sharpness(ideal: Floats, budget: float) -> float:
    """The sharpness for which the side information is chosen, once."""
    return _solve(ideal, _IDEAL_SHARE * budget)


def _solve(sizes: Floats, wanted: float) -> float:
    """The sharpness at which a curve of sizes reaches `wanted`."""
    return float(np.interp(np.log(max(wanted, 1e-3)), np.log(sizes), _SHARPNESS))


class Fitter:
    """Codes a group of segments to a budget of bytes."""

    def __init__(self, segments: list[Segment], budget: float, run: Runner) -> None:
        self.segments, self.budget, self.run = segments, budget, run
        self.nominal = nominal_sharpness(_ideal(segments), budget)
        self.best: list[bytes] = []

    def fit(self) -> Iterator[float]:
        """Leave the payloads in `best`, yielding the fraction done now and then."""
        for thrift in _THRIFTS:
            yield from self._first_pass(thrift)
            yield from self._correct()
            # A clip may be too short even for its header, and no thrift will help that.
            if stored_size(self.best) <= self.budget or self.budget < 20:
                break
        yield 1.0

    def _first_pass(self, thrift: float) -> Iterator[float]:
        for segment in self.segments:
            segment.start_over(self.nominal, thrift)
        waiting = self.segments[::3] + self.segments[1::3] + self.segments[2::3]
        # A short last segment says little about the others, so it goes last.
        waiting.sort(key=lambda it: it.analysis.count < self.segments[0].analysis.count)
        done: list[Segment] = []
        while waiting:
            count = max(2, len(waiting) // 6 * 2)
            if done:
                sharpness = self._for_the_rest(done, waiting)
                for segment in waiting[:count]:
                    segment.sharpness = sharpness
            self._code(waiting[:count])
            done, waiting = done + waiting[:count], waiting[count:]
            yield 0.95 * len(done) / len(self.segments)

    def _for_the_rest(self, done: list[Segment], waiting: list[Segment]) -> float:
        """The sharpness that would use up the budget, but near to what would have suited all."""
        spent = stored_size(it.payload for it in done)
        excess = spent / sum(float(np.interp(it.sharpness, _SHARPNESS, it.ideal)) for it in done)
        even = _solve(_ideal(self.segments) * excess, _AIM * self.budget)
        return min(max(_solve(_ideal(waiting) * excess, _AIM * self.budget - spent), even - 0.4), even + 0.4)

    def _correct(self) -> Iterator[float]:
        """Code just enough segments again to make up the difference, by the secant method."""
        slopes = np.gradient(np.log(_ideal(self.segments)), _SHARPNESS)
        slope = 1.1 * max(float(np.interp(self.nominal, _SHARPNESS, slopes)), 0.05)
        size, crossings, missed = self._keep_best(), 0, 0.0
        for attempt in range(_ROUNDS):
            missing = (_AIM - 0.001 * attempt) * self.budget - size
            chosen = self._to_move(missing)
            crossings, missed = crossings + (missing * missed < 0), missing
            if not chosen or crossings > 3 or self._fills(size, _GOOD if attempt < 3 else _ENOUGH):
                break
            before = sum(len(it.payload) for it in chosen)
            change = math.log(max(1 + missing / before, 0.1))
            move = min(max(change / slope, -4), 4)
            for segment in chosen:
                segment.move(move, staggered=False)
            self._code(chosen)
            if abs(change) > 0.015:  # smaller changes drown in the search's own scatter
                achieved = math.log(sum(len(it.payload) for it in chosen) / before) / move
                slope = min(max(achieved, slope / 3), slope * 3)
            size = self._keep_best()
            yield 0.95
        # A size that keeps jumping across the budget is that of steady sound.
        if crossings and not self._fills(stored_size(self.best), _ENOUGH):
            yield from self._bisect()

    def _bisect(self) -> Iterator[float]:
        """Slower than the secant method, since it moves every segment, but it needs no smooth curve."""
        move, bracketed = 0.0, False
        for _ in range(_ROUNDS):
            for segment in self.segments:
                segment.move(move, staggered=True)
            self._code(self.segments)
            size = self._keep_best()
            if self._fills(size, _ENOUGH):
                break
            bracketed |= move * (self.budget - size) < 0
            move = math.copysign(abs(move) / 2 if bracketed else abs(move) + 0.25, self.budget - size)
            yield 0.95

    def _fills(self, size: int, share: float) -> bool:
        return share * self.budget <= size <= self.budget

    def _to_move(self, missing: float) -> list[Segment]:
        """Those that lie furthest the other way, in pairs, until each need change by only a twelfth."""
        limit = _SHARPNESS[-1 if missing > 0 else 0]
        movable = sorted(
            (it for it in self.segments if it.sharpness != limit), key=lambda it: it.sharpness * missing
        )
        sizes = np.cumsum([len(it.payload) for it in movable])
        return movable[: int(np.searchsorted(sizes, 12 * abs(missing))) // 2 * 2 + 2]

    def _keep_best(self) -> int:
        """Returns the size of the latest payloads."""

        def rank(payloads: list[bytes]) -> tuple[bool, float]:
            return stored_size(payloads) > self.budget, abs(stored_size(payloads) - self.budget)

        latest = [it.payload for it in self.segments]
        self.best = min(self.best or latest, latest, key=rank)
        return stored_size(latest)

    def _code(self, segments: list[Segment]) -> None:
        list(self.run(Segment.code, segments))


def stored_size(payloads: Iterable[bytes]) -> int:
    return sum(container.segment_size(len(it)) for it in payloads)


def _ideal(segments: list[Segment]) -> Floats:
    return np.sum([it.ideal for it in segments], axis=0)
