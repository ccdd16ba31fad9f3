"""Audio in and out of files: reading any format, safe writing, and other codecs to compare with."""
