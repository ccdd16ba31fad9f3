"""The buzz-and-noise vocoder, stage by stage.

    samples -> pitch.track, envelope.measure -> coding -> bitstream
    bitstream -> coding -> envelope.filters -> synthesis.speak -> samples

Arrays of per-frame values hold one frame per column, so that loops run across frames and vectorise.
"""
