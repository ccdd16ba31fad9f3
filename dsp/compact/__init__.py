"""The stages of the `compact` method, one a file. See docs/compact.md."""
