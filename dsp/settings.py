"""The settings that methods choose from. Sliders, flags and sweep axes derive from them."""

from dataclasses import dataclass
from numbers import Real
from typing import cast

from dsp.errors import SettingError


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    help: str
    low: float
    high: float
    default: float
    step: float = 1
    """A slider's resolution. Where it is 1, only whole numbers are accepted."""

    @property
    def whole(self) -> bool:
        return self.step == 1

    def check(self, value: object) -> float:
        """The value as a file stores it, or a SettingError that gives the range."""
        if isinstance(value, Real) and self.low <= cast(float, value) <= self.high:
            number = float(value)
            if not self.whole:
                return float(f"{number:.6g}")  # what survives a 32-bit float
            if number.is_integer():
                return int(number)
        kind = "a whole number" if self.whole else "a number"
        raise SettingError(f"{self.name} must be {kind} from {self.low:g} to {self.high:g}, not {value!r}")


BITS = Setting("bits", "r", "Bits per quantized value", 1, 16, 4)
ALPHA = Setting("alpha", "alpha", "The quantizer's reach, in standard deviations", 0.5, 8, 3.0, step=0.05)
KBPS = Setting("kbps", "kbit/s", "Bit rate of the whole file, in kbit/s", 2, 32, 8.0, step=0.1)
ORDER = Setting("order", "Order", "Past samples from which each one is predicted", 2, 32, 10)
BLOCK = Setting("block", "Block", "Samples per block", 40, 1024, 160)
SETTINGS = {setting.name: setting for setting in (BITS, ALPHA, KBPS, ORDER, BLOCK)}

RATE = Setting("rate", "Rate", "Sample rate at which the clip is coded, in Hz", 1000, 384000, 8000)


@dataclass(frozen=True)
class Settings:
    """One checked choice of method and values, good as a cache key. Made by `dsp.methods.make_settings`.

    Values that the method does not use keep their defaults.
    """

    method: str
    rate: int
    bits: int = int(BITS.default)
    alpha: float = ALPHA.default
    kbps: float = KBPS.default
    order: int = int(ORDER.default)
    block: int = int(BLOCK.default)
