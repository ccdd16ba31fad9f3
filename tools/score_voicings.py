"""Scores `midi.name_chord` on the piano voicings that iReal Pro plays, as Strudel publishes them.

npm pack @strudel/tonal@1.2.6 && tar xzf strudel-tonal-1.2.6.tgz
python -m tools.score_voicings package/ireal.mjs
"""

import argparse
import re
from pathlib import Path

from midi import name_chord

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_C2, _C3 = 36, 48


def read_voicings(source: str) -> set[tuple[int, ...]]:
    """Each distinct voicing, such as '3M 7m 9M', as semitones above its root."""
    return {tuple(map(_semitones, text.split())) for text in re.findall(r"'((?:\d+[PMmAd] ?){2,})'", source)}


def _semitones(interval: str) -> int:
    octaves, step = divmod(int(interval[:-1]) - 1, 7)
    diminished = -1 if step in (0, 3, 4) else -2
    return 12 * octaves + _MAJOR_SCALE[step] + {"m": -1, "A": 1, "d": diminished}.get(interval[-1], 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    alone = [[_C3 + n for n in voicing] for voicing in read_voicings(parser.parse_args().file.read_text())]
    for title, voicings in (
        ("over the root in the bass", [[_C2, *notes] for notes in alone]),
        ("alone, root lowest", [notes for notes in alone if notes[0] % 12 == 0]),
        ("alone, inverted or rootless", [notes for notes in alone if notes[0] % 12]),
    ):
        right = sum(bool(chord and chord.root == 0) for chord in map(name_chord, voicings))
        print(f"{title:<28} {len(voicings):4} voicings, root right {right / len(voicings):.1%}")


if __name__ == "__main__":
    main()
