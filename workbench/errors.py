from dsp.errors import CodecError
from midi.errors import MidiError


class WorkbenchError(Exception):
    """Something the user can put right; the message names the cause in one line."""


USER_ERRORS = (WorkbenchError, CodecError, MidiError, OSError)
"""What is reported as a plain message. Anything else is a fault of ours."""


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    text = str(error) or type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(text.splitlines())
