"""Scores of a clip over many settings: the engine, its figures, and its pane in the window."""
