"""The one error that this package raises."""


class MidiError(Exception):
    """A MIDI file, port or recording cannot be used. The message is one line that names the cause."""
