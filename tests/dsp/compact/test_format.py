"""What is stored must decode for ever, and what is damaged must do no harm."""

import hashlib
import json
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest

import dsp
from dsp import codec, container
from dsp.compact import decoder, entropy, layout, payload, tables
from dsp.compact.layout import RATES, Coded
from dsp.compact.rate import Segment
from dsp.methods import make_settings

FROZEN = Path(__file__).with_name("frozen")
DIGESTS = json.loads((FROZEN / "digests.json").read_text())


def digest(arrays):
    return hashlib.sha256(b"".join(np.asarray(it, "<f8").tobytes() for it in arrays)).hexdigest()[:16]


def coded_values(data):
    contents = container.read(data)
    return [
        value for index in range(len(contents.payloads)) for value in astuple(codec.unpacker(contents)(index))
    ]


@pytest.mark.parametrize("name", DIGESTS["files"])
def test_frozen_files_decode_as_they_always_have(name):
    data = (FROZEN / f"{name}.lpcw").read_bytes()
    assert digest(coded_values(data)) == DIGESTS["files"][name]
    with np.load(FROZEN / "every-seventh-sample.npz") as expected:
        np.testing.assert_allclose(dsp.decode(data)[0][::7], expected[name], atol=5e-4)


@pytest.mark.parametrize("name", DIGESTS["tables"])
def test_the_tables_that_the_decoder_reads_never_change(name):
    stored = tables.read(name)
    assert digest(stored[key] for key in sorted(stored) if key != "tuning") == DIGESTS["tables"][name]


@pytest.mark.parametrize("rate", RATES)
def test_every_symbol_can_be_coded_at_every_bit_rate(rate):
    for kbps in np.arange(2, 32.01, 0.7):
        for rows in tables.by_field(tables.load(rate, kbps).cumulative.astype(int)).values():
            assert (np.diff(rows, prepend=0) > 0).all()
            assert (rows[..., -1] == 1 << entropy.PRECISION).all()


def any_coded(random, rate, frames=12):
    """Values from all over their alphabets, such as no encoder would choose."""
    slots, depths = frames * layout.SLOTS, random.integers(0, layout.HELD + 1, (frames, 1))
    entries = random.integers(0, layout.STAGE_SIZE, (frames, layout.STAGES)) * (
        np.arange(layout.STAGES) < depths % layout.HELD
    )
    levels, gains, lags, fineness = (
        np.where(random.random(slots) < 0.4, random.choice([0, size - 1]), random.integers(0, size, slots))
        for size in (layout.LEVELS, layout.PITCH_GAINS, layout.LAGS, layout.FINENESSES)
    )
    pulses, state = np.zeros(frames * rate // 50, np.int16), 0
    for n in np.flatnonzero(np.repeat(fineness, rate // 100)):
        rank = random.choice([0, 0, 1, 2, 30, 31, 32, layout.MAX_PULSE // 2])
        pulses[n] = max(2 * rank - state % 2, 0) * random.choice([-1, 1])
        state = entropy.NEXT_STATE[state, rank % 2]
    return Coded(
        len(pulses), 0, np.hstack([depths, entries]), levels, gains, lags * (gains > 0), fineness, pulses
    )


@pytest.mark.parametrize("rate", RATES)
def test_any_coded_values_survive_packing_and_stay_within_the_stated_peak(rate):
    random = np.random.default_rng(rate)
    for _ in range(25):
        coded, used = any_coded(random, rate), tables.load(rate, random.uniform(2, 32))
        coded = replace(coded, exponent=int(random.integers(-29, 34)))
        np.testing.assert_equal(
            astuple(payload.unpack(payload.pack(coded, used), coded.count, used)), astuple(coded)
        )
        assert np.abs(decoder.render(coded, used)).max() <= 1.5 * 2.0**coded.exponent


@pytest.mark.parametrize("rate", RATES)
def test_the_trellis_starts_where_the_decoder_does_however_much_errors_cost(rate):
    tone, used = np.sin(2 * np.pi * 1000 / rate * np.arange(rate)) / 2, tables.load(rate, 32)
    segment = Segment(tone, used, range(rate))
    segment.start_over(8, 1)
    segment.sharpness = 38  # well beyond rate control's limit
    coded = segment.quantize()
    np.testing.assert_equal(astuple(payload.unpack(payload.pack(coded, used), rate, used)), astuple(coded))


@pytest.mark.parametrize("rate", RATES)
def test_damage_behind_a_valid_checksum_is_refused_or_stays_quiet(speech, rate):
    random, settings, clip = np.random.default_rng(1), make_settings("compact", rate), speech[8000:16000] / 20
    [whole] = container.read(dsp.encode(clip, rate, "compact")).payloads
    damaged = [
        b"",
        whole[:-1],
        whole[: len(whole) // 2],
        whole + b"\0",
        b"\xff" * len(whole),
        bytes(len(whole)),
    ]
    damaged += [random.bytes(len(whole)) for _ in range(100)]
    damaged += [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(len(whole))]
    refused = 0
    for each in damaged:
        try:
            decoded = dsp.decode(b"".join(container.write(settings, len(clip), [each])))[0]
            assert np.abs(decoded).max() <= 3 * np.abs(clip).max()
        except dsp.FormatError:
            refused += 1
    assert refused > 0.8 * len(damaged)
