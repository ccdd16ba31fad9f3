"""Speech codecs: samples in, samples or bytes out."""

from typing import TYPE_CHECKING, Any

from dsp.errors import CodecError, FormatError, SettingError

if TYPE_CHECKING:
    from dsp.codec import decode, encode

__all__ = ["CodecError", "FormatError", "SettingError", "decode", "encode"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that reading the settings does not cost numpy and numba.
    if name in ("encode", "decode"):
        from dsp import codec

        return getattr(codec, name)
    raise AttributeError(f"module 'dsp' has no attribute {name!r}")
