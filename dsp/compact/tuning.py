"""The encoder's trade-offs. They are no part of the format; their values are in tools/compact/recipe.json."""

from typing import NamedTuple


class Tuning(NamedTuple):
    """Powers, weights and worths are natural logarithms."""

    # The noise that a band can bear follows these powers of its own level, its slot's, and its syllable's.
    own_band: float
    own_slot: float
    syllable: float
    spreading: float  # how much a band's neighbours add to its level
    threshold: float  # the level that counts as silence
    # The noise that is added to that at these frequencies.
    noise_150: float
    noise_400: float
    noise_1000: float
    noise_2200: float
    noise_3800: float
    noise_7000: float
    learned: float  # how far the network's correction is followed
    voiced: float  # the weight of error where speech is periodic
    inherited: float  # and where the coming periods will inherit it

    # What errors in the side information are worth, in bits.
    pause_worth: float
    worth_power: float  # how that grows with the share of the spectrum that is coded
    envelope_worth: float
    envelope_tilt: float  # how it falls with frequency
    level_worth: float
    pitch_worth: float
    gain_worth: float
    fineness_worth: float

    pitch_lowpass: float  # how dull the residual is made before periods are compared
    pitch_gain: float  # a factor on the least-squares gain

    fineness: float  # added to the ratio of signal to noise, before the step is chosen from it
    penalty: float  # the price of later pulses, as the search foresees it
    sparse_penalty: float  # how that rises where pulses are few
    sparse_weight: float  # and how the weight of error falls there
    sharpness: float  # how much sharper than an ideal coder's the first attempt is
