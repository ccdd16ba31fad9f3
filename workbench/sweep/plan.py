"""Which settings a sweep tries."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from dsp.methods import METHODS, get_method, implied_method, make_settings
from dsp.settings import RATE, SETTINGS, Settings
from workbench.errors import WorkbenchError
from workbench.files.peers import PEERS, check_peer

MAX_TRIALS = 100_000
# Settings not listed here stay at their defaults.
DEFAULT_AXES: dict[str, Sequence[float]] = {
    "bits": range(1, 9),
    "alpha": (1, 1.5, 2, 3),
    "kbps": (4, 6, 8, 12, 16),
}
_RANGE = re.compile(r"(\d{1,4})\s*-\s*(\d{1,4})")

Axes = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class PeerSettings:
    """One of `PEERS`, at the rate that it is asked for."""

    method: str
    kbps: float


Trial = Settings | PeerSettings


def parse_values(name: str, text: str) -> list[float]:
    """The numbers in a list such as "1-4,6,7.5"."""
    values: list[float] = []
    for item in text.split(","):
        if (ends := _RANGE.fullmatch(item.strip())) and int(ends[1]) <= int(ends[2]):
            values += range(int(ends[1]), int(ends[2]) + 1)
            continue
        try:
            values.append(float(item))
        except ValueError:
            raise WorkbenchError(f"--{name} takes numbers such as 2,3,4 or 2-4, not {text!r}") from None
    return values


def plan(methods: Sequence[str], axes: Axes, rate: int | None) -> list[Trial]:
    """Every combination of the values in `axes` that each method takes, with `DEFAULT_AXES` for the rest.

    `methods` may name peer codecs too. Without any, "kbps" selects `compact` and all else the default method.
    """
    methods = methods or [implied_method(axes)]
    taken = {name for method in methods for name in axis_names(method)}
    for name in axes.keys() - taken:
        raise WorkbenchError(f"--{name} does not apply to {' or '.join(methods)}")
    trials = (trial for method in methods for trial in _trials(method, axes, rate))
    return list(dict.fromkeys(trials))


def common_rate(methods: Sequence[str], axes: Axes) -> int:
    """The lowest sample rate that a trial would pick for itself. Scores at different rates do not compare."""
    own = [trial.rate for trial in plan(methods, axes, None) if isinstance(trial, Settings)]
    return min(own, default=int(RATE.default))


def axis_names(method: str) -> list[str]:
    """The settings along which a method or a peer codec can be swept."""
    if method in PEERS:
        return ["kbps"] if PEERS[method].any_kbps else []
    if method not in METHODS:
        raise WorkbenchError(f"There is no method {method!r}; choose from {', '.join([*METHODS, *PEERS])}")
    return [setting.name for setting in get_method(method).settings]


def trial_values(trial: Trial) -> dict[str, float]:
    """The settings that matter to a trial, by name."""
    names = ["kbps"] if isinstance(trial, PeerSettings) else axis_names(trial.method)
    return {name: getattr(trial, name) for name in names}


def describe(values: Mapping[str, float]) -> str:
    return ", ".join(f"{SETTINGS[name].label} = {value:g}" for name, value in values.items())


def _trials(method: str, axes: Axes, rate: int | None) -> list[Trial]:
    names = axis_names(method)
    if method in PEERS:
        rates = axes["kbps"] if names and "kbps" in axes else PEERS[method].kbps
        return [PeerSettings(method, check_peer(method, kbps)[1]) for kbps in rates]
    # The first setting varies fastest, so that whole curves come out one after another.
    swept = {name: values for name in reversed(names) if (values := axes.get(name, DEFAULT_AXES.get(name)))}
    trials: list[Trial] = []
    for values in product(*swept.values()):
        trials.append(make_settings(method, rate, **dict(zip(swept, values, strict=True))))
        if len(trials) > MAX_TRIALS:
            raise WorkbenchError(f"That is more than the limit of {MAX_TRIALS} settings for one method")
    return trials
