"""The jam display: sources, the model that follows them, and the views that a band reads."""
