"""From MIDI bytes to notes to harmony, and the sources that deliver them."""

from midi.chords import Chord, name_chord
from midi.errors import MidiError
from midi.spelling import Key

__all__ = ["Chord", "Key", "MidiError", "name_chord"]
