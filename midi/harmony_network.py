"""The trained network, in numpy. `tools/train_harmony.py` makes its weights.

One small LSTM runs twelve times side by side, each copy seeing the notes from another root. So the network
treats all keys exactly alike, and every example teaches it all twelve.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from midi.harmony_features import ROWS, SCALARS, Floats

WEIGHTS = Path(__file__).with_name("harmony_weights.npz")
# Harte shorthands, in the order of the network's outputs.
QUALITIES = (
    *("maj", "min", "dim", "aug", "sus2", "sus4", "maj6", "min6"),
    *("7", "maj7", "min7", "hdim7", "dim7", "minmaj7", "sus4(b7)"),
)
NO_CHORD = 12 * len(QUALITIES)
# The columns that follow the qualities in each root's output.
NOTHING, BASS, MAJOR_KEY, MINOR_KEY, OUTPUTS = range(len(QUALITIES), len(QUALITIES) + 5)

ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12
# For each root, the features with every row turned so that this root comes first.
FROM_EACH_ROOT = np.hstack(
    [*(ROTATIONS + 12 * row for row in range(ROWS)), np.tile(12 * ROWS + np.arange(SCALARS), (12, 1))]
)


@dataclass(frozen=True)
class Beliefs:
    """Probabilities."""

    chords: Floats  # at root * len(QUALITIES) + quality, and at NO_CHORD
    bass: Floats  # by pitch class
    keys: Floats  # in the order of `spelling.KEYS`


class Network:
    def __init__(self) -> None:
        self._weights = _load(WEIGHTS)
        self._hidden = np.zeros((12, self._weights["memory.weight_hh_l0"].shape[0]), np.float32)
        self._cell = np.zeros_like(self._hidden)

    def step(self, features: Floats) -> Beliefs:
        weights = self._weights
        seen = np.maximum(self._linear("see", features[FROM_EACH_ROOT]), 0)
        gates = seen @ weights["memory.weight_ih_l0"] + self._hidden @ weights["memory.weight_hh_l0"]
        gates += weights["memory.bias_ih_l0"] + weights["memory.bias_hh_l0"]
        gates = gates.reshape(12, 4, -1).swapaxes(0, 1)
        enter, keep, _, show = 0.5 + 0.5 * np.tanh(0.5 * gates)
        self._cell = keep * self._cell + enter * np.tanh(gates[2])
        self._hidden = show * np.tanh(self._cell)
        rivals = self._linear("tell", self._hidden)[ROTATIONS].reshape(12, -1)
        weighed = np.maximum(self._linear("weigh", np.hstack((self._hidden, rivals))) + seen, 0)
        scores = self._linear("score", weighed)
        return Beliefs(
            chords=_softmax(np.append(scores[:, :NOTHING], scores[:, NOTHING].mean())),
            bass=_softmax(scores[:, BASS]),
            keys=_softmax(scores[:, MAJOR_KEY:].T.ravel()),
        )

    def _linear(self, layer: str, inputs: Floats) -> Floats:
        return inputs @ self._weights[f"{layer}.weight"] + self._weights[f"{layer}.bias"]


@cache
def _load(path: Path) -> dict[str, Floats]:
    with np.load(path) as stored:
        return {name: np.ascontiguousarray(stored[name].T, np.float32) for name in stored}


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()
