"""Sound in and out: one output stream for the whole program, and the microphone."""
