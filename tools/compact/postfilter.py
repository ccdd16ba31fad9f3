"""Trains the post-filter's network."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dsp.arrays import Floats, Integers, stretch
from dsp.compact import ingredients, postfilter, synthesis
from dsp.compact.ingredients import BANDS, FEATURES
from dsp.compact.layout import SLOTS, Coded, frame_length
from dsp.compact.postfilter import INGREDIENTS
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from tools.compact.hearing import Hearing
from tools.compact.network import Network, Optimizer

_WIDTH = 96
_CROP = 100  # slots
_BATCH = 16
_TERM_WEIGHTS = {8000: (1.0, 6.0, 6.0, 0.7), 16000: (1.0, 6.0, 12.0, 0.8)}


def new_network() -> Network:
    network = Network(FEATURES, _WIDTH, INGREDIENTS * BANDS)
    network.direct.weight.data[BANDS:, -1] = 0.2  # at zero, noise would have no gradient
    return network


class Example:
    """One coded clip, with a row for each slot, scaled to unit power and kept in 16 bits."""

    def __init__(self, original: Floats, coded: Coded, tables: Tables) -> None:
        filters, slots = synthesis.filters(coded.envelope, tables), len(coded.levels)
        speech = synthesis.speech(synthesis.excitation(coded, tables), filters)
        parts = ingredients.prepare(speech, coded, filters, tables)
        power = np.square(parts.speech).sum(0)
        peaks = parts.speech * (power / (power + 0.5 * parts.envelope**2) - 0.5)
        fill = ingredients.noise(tables.rate)[:, :, : power.shape[1]] * parts.envelope
        scale = 1 / np.sqrt(np.mean(original**2) + 1e-12)
        spectra = torch.from_numpy(
            np.stack([parts.speech, parts.earlier, parts.later, peaks, fill])[..., :slots]
        )
        self.spectra = (
            (spectra * float(scale * 2.0**coded.exponent)).permute(3, 0, 1, 2).bfloat16().contiguous()
        )
        self.features = torch.from_numpy(parts.features.T[:slots]).bfloat16().contiguous()
        self.original = torch.from_numpy(stretch(original * scale, 0, len(speech), np.float32)).view(
            slots, -1
        )
        self.strength = postfilter.strength(tables)
        self.weight = (tables.kbps / 6) ** 0.8  # what is left to mend falls about so with the bit rate


class _Mix(torch.autograd.Function):
    """The sum of amounts (n, ingredient, bin) times spectra (n, ingredient, 2, bin), in one pass each way."""

    @staticmethod
    def forward(context, amounts: Tensor, spectra: Tensor) -> Tensor:  # type: ignore[no-untyped-def]
        context.spectra = spectra
        return torch.view_as_complex(
            torch.from_numpy(_mix(amounts.detach().numpy(), spectra.view(torch.int16).numpy()))
        )

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        parts = torch.view_as_real(slope.resolve_conj().contiguous()).numpy()
        return torch.from_numpy(_unmix(parts, context.spectra.view(torch.int16).numpy())), None


@kernel(inline="always")
def _widen(half: int) -> float:
    """The value of a bfloat16's bits."""
    return np.int32(np.int32(half) << 16).view(np.float32)  # type: ignore[return-value]


@kernel(fastmath=True)
def _mix(amounts: Floats, spectra: Integers) -> Floats:
    slots, _, _, bins = spectra.shape
    mixed = np.empty((slots, bins, 2), np.float32)
    for n in range(slots):
        for k in range(bins):
            x = y = np.float32(0)
            for i in range(INGREDIENTS):
                x += amounts[n, i, k] * _widen(spectra[n, i, 0, k])
                y += amounts[n, i, k] * _widen(spectra[n, i, 1, k])
            mixed[n, k, 0], mixed[n, k, 1] = x, y
    return mixed


@kernel(fastmath=True)
def _unmix(slope: Floats, spectra: Integers) -> Floats:
    slots, _, _, bins = spectra.shape
    amounts = np.empty((slots, INGREDIENTS, bins), np.float32)
    for n in range(slots):
        x, y = slope[n, :, 0].copy(), slope[n, :, 1].copy()
        for i in range(INGREDIENTS):
            for k in range(bins):
                amounts[n, i, k] = x[k] * _widen(spectra[n, i, 0, k]) + y[k] * _widen(spectra[n, i, 1, k])
    return amounts


def train(
    examples: list[Example], rate: int, steps: int, network: Network, peak_rate: float = 3e-3
) -> Iterable[Tensor]:
    """Improve `network`, yielding the mean of each term of the loss at each step."""
    hop, hearing, random = frame_length(rate) // SLOTS, Hearing(rate), np.random.default_rng(steps)
    window = torch.from_numpy(ingredients.windows(rate)[1])
    to_bins = (
        1 - (torch.from_numpy(ingredients.band_places(rate)) - torch.arange(BANDS)[:, None]).abs()
    ).relu()
    examples = [example for example in examples if len(example.features) > _CROP]
    lengths = np.array([len(example.features) for example in examples])
    optimizer, term_weights = Optimizer(network, steps, peak_rate), torch.tensor(_TERM_WEIGHTS[rate])
    for _ in range(steps):
        chosen = random.choice(len(examples), _BATCH, p=lengths / lengths.sum())
        crops = [
            (examples[n], slice(start := random.integers(lengths[n] - _CROP + 1), start + _CROP))
            for n in chosen
        ]
        features, spectra, original = (
            torch.stack([getattr(example, name)[crop] for example, crop in crops])
            for name in ("features", "spectra", "original")
        )
        strengths = torch.tensor([example.strength for example, _ in crops])
        with torch.autocast("cpu"):
            outputs = network(features) * strengths[:, None, None]
        gain, earlier, later, peaks, fill = outputs.view(-1, INGREDIENTS, BANDS).unbind(1)
        gain = gain.clamp(max=1.25).exp()
        amounts = torch.stack(
            [gain * (1 - (earlier + later) / 2), gain * earlier / 2, gain * later / 2, gain * peaks, fill], 1
        )
        frames = torch.fft.irfft(_Mix.apply(amounts @ to_bins, spectra.flatten(0, 1))) * window
        parts = functional.pad(frames, (0, 4 * hop - len(window))).view(_BATCH, _CROP, 4, hop).unbind(2)
        decoded = torch.stack([part[:, 3 - n : _CROP - n] for n, part in enumerate(parts)]).sum(0).flatten(1)
        start = 3 * hop - (len(window) - hop) // 2
        terms = hearing(original.flatten(1)[:, start : start + decoded.shape[1]], decoded)
        optimizer.step((term_weights @ terms * torch.tensor([example.weight for example, _ in crops])).mean())
        yield terms.detach().mean(1)
