"""Options and output that several commands share."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Annotated, Any, TypeVar

import typer

from dsp.settings import SETTINGS, Setting

Command = TypeVar("Command", bound=Callable[..., None])

Channel = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Use this channel alone, counted from 1.  [default: mix them]"),
]
_QUIET_SECONDS = 0.5


def with_setting_flags(command: Command) -> Command:
    """Turn a command's `**values` into one flag for each declared setting."""

    def flag(it: Setting) -> Any:
        kind: Any = int if it.whole else float
        about = f"{_range_help(it)}  [default: {it.default:g}]"
        return Annotated[kind | None, typer.Option(metavar="N" if it.whole else "X", help=about)]

    return _with_flags(command, flag)


def with_setting_lists(command: Command) -> Command:
    """The same, for flags that each take a list of values as text."""
    return _with_flags(
        command, lambda it: Annotated[str | None, typer.Option(metavar="LIST", help=_range_help(it))]
    )


def _range_help(setting: Setting) -> str:
    return f"{setting.help}: {setting.low:g} to {setting.high:g}."


def _with_flags(command: Command, flag: Callable[[Setting], Any]) -> Command:
    signature = inspect.signature(command)
    parameters = [it for it in signature.parameters.values() if it.kind != it.VAR_KEYWORD]
    parameters += [
        inspect.Parameter(it.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag(it))
        for it in SETTINGS.values()
    ]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to tell the fraction done. The bar shows only on a terminal, once work is slow."""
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


def prepare(*methods: str) -> None:
    """On a terminal, show why the first use of a method is slow. Elsewhere it compiles as it runs."""
    if sys.stderr.isatty():
        from workbench import compiling

        for method in methods:
            if not compiling.is_compiled(method):
                from rich.console import Console

                with Console(stderr=True).status(compiling.NOTICE.format(method)):
                    compiling.compile_here(method)


def announce(output: Path, summary: str) -> None:
    """An output that is no file may be standard output, where a summary would spoil it."""
    print(summary, file=sys.stdout if output.is_file() else sys.stderr)
