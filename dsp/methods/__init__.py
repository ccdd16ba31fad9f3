"""The registry. A method is the module of its name in this package, whose `METHOD` is a `Method`."""

from collections.abc import Container
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from dsp.errors import SettingError
from dsp.settings import RATE, Settings

if TYPE_CHECKING:
    from dsp.method import Method


class Entry(NamedTuple):
    number: int  # stored in files: never reuse one
    summary: str


METHODS = {
    "direct": Entry(0, "The waveform itself, through the block quantizer"),
    "residual": Entry(1, "Exact predictor coefficients, and the quantized residual"),
    "lpc": Entry(2, "Both the coefficients and the residual are quantized"),
    "closed-loop": Entry(3, "Predicts from decoded samples, so that errors never build up"),
    "vocoder": Entry(4, "Buzz or noise through the filter, at 2.4 kbit/s"),
    "compact": Entry(5, "The best speech per bit, from 2 to 32 kbit/s"),
}
DEFAULT_METHOD = "lpc"


def implied_method(setting_names: Container[str]) -> str:
    """The method for a user who gives these settings and names none."""
    return "compact" if "kbps" in setting_names else DEFAULT_METHOD


def module_name(method: str) -> str:
    if method not in METHODS:
        raise SettingError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return f"{__name__}.{method.replace('-', '_')}"


def get_method(name: str) -> "Method[Any]":
    method: Method[Any] = import_module(module_name(name)).METHOD
    return method


def make_settings(method: str | None = None, rate: int | None = None, **values: float | None) -> Settings:
    """Check a choice of settings. What is None takes its default; the rate then suits the method."""
    given = {name: value for name, value in values.items() if value is not None}
    if method is None:
        method = implied_method(given)
    chosen = get_method(method)
    declared = {setting.name: setting for setting in chosen.settings}
    for name in given.keys() - declared.keys():
        takes = ", ".join(declared) or "no settings"
        raise SettingError(f"{name} does not apply to the {method} method, which takes {takes}")
    checked: dict[str, Any] = {name: it.check(given.get(name, it.default)) for name, it in declared.items()}
    rate = chosen.suited_rate(checked) if rate is None else int(RATE.check(rate))
    if chosen.rates and rate not in chosen.rates:
        allowed = " or ".join(map(str, chosen.rates))
        raise SettingError(f"the {method} method works at a sample rate of {allowed} Hz, not {rate} Hz")
    return Settings(method, rate, **checked)


def used_values(settings: Settings) -> dict[str, float]:
    """The values that the method declares, by name."""
    return {it.name: getattr(settings, it.name) for it in get_method(settings.method).settings}
