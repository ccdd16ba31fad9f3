"""Write assets/demo-jam.mid, "Open Door": a short tune for solo piano in F, made for this project.

python -m tools.make_demo_jam
"""

import random
from collections.abc import Iterator

import mido

from midi.notes import SUSTAIN
from midi.recorder import Entry, midi_file_bytes
from workbench.paths import ASSETS

BEAT = 60 / 92
_CLASSES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}

# A bar is: the bass line, the chord, and the melody. A number after a colon is a length in beats.
INTRO = (
    "F2:3 C2:1 | A3 C4 E4 G4 | ",
    "D2:3 A2:1 | F3 A3 C4 E4 | ",
    "G2:3 D2:1 | Bb3 D4 F4 A4 | ",
    "C2:3 E2:1 | Bb3 D4 E4 A4 | -:3 G4:.5 Bb4:.5",
)
VERSE = (
    "F2:1.5 C3:1.5 F2:1 | A3 C4 F4 | C5:1.5 A4:.5 C5:1 F5:1",
    "A2:1.5 E2:1.5 A2:1 | G3 C4 E4 | E5:2 C5:1 A4:1",
    "Bb2:1.5 F2:1.5 Bb2:1 | A3 D4 F4 | D5:1.5 C5:.5 D5:1 F5:1",
    "C3:1.5 G2:1.5 C2:1 | G3 C4 E4 | E5:1 D5:.5 C5:.5 G4:2",
    "D2:1.5 A2:1.5 D2:1 | A3 C4 F4 | A4:1.5 D5:.5 F5:1 A5:1",
    "G2:1.5 D2:1.5 G2:1 | Bb3 D4 F4 | G5:1.5 F5:.5 D5:1 Bb4:1",
    "C2:1.5 G2:1.5 C2:1 | Bb3 E4 G4 | C5:1 E5:1 G5:1 E5:1",
    "F2:1.5 C2:1.5 F2:1 | A3 C4 F4 | F5:3 -:1",
)
BRIDGE = (
    "Bb2:2 F2:2 | Bb3 D4 F4 | D5:1 F5:1 Bb5:1.5 A5:.5",
    "Bb2:2 Bb1:2 | Bb3 Db4 F4 | F5:2 Db5:2",
    "A2:2 E2:2 | A3 C4 E4 G4 | C5:1 E5:1 A5:1.5 G5:.5",
    "D2:2 F#2:2 | A3 C4 D4 F#4 | F#5:2 D5:2",
    "G2:2 D2:2 | G3 Bb3 D4 F4 | Bb4:1 D5:1 G5:1.5 F5:.5",
    "C2:2 E2:2 | G3 Bb3 C4 E4 | E5:1.5 D5:.5 C5:1 Bb4:1",
)
ENDING = ("F2:6 | C3 A3 E4 G4 | C5:6",)

Note = tuple[float, float, int, int]  # start and length in beats, pitch, velocity


def pitch(name: str) -> int:
    return 12 * (int(name[-1]) + 1) + _CLASSES[name[0]] + name.count("#") - name.count("b")


def line(text: str, velocity: int) -> Iterator[Note]:
    start = 0.0
    for name, length in (word.split(":") for word in text.split()):
        if name != "-":
            yield start, float(length), pitch(name), velocity - 14 * (start % 1 != 0)
        start += float(length)


def accompaniment(chord: list[int], section: tuple[str, ...]) -> Iterator[Note]:
    if section is BRIDGE:
        for eighth, index in enumerate((0, 1, 2, -1, 2, 1, 2)):
            yield (eighth + 1) / 2, 0.45, chord[index], 52
        yield 0, 0.45, chord[1], 58
        yield 0, 0.45, chord[2], 58
        return
    strokes = ((0, 6),) if section is ENDING else ((0, 2.4), (2.5, 1.4))
    for start, length in strokes:
        yield from ((start, length, note, 50 if start else 66) for note in chord)


def perform() -> list[Entry]:
    touch = random.Random(1)
    timed = []
    bars = [(section, bar) for section in (INTRO, VERSE, BRIDGE, VERSE, ENDING) for bar in section]
    for number, (section, bar) in enumerate(bars):
        bass, chord, melody = bar.split("|")
        downbeat = 4 * number
        comping = accompaniment([pitch(name) for name in chord.split()], section)
        for start, length, note, velocity in (*line(bass, 84), *comping, *line(melody, 104)):
            seconds = (downbeat + start) * BEAT + touch.uniform(0, 0.008)
            strike = mido.Message("note_on", note=note, velocity=velocity + touch.randint(-7, 7))
            timed += [
                (seconds, strike),
                (seconds + length * BEAT - 0.03, mido.Message("note_off", note=note)),
            ]
        if section is BRIDGE:
            for beat, value in ((0.2, 127), (3.95, 0)):
                pedal = mido.Message("control_change", control=SUSTAIN, value=value)
                timed.append(((downbeat + beat) * BEAT, pedal))
    return [Entry(seconds, message, "Open Door") for seconds, message in sorted(timed, key=lambda t: t[0])]


if __name__ == "__main__":
    (ASSETS / "demo-jam.mid").write_bytes(midi_file_bytes(perform()))
