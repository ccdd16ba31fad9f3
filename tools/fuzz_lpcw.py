"""Fuzzes the .lpcw reader behind a valid checksum, with the kernels' bounds checked.

uv run --with atheris python -m tools.fuzz_lpcw -max_total_time=120
"""

import os
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import atheris
import numpy as np

_LONGEST = 200_000  # longer files only make each try slower


def main(scratch: Path) -> None:
    os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(scratch / "kernels")}
    # Kernels cannot be instrumented, so the container guides the search and the seeds reach the rest.
    with atheris.instrument_imports(include=["dsp"]):
        from dsp import container, errors, settings  # noqa: F401
    from dsp import codec
    from dsp.methods import METHODS, get_method
    from workbench.files.clip import load_clip
    from workbench.paths import ASSETS

    seeds = scratch / "seeds"
    seeds.mkdir()
    for method in METHODS:
        for rate in get_method(method).rates or (8000,):
            speech = load_clip(ASSETS / "speech.wav", rate).samples[rate : rate + 1500]
            data = codec.encode(speech, rate, method)
            codec.decode(data)
            (seeds / f"{method}-{rate}").write_bytes(data[:-4])

    def attempt(body: bytes) -> None:
        try:
            contents = container.read(body + struct.pack("<I", zlib.crc32(body)))
            if contents.length > _LONGEST:
                return
            samples = np.concatenate(list(codec.decode_segments(contents)))
            codec.bits_by_field(contents)
        except errors.FormatError:
            return
        assert len(samples) == contents.length
        assert np.isfinite(samples).all()

    atheris.Setup([*sys.argv, "-timeout=60", str(seeds)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
