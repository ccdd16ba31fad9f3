"""Plays generated progressions as a keyboard player might: a left hand, comping, a melody and the pedal."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator

from mido import Message

from midi.chord_qualities import plain_quality, semitones
from midi.notes import SUSTAIN
from tools.harmony.pieces import ACCOMPANIMENT, Piece, Span, loosened, make_label
from tools.harmony.progressions import Slot, chorus, with_inner_moves

_LEFT_HANDS = {
    "jazz": ("root", "root", "shell", "walking", "walking", "stride", "two-feel", "arpeggio", "none"),
    "blues": ("boogie", "boogie", "shuffle", "walking", "root", "shell", "stride"),
    "rock": ("root", "eighths", "power", "arpeggio", "two-feel", "stride", "none", "none"),
    "free": ("root", "root", "root", "shell", "arpeggio", "none", "none", "none"),
    "arpeggios": ("none",),
    "pads": ("none", "root"),  # held chords in which only the voices that must move do so
}
STYLES = tuple(_LEFT_HANDS)
_COMPING = ("held", "held", "charleston", "offbeats", "quarters", "broken", "rolled")
_TENSIONS = {
    "7": ((2,), (2, 9), (9,), (1,), (3,), (1, 8), (3, 8), (2, 6), (1, 9)),
    "maj7": ((2,), (2, 9), (2, 6)),
    "min7": ((2,), (2, 5), (5,)),
    "maj6": ((2,),),
    "min6": ((2,),),
    "hdim7": ((5,),),
    "sus4(b7)": ((2,), (2, 9)),
}
_TIE_SECONDS = 0.3
_MAJOR_SCALE, _MINOR_SCALE, _BLUES_SCALE = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10)


def generate(style: str, seed: int, bars: int = 48) -> Piece:
    """A labelled performance; the same one for the same style and seed."""
    rng = random.Random(f"{style} {seed}")
    tonic, minor, beats_a_bar = rng.randrange(12), rng.random() < 0.3, rng.choice((4, 4, 4, 4, 4, 3))
    harmony = rng.choice(("rock", "rock", "jazz", "free")) if style in ("arpeggios", "pads") else style
    tune = chorus(harmony, tonic, minor, beats_a_bar, rng)
    if style == "pads":
        tune = with_inner_moves(tune, rng)
    pianist = _Pianist(style, tonic, minor, rng)
    chords: list[Span] = [(0.0, pianist.seconds(0), "N")]
    while pianist.beat < bars * beats_a_bar:
        for index, slot in enumerate(tune):
            if index == 0 or rng.random() < 0.04:
                pianist.choose_texture()
            chords.append(
                (pianist.seconds(0), pianist.seconds(slot.beats), make_label(slot.root, slot.quality))
            )
            pianist.play(slot)
    keys = [] if harmony == "free" else [(0.0, chords[-1][1], make_label(tonic, "min" if minor else "maj"))]
    piece = Piece(f"{style}_{seed}", list(_playable(pianist.messages)), chords, keys)
    return loosened(piece, rng.choice((0.0, 0.01, 0.025, 0.04)), rng)


def _playable(messages: list[tuple[float, Message]]) -> Iterator[tuple[float, Message]]:
    """In time order; where two notes overlap on one key, only the later one's end releases it."""
    down: Counter[tuple[int, int]] = Counter()
    for time, message in sorted(messages, key=lambda timed: timed[0]):
        if message.type != "control_change":
            down[message.channel, message.note] += 1 if message.type == "note_on" else -1
        if message.type != "note_off" or not down[message.channel, message.note]:
            yield time, message


def _above(floor: int, classes: Iterable[int]) -> list[int]:
    return sorted({floor + (note - floor) % 12 for note in classes})


