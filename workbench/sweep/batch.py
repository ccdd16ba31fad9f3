"""A sweep of files and folders, written to a folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from dsp.parallel import Progress
from workbench import background
from workbench.errors import WorkbenchError
from workbench.files.atomic import atomic_output, check_output
from workbench.files.names import AUDIO_ENDINGS, printable
from workbench.sweep.engine import Source, sweep
from workbench.sweep.plan import Trial, describe, trial_values
from workbench.sweep.points import Measures, Points, by_method, mean_over_files, varied_axes
from workbench.sweep.table import csv_table


@dataclass(frozen=True)
class Outcome:
    failures: int
    written: list[Path]


def sweep_files(
    inputs: Sequence[Path],
    folder: Path,
    trials: Sequence[Trial],
    scores: Sequence[str],
    rate: int,
    channel: int | None,
    progress: Progress,
    tell: Callable[[str], object],
) -> Outcome:
    """Write `folder`/sweep.csv and figures. `tell` is given a line about each file that has a fault."""
    paths = find_audio(inputs)
    sources = [Source(path.absolute(), rate, channel) for path in paths]
    names = dict(zip(sources, map(str, paths), strict=True))
    files: dict[str, dict[Trial, Measures]] = {}
    seconds, failed, done = {}, set(), 0
    with _made_if_used(folder):
        check_output(folder / "sweep.csv", paths)
        for batch in sweep(sources, trials, ("kbps", *scores)):
            name = names[batch.source]
            if name not in failed and (batch.problem or (batch.notice and name not in files)):
                tell(batch.problem or f"{name}: {batch.notice}")
            if batch.problem:
                failed.add(name)
            files.setdefault(name, {}).update(batch.points)
            seconds[name] = batch.seconds
            done += batch.size
            progress(done / (len(sources) * len(trials)))
        good = {name: points for name, points in files.items() if name not in failed}
        if not good:
            return Outcome(len(failed), [])
        figures = _figures(good, [seconds[name] for name in good], scores, rate)
        contents = {"sweep.csv": csv_table(good, scores, rate), **figures}
        _write_all_or_none({folder / name: data for name, data in contents.items()}, paths)
    return Outcome(len(failed), [folder / name for name in contents])


def find_audio(inputs: Sequence[Path]) -> list[Path]:
    """The files named, and the audio files in or below the folders named, each once."""
    paths = []
    for given in inputs:
        found = (
            sorted(path for path in given.rglob("*") if _is_audio(path, given)) if given.is_dir() else [given]
        )
        if not found:
            raise WorkbenchError(f"There are no audio files in {given}")
        paths += found
    return list({path.resolve(): path for path in paths}.values())


def _is_audio(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix[1:].lower() in AUDIO_ENDINGS and not hidden and not path.is_dir()


@contextmanager
def _made_if_used(folder: Path) -> Iterator[None]:
    """Make the folder first, so that a bad one is found before the work, and remove it if it stays empty."""
    if folder.exists() and not folder.is_dir():
        raise WorkbenchError(f"Cannot write into {folder}: it is not a folder")
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        for each in made:
            if not any(each.iterdir()):
                each.rmdir()


def _figures(
    files: Mapping[str, Points], seconds: Sequence[float], scores: Sequence[str], rate: int
) -> dict[str, bytes]:
    subject = printable(Path(next(iter(files))).name) if len(files) == 1 else f"mean of {len(files)} files"
    subject += f" at {rate / 1000:g} kHz"
    points = mean_over_files(list(files.values()), seconds)
    figures = {"rates": background.submit(_render, "rates", points, scores, subject)}
    for method, trials in by_method(points).items():
        own, varied = {trial: points[trial] for trial in trials}, varied_axes(trials)
        fixed = describe({name: it for name, it in trial_values(trials[0]).items() if name not in varied})
        title = f"{', '.join(filter(None, (method, fixed)))}: {subject}"
        for kind in ("curves", "map")[: len(set(varied) - {"kbps"})]:
            figures[f"{method}-{kind}"] = background.submit(_render, kind, own, scores, title)
    return {f"{name}.png": background.result(figure) for name, figure in figures.items()}


def _write_all_or_none(outputs: Mapping[Path, bytes], inputs: Sequence[Path]) -> None:
    """So that a full disk does not leave a new table beside old figures."""
    with ExitStack() as stack:
        for path, data in outputs.items():
            file = stack.enter_context(atomic_output(path, inputs))
            file.write(data)
            file.flush()


def _render(kind: str, points: Points, scores: Sequence[str], title: str) -> bytes:
    from workbench.sweep.figures import render  # only the children pay for matplotlib

    return render(kind, points, scores, title)
