"""Several channels into one, without losing the sound."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_SILENT_BELOW = 1e-3  # 30 dB under the loudest channel
_INVERTED_BELOW = -0.5  # correlation


@dataclass(frozen=True)
class Mix:
    """An average of channels, each with a sign: 1 as it is, -1 turned over, 0 left out.

    The first channel that is used is never turned over.
    """

    signs: tuple[int, ...]

    @classmethod
    def of_channel(cls, index: int, channels: int) -> "Mix":
        return cls(tuple(int(other == index) for other in range(channels)))

    @classmethod
    def suited_to(cls, products: np.ndarray) -> "Mix":
        """Leave out silent channels and turn over inverted ones, given the sums of channel × channel."""
        energies = np.diag(products)
        sounding = energies >= _SILENT_BELOW * energies.max()
        loudest = int(energies.argmax())
        inverted = products[loudest] < _INVERTED_BELOW * np.sqrt(energies * energies[loudest])
        signs = np.where(inverted, -1, 1) * sounding
        return cls(tuple((signs * signs[sounding.argmax()]).tolist()))

    def apply(self, channels: Sequence[np.ndarray]) -> np.ndarray:
        (_, total), *others = (pair for pair in zip(self.signs, channels, strict=True) if pair[0])
        for sign, channel in others:
            total = total + channel if sign > 0 else total - channel
        return total * np.float32(1 / (1 + len(others))) if others else total

    @property
    def notice(self) -> str:
        """How this differs from a plain average, if it does."""
        sentences = []
        for sign, fate in (
            (0, "silent, and left out of the mix"),
            (-1, "inverted, and turned back for the mix"),
        ):
            if numbers := [str(i + 1) for i, own in enumerate(self.signs) if own == sign]:
                subject = f"Channels {', '.join(numbers)} are" if numbers[1:] else f"Channel {numbers[0]} is"
                sentences.append(f"{subject} {fate}.")
        return " ".join(sentences)