class _Pianist:
    def __init__(self, style: str, tonic: int, minor: bool, rng: random.Random) -> None:
        self.messages: list[tuple[float, Message]] = []
        self.beat = 0
        self._style, self._rng = style, rng
        self._scale = {(tonic + step) % 12 for step in (_MINOR_SCALE if minor else _MAJOR_SCALE)}
        self._blue_notes = {(tonic + step) % 12 for step in _BLUES_SCALE}
        self._beat_seconds = 60 / rng.uniform(55, 170)
        self._swing = 0.16 if style != "rock" and rng.random() < 0.7 else 0.0
        self._touch = rng.choice((0, 8, 14))
        self._melody_note = 74
        self._leads_voices = style == "pads" or (style == "arpeggios" and rng.random() < 0.4)
        self._endings: dict[int, int] = {}  # for each note of the accompaniment, its place in `messages`

    def choose_texture(self) -> None:
        rng = self._rng
        self._left = rng.choice(_LEFT_HANDS[self._style])
        self._comping = rng.choice(
            ("held", "broken", "broken", "rolled") if self._left == "none" else _COMPING
        )
        self._melody_density = rng.choice((0.0, 0.3, 0.5, 0.8))
        if self._left == "none" and rng.random() < 0.6:
            self._melody_density = 0.0
        if self._style == "arpeggios":
            self._comping, self._melody_density = "broken", 0.0
        if self._left in ("shell", "arpeggio", "boogie") and self._melody_density and rng.random() < 0.6:
            self._comping = "none"
        self._pedal = self._left in ("root", "arpeggio", "none") and rng.random() < 0.6
        self._legato = rng.choice((0.6, 0.9, 0.97, 1.0, 1.0))
        self._colour = 0.0 if self._style == "rock" else rng.choice((0.0, 0.5, 0.9))
        self._bass_floor, self._chord_floor = rng.randint(28, 48), rng.randint(52, 64)
        if self._left == "none" and not self._melody_density:
            self._chord_floor = rng.randint(44, 72)
        self._broken = rng.choice(("up", "up and down", "up to the octave", "arch", "alberti", "any"))
        self._notes_a_beat = rng.choice((1, 2, 2, 2, 3, 4))
        if self._style == "pads":
            self._comping, self._legato, self._pedal = "held", rng.choice((0.98, 0.995, 1.0)), False
            self._melody_density *= rng.random() < 0.4

    def seconds(self, beats: float) -> float:
        swung = beats + self._swing * (1 - abs(2 * (beats % 1) - 1))
        return 1.0 + (self.beat + swung) * self._beat_seconds

    def play(self, slot: Slot) -> None:
        tones = [semitones(degree) for degree in plain_quality(slot.quality).degrees]
        if self._pedal:
            self._send(self.seconds(0.2), "control_change", control=SUSTAIN, value=127)
        self._left_hand(slot, tones)
        self._comp(slot, tones)
        self._melody(slot, tones)
        self.beat += slot.beats
        if self._pedal:
            self._send(
                self.seconds(self._rng.choice((-0.05, 0.1))), "control_change", control=SUSTAIN, value=0
            )

    def _left_hand(self, slot: Slot, tones: list[int]) -> None:
        rng, root = self._rng, _above(self._bass_floor, [slot.root])[0]
        third, fifth, top = tones[1], tones[2], tones[-1]
        plain = slot.quality in ("7", "maj", "maj6")
        walk = [[rng.choice((2, third, fifth, fifth - 12, top, 12, rng.randint(-3, 9)))] for _ in range(3)]
        # Each pattern is a length in beats, and the intervals over the root struck in turn.
        patterns: dict[str, tuple[float, list[list[int]]]] = {
            "none": (slot.beats, [[]]),
            "root": (slot.beats, [rng.choice(([0], [0, 12], [0, fifth]))]),
            "shell": (slot.beats, [rng.choice(([0, top], [0, third + 12], [0, top, third + 12]))]),
            "two-feel": (2, [[0], [rng.choice((fifth, fifth - 12))]]),
            "stride": (1, [[0], [], [rng.choice((fifth, fifth - 12, third))], []]),
            "walking": (1, [[0], *walk]),
            "eighths": (0.5, [[0], rng.choice(([0], [12]))]),
            "power": (0.5, [[0, fifth, 12]]),
            "arpeggio": (0.5, [[0], [fifth], [top if top > fifth else 12], [third + 12], [12], [fifth]]),
            "boogie": (rng.choice((0.5, 1)), [[n] for n in (0, third, fifth, 9 if plain else top, top)]),
            "shuffle": (0.5, [[0, fifth]] * 2 + [[0, 9 if plain else fifth]] * 2),
        }
        length, pattern = patterns[self._left]
        for index in range(max(int(slot.beats / length), 1)):
            notes = [root + interval for interval in pattern[index % len(pattern)]]
            self._strike(notes, index * length, min(length, slot.beats) * self._legato)

    def _comp(self, slot: Slot, tones: list[int]) -> None:
        voicing = self._voicing(slot, tones)
        if self._comping == "broken":
            order = {
                "up": voicing,
                "up and down": voicing + voicing[-2:0:-1],
                "up to the octave": [*voicing, voicing[0] + 12],
                "arch": [*voicing, voicing[0] + 12, *voicing[:0:-1]],
                "alberti": [voicing[0], voicing[-1], voicing[1], voicing[-2 if voicing[3:] else -1]],
                "any": self._rng.sample(voicing, len(voicing)),
            }[self._broken]
            length = 1 / self._notes_a_beat
            for index in range(self._notes_a_beat * slot.beats):
                # Figures are varied now and then, so that a chord tone out of turn does not mean a new chord.
                varied = index >= len(order) and self._rng.random() < 0.2
                note = self._rng.choice(order) if varied else order[index % len(order)]
                self._strike([note], index * length, length * self._legato)
            return
        if self._comping == "rolled":
            for index, note in enumerate(voicing):
                delay = index * slot.beats / 10
                self._strike([note], delay, (slot.beats - delay) * max(self._legato, 0.9))
            return
        # Fingers often leave the old chord only after the new one has sounded.
        overlap = 0.08 if self._comping == "held" and self._legato == 1.0 else 0.0
        hits: dict[str, list[tuple[float, float]]] = {
            "none": [],
            "held": [(0, slot.beats)],
            "charleston": [(0, 1), (1.5, 0.5)],
            "offbeats": [(self._rng.choice((0.5, 1)), 0.5), (self._rng.choice((2.5, 3)), 0.5)],
            "quarters": [(beat, 1) for beat in range(slot.beats)],
        }
        for beat, length in [(1, 0.8), (3, 0.8)] if self._left == "stride" else hits[self._comping]:
            if beat < slot.beats:
                self._strike(voicing, beat, length * self._legato + overlap)

    def _voicing(self, slot: Slot, tones: list[int]) -> list[int]:
        rng, intervals = self._rng, list(tones)
        if self._left == "none":
            # With no left hand, triads come in any inversion and other chords stand on their root.
            inverted = slot.quality in ("maj", "min") and (
                self._leads_voices or (self._comping == "held" and rng.random() < 0.6)
            )
            inverted |= self._style == "pads" and (len(tones) == 3 or slot.quality == "7")
            floor = self._chord_floor if inverted else _above(self._chord_floor - 6, [slot.root])[0]
            return _above(floor, [slot.root + interval for interval in intervals])
        if slot.quality in _TENSIONS and rng.random() < self._colour:
            tensions = rng.choice(_TENSIONS[slot.quality])
            intervals = [n for n in tones[1:] if n != 7 or max(tensions) < 6] + list(tensions)
        elif len(tones) == 4 and rng.random() < 0.4:
            intervals = tones[1:]
        notes = _above(self._chord_floor, [slot.root + interval for interval in intervals])
        if rng.random() < 0.3:
            notes[1] += 12  # an open voicing
        return sorted(notes)

    def _melody(self, slot: Slot, tones: list[int]) -> None:
        rng = self._rng
        chord = {(slot.root + tone) % 12 for tone in tones}
        # The key's scale, less the notes that a chord tone from outside the key displaces.
        displaced = {(note + step) % 12 for note in chord - self._scale for step in (-1, 1)}
        scale = self._blue_notes if self._style == "blues" else chord | (self._scale - displaced)
        beats = [index / 2 for index in range(2 * slot.beats) if rng.random() < self._melody_density]
        for beat, until in zip(beats, [*beats[1:], slot.beats], strict=False):
            choices = chord if rng.random() < (0.65 if beat % 1 == 0 else 0.25) else scale
            if self._style == "jazz" and beat % 1 and rng.random() < 0.2:
                choices = set(range(12))
            near = [n for n in range(66, 89) if n % 12 in choices and 0 < abs(n - self._melody_note) <= 5]
            self._melody_note = rng.choice(near or [self._melody_note])
            self._strike([self._melody_note], beat, 0.95 * (until - beat), melody=True)

    def _strike(self, notes: list[int], beat: float, length: float, melody: bool = False) -> None:
        start = self.seconds(beat)
        end = self.seconds(beat + length)
        for note in notes:
            velocity = round(75 + self._touch * (self._rng.uniform(-1, 1) + melody))
            channel = 0 if melody else ACCOMPANIMENT
            if self._style == "pads" and not melody and self._tie(note, start, end):
                continue
            self._send(start, "note_on", channel, note=note, velocity=velocity)
            if not melody:
                self._endings[note] = len(self.messages)
            self._send(end - 0.001, "note_off", channel, note=note)

    def _tie(self, note: int, start: float, end: float) -> bool:
        """Hold the note on until `end`, if it would only just have ended at `start`."""
        place = self._endings.get(note)
        if place is None or self.messages[place][0] < start - _TIE_SECONDS:
            return False
        self.messages[place] = end - 0.001, self.messages[place][1]
        return True

    def _send(self, time: float, kind: str, channel: int = ACCOMPANIMENT, **fields: int) -> None:
        self.messages.append((time, Message(kind, skip_checks=True, channel=channel, **fields)))
