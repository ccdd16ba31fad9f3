"""The encoder's stages in order: all that is decided once, then the part that rate control repeats."""

from dataclasses import dataclass, replace

import numpy as np

from dsp import predictor
from dsp.arrays import Flags, Floats, Integers, stretch
from dsp.compact import entropy, envelope, levels, pitch, search, synthesis, tracks
from dsp.compact.analysis import MARGIN, Analysis
from dsp.compact.layout import FINENESSES, RATIOS, SLOTS, SUBFRAMES, Coded, frame_length
from dsp.compact.outlook import Target
from dsp.compact.tables import ANCHORS, Tables
from dsp.compact.tuning import Tuning
from dsp.compact.weighting import Weighting
from dsp.lanes import LANES

_BITS_PER_NAT = 0.5 / np.log(2)
_PITCH_GAIN_LIMITS = (len(pitch.GAINS) - 1, 4, 0)
_MOST_PENALTY = 100  # over the weight of error, which 32-bit floats would otherwise lose beside it
_FIRM_WEIGHT = 20  # of an error in fineness: enough that long runs of slots do not change together
_FUTILE_RATIO = 1e-3  # of the excitation to the noise, below which pulses could change nothing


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
    powers: Floats
    """For each slot, of the speech."""
    emphasis: Floats
    """For each slot, a factor on the weight of its error."""


