"""The computer's keyboard as a piano."""

from collections.abc import Callable

from PyQt5.QtCore import QEvent, QObject, Qt, QTimer
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QAbstractItemView, QApplication, QComboBox

_PIANO = "AWSEDFTGYHUJKOLP;"  # semitones up from C
_OCTAVE_STEPS = {"Z": -12, "X": 12}
_VELOCITY = 96
# X11 repeats a held key as a release and a press, and Qt does not always mark the pair as a repeat.
_REPEAT_GAP_MS = 20
_ROWS = {16: "QWERTYUIOP", 30: "ASDFGHJKL;", 44: "ZX"}  # by the PC scan code of each row's first key
_LETTER_AT = {code: letter for first, row in _ROWS.items() for code, letter in enumerate(row, first)}
_SCAN_CODE_OFFSETS = {"xcb": 8, "wayland": 8, "windows": 0}
_SHORTCUT = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class ComputerKeys(QObject):
    """An event filter for a window: while `active()`, its keys come before any single-key shortcut."""

    def __init__(self, parent: QObject, play: Callable[[int, int], None], active: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._play, self._active = play, active
        self._lowest = 60
        self._down: dict[str, int] = {}
        self._lifted: set[str] = set()
        self._gap = QTimer(self, singleShot=True, interval=_REPEAT_GAP_MS, timeout=self._end_lifted)  # type: ignore[call-arg]

    def release(self) -> None:
        """Call it when the keys' releases will go elsewhere."""
        self._lifted = set(self._down)
        self._end_lifted()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowDeactivate:
            self.release()
        if not isinstance(event, QKeyEvent):
            return False
        kind, letter = event.type(), _letter(event)
        if kind == QEvent.Type.KeyRelease and letter in self._down:
            if not event.isAutoRepeat():
                self._lifted.add(letter)
                self._gap.start()
            return True
        ours = letter in _PIANO or letter in _OCTAVE_STEPS
        if kind == QEvent.Type.ShortcutOverride and ours and not event.modifiers() and self._active():
            # A text box has claimed the key before now. A list would take it to search its items.
            if isinstance(focused := QApplication.focusWidget(), QComboBox | QAbstractItemView):
                focused.clearFocus()
            event.accept()
            return True
        if kind != QEvent.Type.KeyPress or event.modifiers() & _SHORTCUT or not self._active():
            return False
        if letter in self._down or event.isAutoRepeat():
            self._lifted.discard(letter)
        elif letter in _OCTAVE_STEPS:
            self._lowest = min(max(self._lowest + _OCTAVE_STEPS[letter], 24), 96)
        elif letter in _PIANO:
            self._down[letter] = self._lowest + _PIANO.index(letter)
            self._play(self._down[letter], _VELOCITY)
        return ours

    def _end_lifted(self) -> None:
        while self._lifted:
            self._play(self._down.pop(self._lifted.pop()), 0)


def _letter(event: QKeyEvent) -> str:
    """What a US keyboard has in this key's place, so that the piano keeps its shape on any layout."""
    offset = _SCAN_CODE_OFFSETS.get(QApplication.platformName())
    if offset is not None and event.nativeScanCode():
        return _LETTER_AT.get(event.nativeScanCode() - offset, "?")
    return chr(event.key()) if event.key() < 128 else "?"
