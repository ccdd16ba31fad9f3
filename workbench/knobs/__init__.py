"""MIDI learn: a knob or a pedal can move any slider or switch that has a name."""