def make_plan(
    analysis: Analysis, weighting: Weighting, sharpness: float, thrift: float, tables: Tables
) -> Plan:
    """Choose the envelope, pitch and level. Their bits count `thrift` times as much as usual."""
    tuning, heard = tables.tuning, weighting.share_heard(sharpness)
    # The tuning stops at the lowest anchor, below which side information would crowd out the pulses.
    worth = side_worth(heard, tuning) / thrift * min(10 * tables.kbps / ANCHORS[tables.rate][0], 1)
    prices, order = tables.prices, analysis.frequencies.shape[1]

    weights = envelope_weights(analysis.frequencies, worth, tables.rate, tuning)
    codes, frequencies = envelope.quantize(
        analysis.frequencies, weights, tables.predictor, tables.books, prices["depth"], prices["entry"]
    )
    filters = envelope.filters(frequencies)
    signal = stretch(analysis.signal, MARGIN - order, len(analysis.signal) - MARGIN)
    residual = predictor.residual(signal, filters, frame_length(tables.rate) // SUBFRAMES)

    gains, lags = _choose_pitch(residual, heard / thrift, tables)
    given, missed = (levels.slot_powers(it, analysis.slots) for it in (signal[order:], residual))
    powers = levels.excitation_powers(given, missed, filters)
    chosen = levels.quantize(powers, gains, worth * np.exp(tuning.level_worth), tables)
    return Plan(
        analysis.count, analysis.exponent, weighting, codes, chosen, gains, lags, residual.astype(np.float32),
        filters, given, _emphasis(gains, tuning),
    )  # fmt: skip


def side_worth(heard: Floats, tuning: Tuning) -> Floats:
    return np.exp(tuning.pause_worth) + heard**tuning.worth_power


def envelope_weights(frequencies: Floats, worth: Floats, rate: int, tuning: Tuning) -> Floats:
    emphasis = (1 + frequencies * (rate / 2000 / np.pi)) ** -tuning.envelope_tilt
    by_frame = worth.reshape(-1, SLOTS).mean(1, keepdims=True) * np.exp(tuning.envelope_worth)
    return (envelope.sensitivities(frequencies, emphasis) * by_frame).astype(np.float32)


def _demand(plan: Plan, sharpness: Floats, tables: Tables) -> Floats:
    """For each slot, the nats per two samples that an ideal coder would spend on a Gaussian signal."""
    scale = np.exp(sharpness) * plan.emphasis * tables.unpredicted[plan.gains] ** 2
    return plan.weighting.mean(np.log1p(plan.weighting.wanted(scale)))


def quantize(plan: Plan, sharpness: float, staggered: bool, tables: Tables) -> Coded:
    """The pulses and their fineness.

    Steady sound changes its fineness all at once, and so its size with a jump. When `staggered`, the
    sharpness rises along the segment, so that the change creeps, and no slot drops its pulses.
    """
    # On a nearly perfect tone, a strong pitch predictor can outgrow the pulses that should hold it back.
    for most in _PITCH_GAIN_LIMITS:
        gains = np.minimum(plan.gains, most)
        coded = _search(
            replace(plan, gains=gains, lags=plan.lags * (gains > 0)), sharpness, staggered, tables
        )
        drive = synthesis.excitation(coded, tables)
        if not levels.runs_away(drive, coded.levels, tables):
            powers = levels.slot_powers(synthesis.speech(drive, plan.filters), len(gains))
            return replace(coded, levels=levels.make_up(coded.levels, plan.powers, powers, tables))
    return replace(coded, fineness=np.zeros_like(coded.fineness), pulses=np.zeros_like(coded.pulses))


def _search(plan: Plan, mean_sharpness: float, staggered: bool, tables: Tables) -> Coded:
    tuning, sharpness = tables.tuning, mean_sharpness + staggered * np.linspace(-0.4, 0.4, len(plan.gains))
    ratio = np.expm1(_demand(plan, sharpness, tables).astype(np.float64)) + 1e-6
    innovation = synthesis.innovation_levels(plan.levels, plan.gains, tables)
    audibility = (innovation * plan.weighting.filters[:, 0]) ** 2 * np.exp(sharpness)
    fineness = _choose_fineness(ratio, audibility < _FUTILE_RATIO, staggered, plan, tables)

    importance = np.exp(sharpness) * plan.emphasis * (ratio / (1 + ratio) + 0.05) ** tuning.sparse_weight
    weighting = plan.weighting.filters * np.sqrt(_BITS_PER_NAT * importance)[:, None].astype(np.float32)
    price = _BITS_PER_NAT * np.exp(tuning.penalty) * (1 + np.exp(tuning.sparse_penalty) / (ratio + 0.05))
    penalties = price / innovation**2
    target = Target(
        plan.residual,
        np.pad(plan.filters.astype(np.float32), ((0, 0), (0, LANES - plan.filters.shape[1]))),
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


def _choose_fineness(ratio: Floats, futile: Flags, staggered: bool, plan: Plan, tables: Tables) -> Integers:
    ideal = (np.log(ratio / RATIOS[0]) + tables.tuning.fineness) / np.log(RATIOS[1] / RATIOS[0])
    weights = np.exp(tables.tuning.fineness_worth) * (0.1 + np.minimum(ratio, 2))
    if staggered:
        ideal[:], weights[:] = np.maximum(ideal, 1), _FIRM_WEIGHT
    # With no pulses to correct it, a strong pitch predictor would repeat an onset into a swell.
    unchecked = (ideal < 1) & (pitch.GAINS[plan.gains] > 0.9)
    ideal[unchecked], weights[unchecked] = 1, _FIRM_WEIGHT
    # Where a sound has stopped dead, the search would spend hundreds of tiny pulses on its ringing.
    ideal[futile], weights[futile] = 0, tracks.BINDING
    ideal = np.clip(ideal, 0, FINENESSES - 1)
    return tracks.follow(ideal, weights, entropy.fineness_contexts(plan.levels), tables.prices["fineness"])


def _emphasis(gains: Integers, tuning: Tuning) -> Floats:
    strength = pitch.GAINS[gains] ** 2
    coming = np.convolve(strength, np.full(4, 0.25))[4:]  # later periods inherit this one's error
    inherited = np.append(coming, 0)[: len(gains)]
    return np.exp(tuning.voiced * (strength - 0.5) + tuning.inherited * (inherited - 0.5))


def _choose_pitch(residual: Floats, worth: Floats, tables: Tables) -> tuple[Integers, Integers]:
    tuning, slot = tables.tuning, frame_length(tables.rate) // SLOTS
    gentle = np.array([tuning.pitch_lowpass, 1, tuning.pitch_lowpass])
    smoothing = np.convolve(gentle, gentle)
    smoothing[2] += 0.1  # so that no tone falls in a null
    if tables.rate == 16000:
        smoothing = np.convolve([-1, 0, 9, 16, 9, 0, -1], np.insert(smoothing, [1, 2, 3, 4], 0))

    worth = worth * (slot * _BITS_PER_NAT * np.exp(tuning.pitch_worth))
    gain_bits, change_bits = tables.prices["gain"], tables.prices["lag change"][1].copy()
    # Rough prices, since the true ones depend on the gains, which are chosen next.
    switch_bits = np.array([[gain_bits[0, 0], 3.5], [3.5, 1.5]], np.float32)
    change_bits[-1] = 9
    lags, ideal = pitch.track(residual, smoothing, worth, change_bits, switch_bits)
    ideal = np.interp(ideal * tuning.pitch_gain, pitch.GAINS, np.arange(len(pitch.GAINS)))
    weights = np.where(lags < 0, tracks.BINDING, worth * (0.02 * np.exp(tuning.gain_worth)))
    gains = tracks.follow(
        np.where(lags < 0, 0, ideal), weights, np.zeros(len(lags), np.int64), gain_bits[None]
    )
    return gains, np.where(gains > 0, lags, 0)
