"""Quantizes a slowly changing value, such as the level, for the least error plus bits."""

import numpy as np

from dsp.arrays import Floats, Integers
from dsp.kernel import kernel

BINDING = 1e3  # a weight that no saving of bits outweighs
_CANDIDATES = 5


@kernel(_nrt=False)
def index_of_least(costs: Floats) -> int:
    """`np.argmin`, whose numba version imports scipy.linalg whenever it is loaded from the cache."""
    best = 0
    for index in range(1, len(costs)):
        if costs[index] < costs[best]:
            best = index
    return best


@kernel
def follow(ideal: Floats, weights: Floats, contexts: Integers, bits: Floats) -> Integers:
    """Viterbi over the few values nearest to `ideal`. `bits` is indexed [context, last value, value]."""
    slots, values = len(ideal), bits.shape[2]
    lowest, sources = np.empty(slots, np.int64), np.empty((slots, _CANDIDATES), np.int64)
    costs, reached = np.zeros(_CANDIDATES), np.empty(_CANDIDATES)
    for slot in range(slots):
        lowest[slot] = min(max(round(ideal[slot]) - _CANDIDATES // 2, 0), values - _CANDIDATES)
        for candidate in range(_CANDIDATES):
            value, least, source = lowest[slot] + candidate, np.inf, 0
            for earlier in range(_CANDIDATES):
                cost = costs[earlier] + bits[contexts[slot], lowest[slot - 1] + earlier if slot else 0, value]
                if cost < least:
                    least, source = cost, earlier
            reached[candidate] = least + weights[slot] * (value - ideal[slot]) ** 2
            sources[slot, candidate] = source
        costs, reached = reached, costs
    chosen, candidate = np.empty(slots, np.int64), index_of_least(costs)
    for slot in range(slots - 1, -1, -1):
        chosen[slot], candidate = lowest[slot] + candidate, sources[slot, candidate]
    return chosen
