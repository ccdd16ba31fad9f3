"""The encoder's stages in order: all that is decided once, then the part that rate control repeats."""

from dataclasses import dataclass, replace

import numpy as np

from dsp import predictor
from dsp.arrays import Floats, Integers, stretch
from dsp.compact import entropy, envelope, pitch, search, synthesis, tracks
from dsp.compact.analysis import MARGIN, Analysis
from dsp.compact.lanes import LANES
from dsp.compact.layout import FINENESSES, SLOTS, SUBFRAMES, Coded, frame_length
from dsp.compact.outlook import Target
from dsp.compact.tables import Tables
from dsp.compact.tuning import Tuning
from dsp.compact.weighting import Weighting

FINENESS_STEP = 0.6  # in natural logarithms of the ratio of signal to noise
LOWEST_RATIO = -3.0  # that logarithm at fineness 0
_BITS_PER_NAT = 0.5 / np.log(2)
_PITCH_GAIN_LIMITS = (len(pitch.GAINS) - 1, 4, 0)
_MOST_PENALTY = 100  # over the weight of error, which 32-bit floats would otherwise lose beside it


@dataclass(frozen=True)
class Plan:
    """A segment with all but its pulses and their fineness decided."""

    count: int
    exponent: int
    weighting: Weighting
    envelope: Integers
    levels: Integers
    gains: Integers
    lags: Integers
    residual: Floats
    filters: Floats
    emphasis: Floats
    """For each slot, a factor on the weight of its error."""


def make_plan(
    analysis: Analysis, weighting: Weighting, sharpness: float, thrift: float, tables: Tables
) -> Plan:
    """Choose the envelope, pitch and level. Their bits count `thrift` times as much as usual."""
    tuning, heard = tables.tuning, weighting.share_heard(sharpness)
    worth = side_worth(heard, tuning) / thrift
    prices, order = tables.prices, analysis.frequencies.shape[1]

    weights = envelope_weights(analysis.frequencies, worth, tables.rate, tuning)
    codes = envelope.quantize(
        analysis.frequencies, weights, tables.predictor, tables.books, prices["depth"], prices["entry"]
    )
    filters = synthesis.filters(codes, tables)
    subframe = frame_length(tables.rate) // SUBFRAMES
    signal = stretch(analysis.signal, MARGIN - order, len(analysis.signal) - MARGIN)
    residual = predictor.residual(signal, filters, subframe)

    gains, lags = _choose_pitch(residual, heard / thrift, tables)
    residual = residual.astype(np.float32)
    levels = _choose_levels(residual, gains, worth * np.exp(tuning.level_worth), tables)
    strength = pitch.GAINS[gains] ** 2
    coming = np.convolve(strength, np.full(4, 0.25))[4:]  # later periods inherit this one's error
    emphasis = np.exp(
        tuning.voiced * (strength - 0.5) + tuning.inherited * (np.append(coming, 0)[: len(gains)] - 0.5)
    )
    padded = np.zeros((len(filters), LANES), np.float32)
    padded[:, :order] = filters
    return Plan(
        analysis.count, analysis.exponent, weighting, codes, levels, gains, lags, residual, padded, emphasis
    )


def side_worth(heard: Floats, tuning: Tuning) -> Floats:
    return np.exp(tuning.pause_worth) + heard**tuning.worth_power


def envelope_weights(frequencies: Floats, worth: Floats, rate: int, tuning: Tuning) -> Floats:
    emphasis = (1 + frequencies * (rate / 2000 / np.pi)) ** -tuning.envelope_tilt
    by_frame = worth.reshape(-1, SLOTS).mean(1, keepdims=True) * np.exp(tuning.envelope_worth)
    return (envelope.sensitivities(frequencies, emphasis) * by_frame).astype(np.float32)


def _demand(plan: Plan, sharpness: float, tables: Tables) -> Floats:
    """For each slot, the nats per two samples that an ideal coder would spend on a Gaussian signal."""
    scale = np.exp(sharpness) * plan.emphasis * tables.unpredicted[plan.gains] ** 2
    return plan.weighting.mean(np.log1p(plan.weighting.wanted(scale)))


def quantize(plan: Plan, sharpness: float, staggered: bool, tables: Tables) -> Coded:
    """Steady sound changes its fineness all at once, and its size with a jump, unless `staggered`."""
    # On a nearly perfect tone, a strong pitch predictor can outgrow the pulses that should hold it back.
    for most in _PITCH_GAIN_LIMITS:
        gains = np.minimum(plan.gains, most)
        coded = _search(
            replace(plan, gains=gains, lags=plan.lags * (gains > 0)), sharpness, staggered, tables
        )
        if not _runs_away(coded, tables):
            return coded
    return replace(coded, fineness=np.zeros_like(coded.fineness), pulses=np.zeros_like(coded.pulses))


