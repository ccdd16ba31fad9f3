"""Where messages come from: MIDI ports, a serial line, a file. Each source runs on a thread of its own."""
