"""Waveforms reduced to what a screen can show: the lowest and highest value in each column of pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from dsp.arrays import Floats
from dsp.method import SEGMENT_SAMPLES

if TYPE_CHECKING:
    from workbench.audio.programme import Track


@dataclass(frozen=True, eq=False)
class Curve:
    start: float
    stop: float
    """In seconds."""
    extremes: Floats
    """Shape (2, columns); NaN where nothing is known yet."""


def trace(
    track: "Track", view: tuple[float, float], columns: int, focus: float, before: Curve | None
) -> Iterator[tuple[Curve, bool]]:
    """Yield the curve, and whether it is whole, after each stretch; the nearest to `focus` come first.

    Columns not reached yet keep what `before` had there, so a wide view does not flicker during a drag.
    """
    edges = np.linspace(view[0] * track.rate, view[1] * track.rate, columns + 1).clip(0, track.length)
    extremes = _carried_over(before, view, columns)
    per_stretch = max(1, int(SEGMENT_SAMPLES * columns / max(edges[-1] - edges[0], 1)))
    stretches = list(pairwise([*range(0, columns, per_stretch), columns]))
    stretches.sort(key=lambda it: max(edges[it[0]] - focus * track.rate, focus * track.rate - edges[it[1]]))
    for done, (first, last) in enumerate(stretches, 1):
        extremes[:, first:last] = _extremes(track, edges[first : last + 1])
        yield Curve(*view, extremes.copy()), done == len(stretches)


def _extremes(track: "Track", edges: Floats) -> Floats:
    start = min(int(edges[0]), track.length - 1)
    samples = track.read(start, min(int(edges[-1]) + 2, track.length))
    edges = edges - start
    # Each column reaches the line's height at both of its edges, which joins it to its neighbours.
    whole = np.minimum(edges.astype(int), len(samples) - 1)
    left, right = samples[whole], samples[np.minimum(whole + 1, len(samples) - 1)]
    at_edges = left + (edges - whole) * (right - left)
    inside = whole[1:] > whole[:-1]
    firsts = np.minimum(whole + 1, len(samples) - 1)
    found = []
    for pick in (np.minimum, np.maximum):
        of_edges = pick(at_edges[:-1], at_edges[1:])
        found.append(pick(of_edges, np.where(inside, pick.reduceat(samples, firsts)[:-1], of_edges)))
    return np.array(found)


def _carried_over(before: Curve | None, view: tuple[float, float], columns: int) -> Floats:
    extremes = np.full((2, columns), np.nan, np.float32)
    if before is not None:
        had = before.extremes.shape[1]
        times = view[0] + (np.arange(columns) + 0.5) * (view[1] - view[0]) / columns
        places = np.floor((times - before.start) / (before.stop - before.start) * had)
        known = (places >= 0) & (places < had)
        extremes[:, known] = before.extremes[:, places[known].astype(int)]
    return extremes