def _runs_away(coded: Coded, tables: Tables) -> bool:
    """Whether the excitation ever stands 30 dB above the loudest residual around it."""
    drive = synthesis.excitation(coded, tables).reshape(len(coded.levels), -1)
    levels = np.pad(tables.levels[np.maximum(coded.levels, 1)], (10, 2), "edge")
    nearby = np.max([levels[start : start + len(drive)] for start in range(13)], axis=0)
    return not (np.einsum("ij,ij->i", drive, drive) < 1000 * drive.shape[1] * nearby**2).all()


def _search(plan: Plan, sharpness: float, staggered: bool, tables: Tables) -> Coded:
    tuning = tables.tuning
    ratio = np.expm1(_demand(plan, sharpness, tables).astype(np.float64)) + 1e-6
    ideal = (np.log(ratio) - LOWEST_RATIO + tuning.fineness) / FINENESS_STEP
    ideal = np.clip(ideal + staggered * np.linspace(-0.6, 0.6, len(ideal)), 0, FINENESSES - 1)
    weights = np.exp(tuning.fineness_worth) * (0.1 + np.minimum(ratio, 2))
    fineness = tracks.follow(
        ideal, weights, entropy.fineness_contexts(plan.levels), tables.prices["fineness"]
    )

    importance = np.exp(sharpness) * plan.emphasis * (ratio / (1 + ratio) + 0.05) ** tuning.sparse_weight
    weighting = plan.weighting.filters * np.sqrt(_BITS_PER_NAT * importance)[:, None].astype(np.float32)
    price = _BITS_PER_NAT * np.exp(tuning.penalty) * (1 + np.exp(tuning.sparse_penalty) / (ratio + 0.05))
    penalties = price / synthesis.innovation_levels(plan.levels, plan.gains, tables) ** 2
    target = Target(
        plan.residual,
        plan.filters,
        *synthesis.pitch_filters(plan.lags, plan.gains, tables),
        weighting,
        synthesis.steps(plan.levels, plan.gains, fineness, tables),
        np.minimum(penalties, _MOST_PENALTY * weighting[:, 0] ** 2).astype(np.float32),
        tables.pulse_prices[fineness, np.minimum(plan.gains, 1)],
        tables.recent_scales[fineness].astype(np.float32) / 256,
    )
    pulses = search.find_pulses(target)
    return Coded(
        plan.count, plan.exponent, plan.envelope, plan.levels, plan.gains, plan.lags, fineness, pulses
    )


def _choose_pitch(residual: Floats, worth: Floats, tables: Tables) -> tuple[Integers, Integers]:
    tuning, slot = tables.tuning, frame_length(tables.rate) // SLOTS
    gentle = np.array([tuning.pitch_lowpass, 1, tuning.pitch_lowpass])
    smoothing = np.convolve(gentle, gentle)
    if tables.rate == 16000:
        smoothing = np.convolve([-1, 0, 9, 16, 9, 0, -1], np.insert(smoothing, [1, 2, 3, 4], 0))
    smoothed = pitch.smooth_and_thin(residual, smoothing, tables.rate // 8000)

    worth = worth * (slot * _BITS_PER_NAT * np.exp(tuning.pitch_worth))
    gain_bits, change_bits = tables.prices["gain"], tables.prices["lag change"][1].copy()
    # Rough prices, since the true ones depend on the gains, which are chosen next.
    switch_bits = np.array([[gain_bits[0, 0], 3.5], [3.5, 1.5]], np.float32)
    change_bits[-1] = 9
    lags, ideal = pitch.track(smoothed, worth, change_bits, switch_bits)
    ideal = np.interp(ideal * tuning.pitch_gain, pitch.GAINS, np.arange(len(pitch.GAINS)))
    weights = np.where(lags < 0, 1e3, worth * (0.02 * np.exp(tuning.gain_worth)))
    gains = tracks.follow(
        np.where(lags < 0, 0, ideal), weights, np.zeros(len(lags), np.int64), gain_bits[None]
    )
    return gains, np.where(gains > 0, lags, 0)


def _choose_levels(residual: Floats, gains: Integers, worth: Floats, tables: Tables) -> Integers:
    halves = residual.reshape(2 * len(gains), -1)
    power = np.pad(np.einsum("ij,ij->i", halves, halves) / halves.shape[1], 1, "edge")
    power = 0.375 * (power[1:-1:2] + power[2::2]) + 0.125 * (power[:-2:2] + power[3::2])
    logs = np.log(tables.levels)
    ideal = np.interp(0.5 * np.log(power + 1e-20), logs, np.arange(len(logs)))
    weights = worth.astype(np.float64) * (logs[-1] - logs[-2]) ** 2
    weights[ideal == 0] = 100  # digital silence stays silent
    return tracks.follow(ideal, weights, entropy.level_contexts(gains), tables.prices["level"])
