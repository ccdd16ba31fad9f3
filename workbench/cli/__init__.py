"""The `workbench` command. Its modules import what is heavy only when they run, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from workbench.errors import USER_ERRORS, describe
from workbench.signals import ending_signals

# Each is the function of that name, in the module of that name in this package.
COMMANDS = (
    "window",
    "encode",
    "decode",
    "info",
    "sweep",
    "report",
    "devices",
    "monitor",
    "chords",
    "talkbox",
)
_HELP = """Hear and see what an LPC speech codec does, and show a band what the keyboard is playing.

With no command, or with just a FILE (audio, .lpcw or .mid), opens the window."""


def main() -> None:
    # Our threads already fill the cores, and starting BLAS's own slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind as on Ctrl-C, so that no half-written file is left.
    for number in ending_signals():
        signal.signal(number, signal.default_int_handler)
    # A pipe may have a narrow encoding, as on Windows, which lacks the letters of a file's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports make many objects and no garbage, and at exit none needs collecting.
    gc.set_threshold(300_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status. A failure is one line on stderr."""
    if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        if arguments and not os.path.exists(arguments[0]):  # noqa: PTH110 - Path.exists raises for a long name
            return _fail(f"there is no file or command {arguments[0]!r}; see workbench --help", 2)
        arguments = ["window", *arguments]
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help=_HELP, context_settings={"help_option_names": ["-h", "--help"]})(_take_version)
    try:
        for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
            app.command()(getattr(import_module(f"{__name__}.{name}"), name))
        return app(arguments, prog_name="workbench", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except (typer.Abort, KeyboardInterrupt):
        return 130
    except USER_ERRORS as error:
        return _fail(describe(error), 1)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"workbench {version('lpc-midi-workbench')}")
        raise typer.Exit


def _take_version(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass


def _fail(message: str, status: int) -> int:
    print(f"workbench: {' '.join(message.splitlines())}", file=sys.stderr)
    return status
