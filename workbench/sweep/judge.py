"""Codes one clip at any settings, and scores the result."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dsp import codec, container, scores
from dsp.methods import get_method
from dsp.parallel import Runner
from dsp.settings import Settings
from dsp.stoi import Stoi
from workbench.files.peers import transcode
from workbench.sweep.plan import PeerSettings, Trial
from workbench.sweep.points import Measures

_ONE_CORE = Runner(threads=1)  # a sweep spreads its trials over the cores instead
_SEGMENTS_KEPT = 64


class Judge:
    """Keeps what no trial changes: the original's STOI analysis, and its predictor fits."""

    def __init__(self, samples: np.ndarray, rate: int) -> None:
        self.samples, self.rate = samples, rate
        self._quantizer = lru_cache(_SEGMENTS_KEPT)(self._new_quantizer)

    def measure(self, trial: Trial, wanted: Collection[str]) -> Measures:
        """The measures named in `wanted`, of exactly what decoding the trial's file would give."""
        if isinstance(trial, PeerSettings):
            result, kbps = transcode(self.samples, self.rate, trial.method, trial.kbps)
        else:
            result, size = self._round_trip(trial, sized="kbps" in wanted)
            kbps = codec.true_kbps(size, len(self.samples), self.rate)
        return ({"kbps": kbps} if "kbps" in wanted else {}) | self.score(result, wanted)

    def score(self, result: np.ndarray, wanted: Collection[str]) -> dict[str, float]:
        """The quick scores of any aligned reconstruction, and those slow ones that are `wanted`."""
        sums = scores.error_sums(self.samples, result, self.rate)
        measures = {"mse": sums.mse, "snr_db": sums.snr_db, "segsnr_db": sums.segmental_snr_db}
        if "stoi" in wanted:
            measures["stoi"] = self._stoi.score(result)
        if "pesq" in wanted:
            measures["pesq"] = scores.pesq(self.samples, result, self.rate)
        return measures

    @cached_property
    def _stoi(self) -> Stoi:
        return Stoi(self.samples, self.rate)

    def _round_trip(self, settings: Settings, sized: bool) -> tuple[np.ndarray, int]:
        """The reconstruction and, if `sized`, the size of its file."""
        method = get_method(settings.method)
        if not method.previews_exactly:
            data = b"".join(codec.encode_pieces(self.samples, settings, _ONE_CORE))
            return np.concatenate(list(codec.decode_segments(container.read(data), _ONE_CORE))), len(data)

        spans = method.spans(len(self.samples), settings)
        shared = replace(settings, bits=Settings.bits, alpha=Settings.alpha)
        coded_at = lru_cache(3)(lambda index: self._quantizer(spans[index], shared)(settings))
        result, sizes = np.empty(len(self.samples), np.float32), []
        for index, span in enumerate(spans):
            result[span.start : span.stop] = codec.synthesize_segment(coded_at, index, len(spans), settings)
            if sized:
                sizes.append(len(method.pack(coded_at(index), settings)))
        return result, container.file_size(settings, len(result), sizes)

    def _new_quantizer(self, span: range, settings: Settings) -> Callable[[Settings], Any]:
        return get_method(settings.method).quantizer(self.samples, span, settings)
