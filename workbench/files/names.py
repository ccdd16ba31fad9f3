"""What files are called."""

AUDIO_ENDINGS = (
    *("wav", "flac", "mp3", "m4a", "ogg", "opus", "webm", "aac", "aif", "aiff", "aifc", "amr", "au", "caf"),
    *("3gp", "mka", "mp4", "oga", "rf64", "sph", "w64", "wma", "wv"),
)
"""For finding files in folders and dialogs. A file that is named directly is opened whatever its ending."""


def printable(name: str) -> str:
    """A name with a mark in place of each character that cannot be drawn, such as a stray byte."""
    return "".join(character if character.isprintable() else "\ufffd" for character in name)
