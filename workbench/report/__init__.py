"""The lab report: an experiment on one clip, as a PDF."""

DEFAULT_BLOCK_NUMBER = 50
