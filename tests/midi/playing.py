"""Notes and performances, written as a musician would say them."""

from mido import Message

LETTERS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


def pitch_class(name):
    return (LETTERS[name[0]] + name.count("♯") - name.count("♭")) % 12


def stack(names, floor=48):
    """Note numbers for names such as "C B♭ E", lowest first, each the nearest above the one before."""
    notes = []
    for name in names.split():
        notes.append(floor + (pitch_class(name) - floor) % 12)
        floor = notes[-1] + 1
    return notes


def strike(notes, start, length, spread=0.0, channel=0):
    """Timed messages for notes that start over `spread` seconds and end together."""
    step = spread / max(len(notes) - 1, 1)
    on = [(start + i * step, Message("note_on", note=n, channel=channel)) for i, n in enumerate(notes)]
    return on + [(start + length, Message("note_off", note=n, channel=channel)) for n in notes]


def in_order(messages):
    return sorted(messages, key=lambda timed: (round(timed[0], 6), timed[1].type != "note_off"))


def shown_at(timeline, time):
    return [change for change in timeline.changes if change.time <= time][-1]
