"""A steady key from the network's moment-by-moment opinions."""

import math

import numpy as np

from midi.harmony_features import Floats
from midi.spelling import KEYS, Key, pitch_class

_RELATIVE_MINORS = 12 + (np.arange(12) + 9) % 12  # for each major key, its place in KEYS


class KeyTracker:
    """The signature is settled first, as it decides the spelling; major or minor then moves more slowly."""

    SIGNATURE_SECONDS = 4.0
    SIGNATURE_LEAD = 0.2  # by how much a rival must be likelier
    FIRST_GUESS = 0.35  # no key is shown until one is this likely
    MODE_SECONDS = 30.0
    MODE_LEAD = 0.25

    def __init__(self) -> None:
        self.key: Key | None = None
        self._time = -math.inf
        self._signatures = np.zeros(12)
        self._keys = np.zeros(24)
        self._moments = 0

    def step(self, time: float, keys: Floats) -> Key | None:
        """The key to show, given the probabilities of the keys in the order of `KEYS`."""
        gap, self._time = min(time - self._time, 1.0), time
        self._moments += 1
        # At first there is nothing to be steady about, so the newest opinion counts for much.
        eager = 1 / self._moments
        signatures = keys[:12] + keys[_RELATIVE_MINORS]
        self._signatures += max(gap / self.SIGNATURE_SECONDS, eager) * (signatures - self._signatures)
        self._keys += max(gap / self.MODE_SECONDS, eager) * (keys - self._keys)

        major = int(self._signatures.argmax())
        shown = None if self.key is None else pitch_class(self.key.signature)
        if shown is None and self._signatures[major] < self.FIRST_GUESS:
            return None
        if shown is not None and self._signatures[major] - self._signatures[shown] < self.SIGNATURE_LEAD:
            major = shown
        minor = int(_RELATIVE_MINORS[major])
        lean = (self._keys[minor] - self._keys[major]) / (self._keys[minor] + self._keys[major] + 1e-9)
        if major != shown or abs(lean) > self.MODE_LEAD:
            self.key = KEYS[minor if lean > 0 else major]
        return self.key
