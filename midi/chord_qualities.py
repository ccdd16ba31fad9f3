"""The vocabulary: every chord is a core, such as a seventh chord, plus the tensions that this core admits.

Costs say how unusual a reading is, roughly as negative log odds; they only matter in comparison.
"""

from dataclasses import dataclass
from functools import cache

from midi.spelling import degree_fifths, pitch_class


@dataclass(frozen=True)
class Quality:
    """A chord without its root note: `suffix` follows the root in its symbol."""

    suffix: str
    family: str  # triad, 6, 7, maj7, m7, m7♭5, dim7, sus, aug or 5
    core: str  # the Harte shorthand of the chord without its tensions
    degrees: tuple[str, ...]  # "1", "♭3", "5" ...; an omitted fifth is listed too
    tensions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Core:
    pattern: str  # the suffix; {} takes 7, 9, 11 or 13
    family: str
    harte: str
    degrees: str  # above the root; a natural fifth may be left out
    cost: float
    tensions: dict[str, float]
    fifthless: float = 0.4  # the cost of leaving the fifth out


_DOMINANT = {"9": 0.3, "♭9": 0.6, "♯9": 0.6, "11": 2.0, "♯11": 0.7, "13": 0.3, "♭13": 0.9}
_ALTERED = {"9": 0.4, "♭9": 0.5, "♯9": 0.5}

CORES = (
    Core("", "triad", "maj", "3 5", 0.0, {"9": 0.9, "11": 2.0, "♯11": 2.2, "♭9": 3.6, "♯9": 3.8}, 1.2),
    Core("m", "triad", "min", "♭3 5", 0.0, {"9": 1.1, "11": 1.6, "♭13": 3.4}, 1.2),
    Core("dim", "triad", "dim", "♭3 ♭5", 0.6, {"9": 3.0, "11": 3.0}),
    Core("aug", "aug", "aug", "3 ♯5", 0.8, {"9": 2.0}),
    Core("sus4", "sus", "sus4", "4 5", 0.9, {"9": 1.2, "♭9": 2.4, "13": 2.6}, 9.0),
    Core("sus2", "sus", "sus2", "2 5", 0.9, {"♯11": 2.6}, 9.0),
    Core("6sus2", "sus", "sus2(6)", "2 5 6", 2.6, {"♯11": 0.8}, 2.0),
    Core("6", "6", "maj6", "3 5 6", 1.0, {"9": 0.2, "♯11": 0.6, "11": 3.2}, 1.3),
    Core("m6", "6", "min6", "♭3 5 6", 1.1, {"9": 0.4, "11": 2.2}, 1.9),
    Core("{}", "7", "7", "3 5 ♭7", 0.4, _DOMINANT),
    Core("{}♯5", "7", "aug(b7)", "3 ♯5 ♭7", 1.2, _ALTERED | {"♯11": 0.8}),
    Core("{}♭5", "7", "7(*5,b5)", "3 ♭5 ♭7", 1.4, {"9": 0.5, "♭9": 0.7, "♯9": 0.7}),
    Core("maj{}", "maj7", "maj7", "3 5 7", 0.5, {"9": 0.3, "♯11": 0.7, "13": 0.5, "11": 2.6, "♯9": 2.4}),
    Core("maj{}♯5", "maj7", "aug(7)", "3 ♯5 7", 1.7, {"9": 0.5, "♯11": 0.8, "13": 1.6}),
    Core("m{}", "m7", "min7", "♭3 5 ♭7", 0.4, {"9": 0.3, "11": 0.4, "13": 1.0, "♭13": 3.1, "♭9": 3.0}),
    Core("m(maj{})", "maj7", "minmaj7", "♭3 5 7", 1.4, {"9": 0.3, "11": 0.7, "13": 0.7}),
    Core("m{}♭5", "m7♭5", "hdim7", "♭3 ♭5 ♭7", 0.8, {"9": 0.7, "11": 0.5, "♭13": 2.5, "♭9": 2.8}),
    Core("dim7", "dim7", "dim7", "♭3 ♭5 ♭♭7", 0.9, {"9": 1.2, "11": 1.4, "♭13": 1.4, "7": 1.2}),
    Core("dim(maj{})", "dim7", "dim(7)", "♭3 ♭5 7", 2.4, {"9": 0.6, "11": 0.8, "♭13": 1.0}),
    Core("{}sus4", "sus", "sus4(b7)", "4 5 ♭7", 1.0, {"9": 0.4, "13": 0.4, "♭9": 1.1, "♭13": 2.4}, 0.7),
    Core("7sus2", "sus", "sus2(b7)", "2 5 ♭7", 2.0, {}, 0.9),
    Core("maj{}sus4", "sus", "sus4(7)", "4 5 7", 2.9, {"9": 0.8, "13": 1.0}, 1.5),
    Core("maj7sus2", "sus", "sus2(7)", "2 5 7", 2.0, {}, 0.9),
    Core("{}(no3)", "7", "7(*3)", "5 ♭7", 2.1, {"9": 0.1, "♭9": 0.6, "♯11": 0.3, "13": 0.4, "♭13": 0.9}, 0.8),
    Core("m{}♭5(no3)", "m7♭5", "hdim7(*b3)", "♭5 ♭7", 3.1, {"9": 0.5, "11": 0.0, "♭13": 0.8}),
    Core("maj{}(no3)", "maj7", "maj7(*3)", "5 7", 2.1, {"9": 0.2, "♯11": 0.5, "13": 0.4}, 0.8),
    Core("5", "5", "5", "5", 0.5, {}, 9.0),
)


