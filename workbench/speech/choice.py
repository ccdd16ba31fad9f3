"""Where the Speech tab's controls stand."""

from dataclasses import dataclass

from dsp.methods import DEFAULT_METHOD, METHODS, get_method, make_settings
from dsp.settings import KBPS, RATE, SETTINGS, Settings
from workbench.preferences import Preferences
from workbench.speech.source import Source

RATE_CHOICES = {"auto": "As suits the method", "8000": "8 kHz", "16000": "16 kHz", "own": "The file's own"}


@dataclass(frozen=True)
class Choice:
    method: str
    rate: str
    """One of RATE_CHOICES."""
    values: dict[str, float]
    """Of every setting, so that they survive a visit to a method that does not use them."""
    held_rate: int | None = None
    """Overrides `rate`, so that a point of a sweep is heard as it was measured. It is not remembered."""

    @classmethod
    def remembered(cls, preferences: Preferences) -> "Choice":
        return cls(
            preferences.choice("speech.method", DEFAULT_METHOD, METHODS),
            preferences.choice("speech.rate", "auto", RATE_CHOICES),
            {
                name: it.check(preferences.number(f"speech.{name}", it.default, it.low, it.high))
                for name, it in SETTINGS.items()
            },
        )

    def rate_for(self, source: Source) -> int | None:
        """The rate to code at; None while that is the source's own, and not known yet."""
        if self.held_rate:
            return self.held_rate
        method = get_method(self.method)
        rate = int(self.rate) if self.rate.isdecimal() else None
        # A coded file is opened to hear what it holds, which a lower rate would cut short.
        if self.rate == "own" or (self.rate == "auto" and source.decoded):
            if not source.clips:
                return None
            rate = next(iter(source.clips.values())).source_rate
        if rate is None or (method.rates and rate not in method.rates):
            return method.suited_rate(self._used())
        return rate

    def settings_at(self, rate: int) -> Settings:
        return make_settings(self.method, rate, **self._used())

    def _used(self) -> dict[str, float]:
        return {it.name: self.values[it.name] for it in get_method(self.method).settings}


def settings_label(settings: Settings) -> str:
    """The method and its values; order, block and sample rate only where they are not the default."""
    parts = [settings.method]
    for setting in get_method(settings.method).settings:
        value = getattr(settings, setting.name)
        if setting is KBPS:
            parts[0] += f" {value:g}k"  # as the other codecs are named
        elif setting.name not in ("order", "block") or value != setting.default:
            parts.append(f"{setting.label} {value:g}")
    return ", ".join(parts + [f"{settings.rate / 1000:g} kHz"] * (settings.rate != RATE.default))
