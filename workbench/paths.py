"""Where the program finds its assets and keeps the user's things."""

import os
from pathlib import Path

from platformdirs import user_config_path, user_data_path

_NAME = "lpc-midi-workbench"
_PACKAGE = Path(__file__).parent

# A wheel holds the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def settings_file() -> Path:
    return (
        Path(os.environ.get("WORKBENCH_HOME") or user_config_path(_NAME, appauthor=False)) / "settings.json"
    )


def data_folder() -> Path:
    """For recorded jams and the log. It may not exist yet."""
    return Path(os.environ.get("WORKBENCH_HOME") or user_data_path(_NAME, appauthor=False))
