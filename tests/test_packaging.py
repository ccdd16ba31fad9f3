import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_and_finds_its_assets_away_from_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    for folder, place in {"dsp": site, "midi": site, "workbench": site, "assets": site / "workbench"}.items():
        for path in (ROOT / folder).rglob("*"):
            assert "__pycache__" in path.parts or (place / path.relative_to(ROOT)).exists(), path

    script = "from workbench.speech.model import SAMPLE; print(SAMPLE)"
    variables = os.environ | {"PYTHONPATH": str(site)}
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=variables, text=True)
    assert Path(found.strip()) == site / "workbench" / "assets" / "speech.wav"
