import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dsp

DECLARE = "from dsp.kernel import kernel\n{imports}\n@kernel\ndef {name}():\n    return {value}\n"


@pytest.fixture
def run(tmp_path):
    """Runs, in a new process, a kernel that returns `value` by way of a kernel in another file."""
    package = tmp_path / "dsp"
    package.mkdir()
    (package / "__init__.py").touch()
    shutil.copy(Path(dsp.__file__).parent / "kernel.py", package)
    (package / "outer.py").write_text(
        DECLARE.format(imports="from dsp import inner", name="f", value="inner.g()")
    )
    variables = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}

    def run(value):
        (package / "inner.py").write_text(DECLARE.format(imports="", name="g", value=value))
        command = [sys.executable, "-B", "-c", "from dsp.outer import f; print(f())"]
        return int(subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables))

    return run


def test_the_cache_hides_no_change_to_a_callee_and_may_be_damaged(run, tmp_path):
    assert [run(1), run(2)] == [1, 2]
    indexes = list((tmp_path / "cache").rglob("*.nbi"))
    assert indexes
    for index in indexes:
        index.write_bytes(b"")
    assert run(2) == 2


def test_a_cache_that_cannot_be_written_is_done_without(run, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert run(1) == 1
    assert not list(tmp_path.rglob("*.nbi"))
