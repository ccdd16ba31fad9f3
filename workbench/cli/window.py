from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import WorkbenchError


def window(file: Annotated[Path | None, typer.Argument(help="Audio, .lpcw or .mid.")] = None) -> None:
    """Open the window, as `workbench` alone does."""
    try:
        from workbench.ui.app import run_window
    except ImportError as error:
        raise WorkbenchError(f"cannot load Qt: {error}. On Debian and Ubuntu, ./run installs it") from error

    raise typer.Exit(run_window(file))
