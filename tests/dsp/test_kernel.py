import os
import shutil
import subprocess
import sys
from pathlib import Path

import dsp

DECLARE = "from dsp.kernel import kernel\n{imports}\n@kernel\ndef {name}():\n    return {value}\n"


def test_a_change_to_a_callee_in_another_file_is_not_hidden_by_the_cache(tmp_path):
    package = tmp_path / "dsp"
    package.mkdir()
    (package / "__init__.py").touch()
    shutil.copy(Path(dsp.__file__).parent / "kernel.py", package)
    (package / "outer.py").write_text(
        DECLARE.format(imports="from dsp import inner", name="f", value="inner.g()")
    )
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    for value in (1, 2):
        (package / "inner.py").write_text(DECLARE.format(imports="", name="g", value=value))
        command = [sys.executable, "-c", "from dsp.outer import f; print(f())"]
        assert int(subprocess.check_output(command, cwd=tmp_path, env=variables)) == value
    assert list((tmp_path / "cache").rglob("*.nbc"))
