"""Trains the envelope's predictor and vector quantizer."""

import numpy as np

from dsp.arrays import Floats
from dsp.compact import envelope
from dsp.compact.layout import HELD, STAGE_SIZE, STAGES


def train(frequencies: Floats, weights: Floats, rounds: int = 12) -> tuple[Floats, Floats]:
    """Each stage starts from k-means; then all are refined in turn, with the encoder in the loop."""
    random, mean = np.random.default_rng(0), np.average(frequencies, 0, weights)
    predictor = _fit_predictor(
        frequencies + random.normal(0, 0.01, frequencies.shape), frequencies, weights, mean
    )
    sample = random.choice(len(weights), 30000, p=weights[:, 2] / weights[:, 2].sum(dtype=float))
    missed = (frequencies - _predicted(frequencies, predictor))[sample]
    books = _k_means(missed, weights[sample] / weights[sample].mean(1, keepdims=True), random)

    depth_bits = np.full((HELD + 1, HELD + 1), 2, np.float32)
    entry_bits = np.full((STAGES, STAGE_SIZE), 6, np.float32)
    for _ in range(rounds):
        depth_bits[:, HELD] = np.inf  # a held frame would teach the books nothing
        codes, rebuilt = envelope.quantize(frequencies, weights, predictor, books, depth_bits, entry_bits)
        errors = frequencies - rebuilt
        for stage in range(STAGES):
            used = codes[:, 0] > stage
            entries = codes[used, stage + 1]
            move = 1.3 * _centroids(errors[used], weights[used], entries, 5 * weights.mean())
            books[stage] += move.T
            errors[used] -= move[entries]
            entry_bits[stage] = _bits(np.bincount(entries, minlength=STAGE_SIZE) + 20.0)
        successions = np.ones(depth_bits.shape)
        np.add.at(successions, (codes[:-1, 0], codes[1:, 0]), 1)
        depth_bits = _bits(successions)
        predictor = _fit_predictor(rebuilt, errors + _predicted(rebuilt, predictor), weights, mean)
    return predictor, books


def _bits(counts: Floats) -> Floats:
    return -np.log2(counts / counts.sum(-1, keepdims=True)).astype(np.float32)


def _predicted(frequencies: Floats, predictor: Floats) -> Floats:
    return predictor[0] + (np.roll(frequencies, 1, 0) - predictor[0]) @ predictor[1:]


def _fit_predictor(known: Floats, wanted: Floats, weights: Floats, mean: Floats) -> Floats:
    last = np.roll(known, 1, 0) - mean
    columns = [
        np.linalg.solve((last.T * weight) @ last, (last.T * weight) @ target)
        for weight, target in zip(weights.T, (wanted - mean).T, strict=True)
    ]
    return np.vstack([mean, np.stack(columns, 1)])


def _centroids(points: Floats, weights: Floats, entries: np.ndarray, inertia: float) -> Floats:
    sums, totals = (
        np.stack([np.bincount(entries, column, STAGE_SIZE) for column in values.T], 1)
        for values in (points * weights, weights)
    )
    return sums / (totals + inertia)


def _k_means(points: Floats, weights: Floats, random: np.random.Generator) -> Floats:
    books = []
    for _ in range(STAGES):
        centres = points[random.choice(len(points), STAGE_SIZE)]
        for _ in range(8):
            entries = (weights @ (centres * centres).T - 2 * (weights * points) @ centres.T).argmin(1)
            centres = _centroids(points, weights, entries, 1e-9)
        books.append(centres.T)
        points = points - centres[entries]
    return np.array(books, np.float32, order="C")
