"""The choices that shape the display, and how they are remembered."""

from dataclasses import dataclass

from midi.notation import STYLES, TRANSPOSITIONS, Notation
from midi.spelling import Key
from workbench.preferences import Preferences

VIEWS = {
    "harmony": "Harmony",
    "voicing": "Voicing",
    "staff": "Grand staff",
    "progression": "Progression",
    "bass": "Bass line",
    "fretboard": "Fretboard",
    "notes": "Note names",
    "keyboard": "Keyboard",
}
CONCERT = "Concert"
FRETBOARDS = {"guitar": "Guitar", "bass": "Bass"}


def reader_title(transposition: str) -> str:
    if transposition == CONCERT:
        return "Concert pitch"
    return transposition if transposition.startswith("Capo") else f"{transposition} instruments"


@dataclass(frozen=True)
class Options:
    hidden: frozenset[str] = frozenset({"fretboard"})
    style: str = "letters"
    transposition: str = CONCERT
    beside: str = ""  # a second transposition, or none
    middle_c: int = 4
    fretboard: str = "guitar"
    split: int | None = None  # the bass line lies below this note
    fixed_key: Key | None = None  # belongs to one song, so it is not remembered

    @property
    def notation(self) -> Notation:
        return self.notation_for(self.transposition)

    @property
    def readers(self) -> tuple[str, ...]:
        """The one or two transpositions on show."""
        return tuple(dict.fromkeys(filter(None, (self.transposition, self.beside))))

    @property
    def capo(self) -> int:
        return max(0, *(-TRANSPOSITIONS[reader] for reader in self.readers))

    def notation_for(self, transposition: str) -> Notation:
        return Notation(self.style, TRANSPOSITIONS[transposition], self.middle_c)

    def key_name(self, note: int) -> str:
        """A key of the piano, whatever is being read."""
        return Notation(middle_c=self.middle_c).note(note)

    @classmethod
    def load(cls, preferences: Preferences) -> "Options":
        default = cls()
        hidden = preferences.get("jam.hidden", sorted(default.hidden))
        return cls(
            hidden=frozenset(view for view in VIEWS if view in hidden),
            style=preferences.choice("jam.style", default.style, STYLES),
            transposition=preferences.choice("jam.transposition", CONCERT, TRANSPOSITIONS),
            beside=preferences.choice("jam.beside", "", TRANSPOSITIONS),
            middle_c=preferences.choice("jam.middle_c", default.middle_c, (3, 4)),
            fretboard=preferences.choice("jam.fretboard", default.fretboard, FRETBOARDS),
            split=preferences.number("jam.split", 0, 1, 127) or None,
        )

    def save(self, preferences: Preferences) -> None:
        preferences.set("jam.hidden", sorted(self.hidden))
        for name in ("style", "transposition", "beside", "middle_c", "fretboard", "split"):
            preferences.set(f"jam.{name}", getattr(self, name))
