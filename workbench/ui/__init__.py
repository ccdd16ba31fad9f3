"""The window's frame, its look, and the widgets that every tab shares."""
