"""What is open, at whichever sample rate the codec asks for."""

from dataclasses import dataclass, field
from pathlib import Path

from dsp.codec import decode_segments, true_kbps
from dsp.parallel import Progress, Runner
from dsp.settings import RATE
from workbench import compiling
from workbench.errors import WorkbenchError
from workbench.files.clip import Clip, load_clip, resampled_clip
from workbench.files.lpcw import is_lpcw, read_lpcw
from workbench.files.spool import gather


@dataclass(eq=False)
class Source:
    """A file, or sound that exists only in memory. Each rate is made from the original."""

    origin: Path | Clip
    channel: int | None = None
    decoded: bool = False
    """Whether it came out of a .lpcw file."""
    clips: dict[int | None, Clip] = field(default_factory=dict)
    """By sample rate."""
    _modified: int = field(default=0, init=False)

    def load(self, rate: int | None, progress: Progress) -> Clip:
        """None is the source's own rate."""
        if isinstance(self.origin, Path) and not self.clips and is_lpcw(self.origin):
            self.origin, self.decoded = _decoded(self.origin, progress), True
        if rate in self.clips:
            return self.clips[rate]
        if isinstance(self.origin, Path):
            self._check_unchanged(self.origin)
            clip = load_clip(self.origin, rate, self.channel, progress)
        else:
            clip = resampled_clip(self.origin, rate or self.origin.rate, progress)
        RATE.check(clip.rate)
        return self.clips.setdefault(clip.rate, clip)

    def _check_unchanged(self, path: Path) -> None:
        """Or the new rate would bring other sound under the old playhead, pins and scores."""
        modified = path.stat().st_mtime_ns
        if self.clips and modified != self._modified:
            raise WorkbenchError(f"{path} has changed since it was opened; open it again.")
        self._modified = modified


def _decoded(path: Path, progress: Progress) -> Clip:
    contents = read_lpcw(path)
    method, rate = contents.settings.method, contents.settings.rate
    compiling.load(method)
    samples = gather(decode_segments(contents, Runner(progress=progress)))
    kbps = true_kbps(path.stat().st_size, contents.length, rate)
    notice = f"This file was coded by {method} at {kbps:.1f} kbit/s. What it decodes to is now the original."
    return Clip(samples, rate, path.name, path, rate, notice=notice)
