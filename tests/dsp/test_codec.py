"""What holds for every method, and what the teaching methods are known to score."""

import itertools

import numpy as np
import pytest

import dsp
from dsp import codec, container, predictor
from dsp.methods import METHODS, get_method, make_settings
from dsp.parallel import Runner
from dsp.scores import snr_db
from workbench.files.clip import load_clip
from workbench.paths import ASSETS

TEACHING = ("direct", "residual", "lpc", "closed-loop")


def round_trip(samples, method, rate=8000, **values):
    return dsp.decode(dsp.encode(samples, rate, method, **values))[0]


@pytest.fixture(scope="module")
def corpus(shared):
    return [load_clip(path, 8000).samples for path in sorted((shared / "speech").glob("*.flac"))]


@pytest.mark.parametrize("method", METHODS)
def test_awkward_inputs_give_finite_sensible_output(speech, method):
    inputs = {
        "speech, then zeros": np.concatenate([speech[:8000], np.zeros(160)]),
        "zeros": np.zeros(4000),
        "a constant": np.full(4000, 0.25),
        "one sample": np.array([0.5]),
        "less than a block": speech[8000:8030],
        "a short tone": 0.1 * np.sin(0.1 * np.arange(100)),
        "a long tone": 0.5 * np.sin(0.3 * np.arange(40000)),
        "one click": np.eye(1, 2000, 319)[0],
        "nearly nothing": speech[:4000].astype(float) * 1e-42,
        "an integer scale": speech[:8000] * 32768,
    }
    for name, samples in inputs.items():
        rebuilt = round_trip(samples, method)
        assert len(rebuilt) == len(samples), name
        assert np.abs(rebuilt).max() <= 4 * np.abs(samples).max() + 1e-4, name


@pytest.mark.parametrize("method", TEACHING[1:])
def test_high_orders_survive_singular_and_wide_band_input(method):
    tone = 0.1 * np.sin(0.1 * np.arange(100))
    # Its residual is one spike, which even eight deviations clip.
    assert snr_db(tone, round_trip(tone, method, order=16, bits=10, alpha=8)) > 12
    wide = load_clip(ASSETS / "speech.wav", 22050).samples
    assert snr_db(wide, round_trip(wide, method, 22050, order=32, bits=12, alpha=8)) > 30


@pytest.mark.parametrize("method", TEACHING)
def test_snr_does_not_depend_on_the_level(speech, method):
    scores = [snr_db(speech * gain, round_trip(speech * gain, method)) for gain in (1, 1e-4, 3000)]
    assert np.ptp(scores) < 0.05
    assert scores[0] > 10


@pytest.mark.parametrize("method", TEACHING)
@pytest.mark.parametrize("kind", ["speech", "tone"])
def test_segments_join_without_a_seam(speech, method, kind):
    samples = speech if kind == "speech" else 0.5 * np.sin(0.05 * np.arange(len(speech)))
    error = samples - round_trip(samples, method, bits=16, alpha=8)
    joint = get_method(method).segment_length(make_settings(method))
    assert np.abs(error[joint - 200 : joint + 200]).max() < 1e-4


def test_warming_up_equals_one_unbroken_filter(speech):
    settings, method = make_settings("lpc"), get_method("lpc")
    segments = [method.quantize(speech, span, settings) for span in method.spans(len(speech), settings)]
    signal = np.concatenate([np.zeros(10), *(it.residual.rebuild() for it in segments)])
    predictor.reconstruct(signal, np.concatenate([it.filters() for it in segments]), 160, np.inf)
    np.testing.assert_allclose(round_trip(speech, "lpc"), signal[10:], atol=1e-6)


def test_closed_loop_is_never_more_than_half_a_step_out(speech):
    settings, method = make_settings("closed-loop", bits=3, alpha=0.5), get_method("closed-loop")
    coded = method.quantize(speech, range(16000), settings)
    error = method.synthesize(coded, None, None, settings) - speech[:16000]
    assert (np.abs(error) <= np.repeat(coded.steps(), 160) / 2 + 1e-7).all()


@pytest.mark.parametrize("method", METHODS)
def test_bytes_and_samples_do_not_depend_on_threads_or_on_earlier_calls(speech, method):
    samples, settings = np.tile(speech, 2), make_settings(method, 8000)
    alone, together = (
        b"".join(codec.encode_pieces(samples, settings, Runner(threads))) for threads in (1, 3)
    )
    assert alone == together
    first = np.concatenate(list(codec.decode_segments(container.read(alone), Runner(1))))
    np.testing.assert_array_equal(first, dsp.decode(alone)[0])


