class CodecError(ValueError):
    """Something cannot be coded or decoded; the message names the cause in one line."""


class SettingError(CodecError):
    """A setting is out of range or does not apply to the method."""


class FormatError(CodecError):
    """The bytes are not a whole .lpcw file that this version can read."""


def require_intact(condition: object, what: str) -> None:
    """Guard a value read from a file: kernels do not check bounds, and a checksum can be forged."""
    if not condition:
        raise FormatError(f"the .lpcw data is damaged: {what}")
