"""Trains the network that corrects the weighting's formula.

Bits are well spent when a little less error would help equally everywhere. The model of hearing says how
much it would help in each band of each slot, and the network learns where that is more or less than usual.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from dsp.arrays import Floats
from dsp.compact import analysis, spectra, weighting
from dsp.compact.decoder import render
from dsp.compact.rate import Segment, bytes_for, nominal_sharpness
from dsp.compact.tables import Tables
from dsp.matrices import multiply
from tools.compact.hearing import Hearing
from tools.compact.network import Network, Optimizer

_WIDTH = 40


def new_network() -> Network:
    return Network(weighting.FEATURES, _WIDTH, analysis.BANDS)


def _example(clip: Floats, tables: Tables, hearing: Hearing) -> Floats:
    """For each slot: the features, then by band what less error would gain, then what it usually gains."""
    segment = Segment(clip, tables, range(len(clip)))
    segment.start_over(nominal_sharpness(segment.ideal, bytes_for(len(clip), tables)), 1)
    decoded = torch.from_numpy(render(segment.quantize(), tables)[: len(clip)]).requires_grad_()
    hearing.demerit(torch.from_numpy(clip), decoded).backward()

    (window, bands, _), slots = analysis.transforms(tables.rate), segment.analysis.slots
    slope, error = (
        spectra.analyse(it.detach().numpy(), 0, tables.rate // 100, spectra.columns_for(slots), window)
        for it in (decoded.grad, decoded - torch.from_numpy(clip))
    )
    gains = multiply(bands, (slope * error).sum(0))[:, :slots]
    gains /= segment.weighting.mean(gains).mean()
    # A band below the noise gets no bits, and would gain little from any.
    usual = 0.3 + 1.85 / (1 + (segment.weighting.wanted(np.exp(segment.sharpness - 0.8)) + 1e-6) ** -1.4)
    return np.vstack(
        [weighting.features(segment.analysis, tables.kbps)[:, :slots], gains.clip(-60, 100), usual]
    ).T


def train(
    clips: Iterable[tuple[Floats, Tables]], rate: int, steps: int, network: Network
) -> Iterator[Tensor]:
    """Poisson regression, which finds the logarithm of a mean however noisy the values are."""
    hearing, optimizer = Hearing(rate), Optimizer(network, steps, 2e-3)
    rows = torch.from_numpy(np.concatenate([_example(clip, tables, hearing) for clip, tables in clips]))
    for _ in range(steps):
        batch = rows[torch.randint(len(rows) - 100, (16, 1)) + torch.arange(100)]
        features, gains, usual = batch.split([weighting.FEATURES, analysis.BANDS, analysis.BANDS], 2)
        corrections = network(features)
        loss = (usual * corrections.expm1() - gains * corrections).mean()
        optimizer.step(loss)
        yield loss.detach()