@pytest.mark.parametrize("method", METHODS)
def test_the_fields_account_for_the_file(speech, method):
    data = dsp.encode(speech, 8000, method)
    fields = codec.bits_by_field(container.read(data))
    assert sum(fields.values()) == 8 * len(data)
    assert 100 < fields["framing"] < 500


def test_lpc_spends_its_bits_as_documented(speech):
    fields = codec.bits_by_field(container.read(dsp.encode(speech[:1600], 8000, bits=5, order=12)))
    del fields["framing"]
    assert fields == {
        "residual": 8000, "residual ranges": 640, "coefficient": 600, "coefficient ranges": 640, "repair": 80
    }  # fmt: skip


@pytest.mark.parametrize("method", TEACHING)
def test_inspecting_a_block_shows_what_the_decoder_got(speech, method):
    settings, chosen, span = make_settings(method, bits=6), get_method(method), range(8000, 12000)
    coded = chosen.quantize(speech, span, settings)
    detail = chosen.inspect(speech, span, coded, settings, 3)
    np.testing.assert_array_equal(detail.samples, speech[8480:8640])
    np.testing.assert_allclose(detail.quantized, chosen.excitation(coded, settings)[480:640])
    inside = np.clip(detail.target, *(detail.limits or (-1, 1)))
    assert np.abs(inside - detail.quantized).max() <= 0.501 * np.diff(detail.levels)[0]


def test_progress_can_cancel(speech):
    def cancel(fraction):
        raise InterruptedError(fraction)

    with pytest.raises(InterruptedError, match=r"0\.5"):
        list(codec.encode_pieces(speech, make_settings(), Runner(progress=cancel)))


@pytest.mark.parametrize(
    ("samples", "rate", "values", "cause"),
    [
        ([0.1, np.nan], 8000, {}, "NaN"),
        ([0.1, -np.inf], 8000, {}, "infinity"),
        ([1e30], 8000, {}, "full scale"),
        ([], 8000, {}, "not 0"),
        ([[0.1, 0.2]], 8000, {}, "one channel"),
        ([0.1], 0, {}, "rate must be"),
        ([0.1], 8000, {"bits": 17}, "bits must be a whole number from 1 to 16"),
        ([0.1], 8000, {"bits": 2.5}, "whole number"),
        ([0.1], 8000, {"alpha": float("nan")}, "alpha must be a number from 0.5 to 8"),
        ([0.1], 8000, {"method": "mp3"}, "no method 'mp3'"),
        ([0.1], 8000, {"method": "direct", "order": 4}, "order does not apply to the direct method"),
    ],
)
def test_bad_input_is_refused_with_its_cause(samples, rate, values, cause):
    with pytest.raises(dsp.CodecError, match=cause):
        dsp.encode(samples, rate, **values)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("direct", [9.8, 21.4, 33.4]),
        ("residual", [6.1, 13.3, 15.0]),
        ("lpc", [2.1, 12.5, 15.1]),
        ("closed-loop", [20.3, 32.3, 56.3]),
    ],
)
def test_median_snr_agrees_with_an_independent_implementation(corpus, method, expected):
    medians = [
        np.median([snr_db(x, round_trip(x, method, bits=bits)) for x in corpus[::2]]) for bits in (2, 4, 8)
    ]
    np.testing.assert_allclose(medians, expected, atol=1)


@pytest.mark.parametrize("method", TEACHING[1:])
def test_no_corner_of_the_settings_blows_up(corpus, method):
    corners = list(itertools.product((1, 2, 16), (0.5, 8), (2, 32), (40, 1024)))
    for clip, (bits, alpha, order, block) in zip(corpus, itertools.cycle(corners)):
        rebuilt = round_trip(clip, method, bits=bits, alpha=alpha, order=order, block=block)
        assert np.abs(rebuilt).max() <= 30 * np.abs(clip).max()


@pytest.mark.parametrize(("rate", "bits"), [(None, 4), (8000, 10**400)], ids=["no rate", "huge"])
def test_a_missing_rate_or_a_huge_number_is_a_setting_error(rate, bits):
    with pytest.raises(dsp.SettingError):
        dsp.encode([0.5], rate, bits=bits)


def test_decode_does_not_take_a_number_for_a_size():
    with pytest.raises(TypeError):
        dsp.decode(10**11)
