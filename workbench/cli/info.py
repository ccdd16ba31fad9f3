from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import prepare


def info(source: Annotated[Path, typer.Argument(metavar="FILE.lpcw", help="A coded file.")]) -> None:
    """Show a .lpcw file's settings, true bit rate and bits by field."""
    from dsp.codec import bits_by_field, true_kbps
    from dsp.methods import used_values
    from workbench.files.lpcw import read_lpcw

    contents = read_lpcw(source)
    prepare(contents.settings.method)
    settings, length, fields = contents.settings, contents.length, bits_by_field(contents)
    total = sum(fields.values())
    facts = {
        "method": settings.method,
        **{name: f"{value:g}" for name, value in used_values(settings).items()},
        "sample rate": f"{settings.rate} Hz",
        "length": f"{length} samples, {length / settings.rate:.2f} s",
        "size": f"{total // 8} bytes",
        "true bit rate": f"{true_kbps(total / 8, length, settings.rate):.2f} kbit/s",
    }
    for name, value in facts.items():
        print(f"{name:<20}{value}")
    print(f"\n{'field':<20}{'bits':>12}{'kbit/s':>9}{'share':>8}")
    for name, bits in {**fields, "total": total}.items():
        print(f"{name:<20}{bits:>12}{true_kbps(bits / 8, length, settings.rate):>9.2f}{bits / total:>8.1%}")
