"""The talk box: played notes drive the LPC filter of a recording, or of the microphone."""

from dsp.settings import Setting

FORMANTS = Setting(
    "formants", "Formants", "Shift the formants by up to 12 semitones, down for a giant, up for a child",
    -12, 12, 0.0, step=0.1,
)  # fmt: skip
STRIP_NAME = "talkbox-position"  # by which a knob knows the strip of speech
