"""What is remembered between runs: a JSON object with keys such as "speech.bits".

Readers give the default, and get it back wherever the stored value is missing or unfit.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from workbench import paths
from workbench.files.atomic import atomic_output

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)

VERSION = 1


class Preferences:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or paths.settings_file()
        try:
            stored = json.loads(self.path.read_bytes())
        except (OSError, ValueError, RecursionError):
            stored = None
        self._values: dict[str, Any] = stored if isinstance(stored, dict) else {}
        self._changed = False

    def get(self, key: str, default: Value) -> Value:
        """The stored value, if it has the default's type."""
        value: Any = self._values.get(key)
        fits = type(value) is type(default) or (type(value), type(default)) == (int, float)
        return value if fits else default

    def number(self, key: str, default: Number, low: float, high: float) -> Number:
        value = self.get(key, default)
        return value if low <= value <= high else default

    def choice(self, key: str, default: Value, options: Collection[Value]) -> Value:
        value = self.get(key, default)
        return value if value in options else default

    def texts(self, key: str) -> list[str]:
        return [item for item in self.get(key, list[Any]()) if isinstance(item, str)]

    def set(self, key: str, value: Any) -> None:
        """Cheap: the window saves every few seconds, and when it closes."""
        if self._values.get(key) != value:
            self._values[key] = value
            self._changed = True

    def save(self) -> None:
        if self._changed:
            self._changed = False
            text = json.dumps({"version": VERSION} | self._values, indent=1, sort_keys=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(self.path) as file:
                file.write(text.encode())
