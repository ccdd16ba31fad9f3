import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from dsp.methods import METHODS
from dsp.settings import RATE
from workbench.cli.options import Channel, prepare, progress_bar, with_setting_lists


@with_setting_lists
def sweep(
    sources: Annotated[list[Path], typer.Argument(metavar="IN", help="Audio files, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where sweep.csv and the figures go.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="M,M",
            help=f"{', '.join(METHODS)}; or opus, g726, mu-law.  [default: lpc, or compact with --kbps]",
        ),
    ] = "",
    rate: Annotated[
        int | None,
        typer.Option(
            metavar="HZ",
            help="One sample rate for all points.  [default: 8000, or 16000 if that suits them all]",
        ),
    ] = None,
    channel: Channel = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out STOI and PESQ.")] = False,
    **lists: Any,
) -> None:
    """Score audio files over many settings, as a table and figures.

    Each setting takes a list, such as 1-8 or 1,1.5,2. By default: --bits 1-8 --alpha 1,1.5,2,3
    --kbps 4,6,8,12,16. A file that cannot be read is reported and left out, and the exit status is then 1.
    """
    from workbench import background
    from workbench.files.names import printable
    from workbench.sweep.batch import sweep_files
    from workbench.sweep.plan import common_rate, parse_values, plan
    from workbench.sweep.points import QUICK_SCORES, available_scores

    axes = {name: parse_values(name, text) for name, text in lists.items() if text is not None}
    methods = [name.strip() for name in method.split(",") if name.strip()]
    rate = common_rate(methods, axes) if rate is None else int(RATE.check(rate))
    trials = plan(methods, axes, rate)
    prepare(*{trial.method for trial in trials if trial.method in METHODS})
    scores = QUICK_SCORES if quick else available_scores()
    try:
        with progress_bar("Sweeping") as progress:
            outcome = sweep_files(
                sources, out, trials, scores, rate, channel and channel - 1, progress, _tell
            )
    except KeyboardInterrupt:
        background.shut_down()
        raise
    if outcome.written:
        names = ", ".join(path.name for path in outcome.written)
        print(f"Coded and scored at {rate} Hz ({rate / 1000:g} kHz). Wrote {names} in {printable(str(out))}")
    if outcome.failures:
        raise typer.Exit(1)


def _tell(message: str) -> None:
    print(f"workbench: {message}", file=sys.stderr)
