"""Options and output that several commands share."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Annotated, Any, TypeVar

import typer

from dsp.settings import SETTINGS

Command = TypeVar("Command", bound=Callable[..., None])

Channel = Annotated[
    int | None, typer.Option(min=1, help="Use this channel alone, counted from 1.  [default: mix them]")
]
_QUIET_SECONDS = 0.5


def with_setting_flags(command: Command) -> Command:
    """Turn a command's `**values` into one flag for each declared setting."""
    signature = inspect.signature(command)
    parameters = [it for it in signature.parameters.values() if it.kind != it.VAR_KEYWORD]
    for it in SETTINGS.values():
        kind: Any = int if it.whole else float
        option = typer.Option(help=f"{it.help}: {it.low:g} to {it.high:g}.  [default: {it.default:g}]")
        parameters.append(
            inspect.Parameter(
                it.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, option],
            )
        )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to tell the fraction done. The bar shows only on a terminal, once work proves slow."""
    started, bar = monotonic(), None

    def show(fraction: float) -> None:
        nonlocal bar
        if bar is None and monotonic() - started > _QUIET_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True)
            bar.add_task(title, total=1)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=fraction)

    try:
        yield show
    finally:
        if bar is not None:
            bar.stop()
