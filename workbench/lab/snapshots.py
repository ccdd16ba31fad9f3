"""Versions of the open clip that are kept for comparison. No Qt."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from psygnal import Signal

from dsp.codec import true_kbps
from dsp.parallel import Runner
from workbench.audio.programme import Track
from workbench.files.clip import Clip
from workbench.speech.choice import settings_label
from workbench.speech.rendering import Measures, Rendering
from workbench.speech.source import Source


@dataclass(frozen=True, eq=False)
class Snapshot:
    label: str
    kbps: float | None
    track: Track
    """In step with the clip, at the sample rate that the clip had when the snapshot was made."""
    notice: str = ""


class Snapshots:
    changed = Signal()

    def __init__(self) -> None:
        self.items: list[Snapshot] = []

    def add(self, snapshot: Snapshot) -> Snapshot:
        """Returns the item in the list, whose label is made unique."""
        taken, label, copy = {item.label for item in self.items}, snapshot.label, 1
        while label in taken:
            copy += 1
            label = f"{snapshot.label} ({copy})"
        self.items = [*self.items, replace(snapshot, label=label)]
        self.changed.emit()
        return self.items[-1]

    def remove(self, snapshot: Snapshot) -> None:
        self.items = [item for item in self.items if item is not snapshot]
        self.changed.emit()

    def clear(self) -> None:
        self.items = []
        self.changed.emit()


def of_rendering(rendering: Rendering, measures: Measures | None) -> Snapshot:
    """Exactly what a saved file would decode to. Without its `measures`, that means coding all of it."""
    run = Runner(threads=1)
    final = rendering if rendering.final else rendering.finalized(run)
    return Snapshot(settings_label(final.settings), (measures or final.measure(run)).kbps, final)


def of_peer(samples: np.ndarray, rate: int, codec: str, kbps: float) -> Snapshot:
    """The samples through another codec. It holds the GIL, so run it in a child."""
    from workbench.files.peers import PEERS, transcode

    heard, spent = transcode(samples, rate, codec, kbps)
    label = f"{PEERS[codec].label} {kbps:g}k"
    return Snapshot(label, spent, Clip(heard, rate, label, None, rate))


def of_file(path: Path, clip: Clip) -> Snapshot:
    """Any file, shifted and cut to match the clip. Only an .lpcw file has a bit rate that can be compared."""
    from workbench.files.peers import align

    source = Source(path)
    other = source.load(clip.rate, lambda _: None)
    aligned = replace(other, samples=align(clip.samples, other.samples, clip.rate))
    if source.decoded:
        return Snapshot(path.name, true_kbps(path.stat().st_size, other.length, other.rate), aligned)
    return Snapshot(path.name, None, aligned, other.notice)