@cache
def semitones(degree: str) -> int:
    return pitch_class(degree_fifths(degree))


def plain_quality(harte: str) -> Quality:
    """The quality that a Harte shorthand names, with no tensions."""
    return _quality(next(core for core in CORES if core.harte == harte), ())


@cache
def interpret(intervals: frozenset[int]) -> tuple[float, Quality] | None:
    """The least unusual quality, and its cost, that accounts for all these semitones above a root."""
    found = []
    for core in CORES:
        tones = {semitones(degree) for degree in core.degrees.split()}
        missing = tones - intervals
        tensions = tuple(sorted((t for t in core.tensions if semitones(t) in intervals), key=_height))
        if missing - {7} or intervals - tones - {0} - {semitones(tension) for tension in tensions}:
            continue
        cost = core.cost + sum(core.tensions[tension] for tension in tensions)
        cost += core.fifthless if missing else 0.0
        if "9" in tensions and ("♭9" in tensions or "♯9" in tensions):
            cost += 4.0
        if {"13", "♭13"} <= set(tensions) or {"11", "♯11"} <= set(tensions):
            cost += 4.0
        found.append((cost, _quality(core, tensions)))
    return min(found, key=lambda reading: reading[0], default=None)


def _height(degree: str) -> tuple[int, int]:
    return int(degree.lstrip("♭♯")), semitones(degree)


def _quality(core: Core, tensions: tuple[str, ...]) -> Quality:
    degrees = ("1", *core.degrees.split(), *tensions)
    return Quality(_suffix(core, tensions), core.family, core.harte, degrees, tensions)


def _suffix(core: Core, tensions: tuple[str, ...]) -> str:
    natural = [tension for tension in tensions if tension.isdigit()]
    altered = "".join(tension for tension in tensions if not tension.isdigit())
    if "{}" in core.pattern:
        # The highest natural tension stands for those below it.
        stem, bracket, omitted = core.pattern.format(natural[-1] if natural else "7").partition("(no")
        return stem + altered + bracket + omitted
    stem, added = core.pattern, list(tensions)
    if core.family == "6" and "9" in added:
        stem += "/" + added.pop(0)
    if not added:
        return stem
    if stem[-1:].isdigit() and not any(tension.isdigit() for tension in added):
        return stem + altered
    if not stem and len(added) == 1:
        return f"add{added[0]}"
    names = ",".join("maj7" if tension == "7" else tension for tension in added)
    return f"{stem}({names})" if core.family == "dim7" else f"{stem}(add{names})"
