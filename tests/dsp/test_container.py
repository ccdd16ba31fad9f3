import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsp
from dsp import container
from dsp.methods import METHODS, make_settings

FROZEN = Path(__file__).parent / "frozen"


def resealed(data):
    return bytes(data[:-4]) + struct.pack("<I", zlib.crc32(data[:-4]))


@pytest.fixture(scope="module")
def files(speech):
    return {method: dsp.encode(speech[8000:10000], 8000, method) for method in METHODS}


def test_the_header_holds_every_setting():
    settings = make_settings("lpc", 22050, bits=7, alpha=2.35, order=13, block=333)
    data = b"".join(container.write(settings, 40000, [b"first", b"x" * 300]))
    assert container.read(data) == container.Contents(settings, 40000, [b"first", b"x" * 300])
    assert container.file_size(settings, 40000, [5, 300]) == len(data)


def test_every_truncation_and_every_changed_byte_is_noticed(files):
    data = files["lpc"]
    for length in range(1, len(data)):
        with pytest.raises(dsp.FormatError, match="cut short"):
            dsp.decode(data[:length])
    for place in range(len(data)):
        with pytest.raises(dsp.FormatError):
            dsp.decode(data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :])


@pytest.mark.parametrize(
    ("alter", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"RIFF" + data[4:], r"not an \.lpcw"),
        (lambda data: data[:4] + b"\x02" + data[5:], "version 2.*newer"),
        (lambda data: resealed(data[:5] + b"\x63" + data[6:]), "method number 99.*newer"),
        (lambda data: data[:100] + b"??" + data[102:], "checksum"),
        (lambda data: resealed(data + b"more"), "after its last segment"),
        (lambda data: resealed(data[:8] + b"\xff\xff\xff\xff\x7f" + data[10:]), "claims to hold"),
        (lambda data: resealed(data[:8] + b"\xff\xff\xff\xff\x03" + data[10:]), "cut short"),
    ],
)
def test_the_error_names_the_cause(files, alter, cause):
    with pytest.raises(dsp.FormatError, match=cause):
        dsp.decode(alter(files["lpc"]))


@pytest.mark.parametrize("method", METHODS)
@given(
    changes=st.lists(st.tuples(st.integers(6, 40) | st.integers(6, 10**4), st.integers(0, 255)), min_size=1)
)
def test_damage_behind_a_valid_checksum_is_refused_or_harmless(files, method, changes):
    data = bytearray(files[method])
    for place, value in changes:
        data[place % len(data)] = value
    try:
        samples, _ = dsp.decode(resealed(data))
    except dsp.FormatError:
        return
    assert len(samples) == container.read(resealed(data)).length
    assert np.isfinite(samples).all()


@pytest.mark.parametrize("method", ["direct", "residual", "lpc", "closed-loop"])
def test_frozen_files_decode_as_they_always_have(method):
    expected = np.load(FROZEN / f"{method}.npy")
    samples, rate = dsp.decode((FROZEN / f"{method}.lpcw").read_bytes())
    assert rate == 8000
    np.testing.assert_allclose(samples[-len(expected) :], expected, atol=1e-6)
