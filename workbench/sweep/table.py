"""A sweep as CSV."""

import csv
import io
import math
from collections.abc import Mapping, Sequence

from workbench.sweep.plan import trial_values
from workbench.sweep.points import Points


def csv_table(files: Mapping[str, Points], scores: Sequence[str], rate: int) -> bytes:
    """One row for each file and trial. What does not apply, or is undefined, is left empty."""
    text = io.StringIO()
    columns = ["file", "method", "bits", "alpha", "kbps", *scores, "asked_kbps", "order", "block", "rate"]
    table = csv.DictWriter(text, columns)
    table.writeheader()
    for name, points in files.items():
        for trial, measures in points.items():
            settings = {"asked_kbps" if key == "kbps" else key: it for key, it in trial_values(trial).items()}
            numbers = {key: f"{it:.6g}" for key, it in {**settings, **measures}.items() if not math.isnan(it)}
            table.writerow({"file": _as_text(name), "method": trial.method, "rate": rate, **numbers})
    return text.getvalue().encode(errors="backslashreplace")


def _as_text(path: str) -> str:
    """The same path, in a form that no spreadsheet takes for a formula, a number or a date."""
    could_be_formula = path.startswith(("=", "+", "-", "@")) or path[:1].isspace()
    return f"./{path}" if could_be_formula or (path[:1].isdigit() and not path[-2:-1].isalpha()) else path
