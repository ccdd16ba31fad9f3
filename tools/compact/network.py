"""Trains the post-filter's network. This alone needs PyTorch."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dsp.arrays import Floats, Integers
from dsp.compact import postfilter, synthesis
from dsp.compact.layout import SLOTS, Coded, frame_length
from dsp.compact.postfilter import BANDS, FEATURES, INGREDIENTS, REACHES
from dsp.compact.tables import Tables
from dsp.kernel import kernel
from tools.compact.hearing import Hearing

WIDTH = 96
_CROP = 100  # slots
_BATCH = 16
_TERM_WEIGHTS = {8000: (1.0, 6.0, 6.0, 0.7), 16000: (1.0, 8.0, 16.0, 0.9)}


class Network(nn.Module):
    """`postfilter._run`, on (clips, slots, features)."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(FEATURES, WIDTH, bias=False)
        self.middle = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH, bias=False) for _ in REACHES)
        self.last = nn.Linear(WIDTH, INGREDIENTS * BANDS, bias=False)
        self.direct = nn.Linear(FEATURES, INGREDIENTS * BANDS, bias=False)
        with torch.no_grad():
            self.last.weight *= 0.05
            self.direct.weight *= 0
            self.direct.weight[BANDS:, -1] = 0.2

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.first(features)
        for layer, reach in zip(self.middle, REACHES, strict=True):
            active = functional.pad(hidden.relu(), (0, 0, reach, reach))
            hidden = hidden + layer(
                torch.cat([active[:, : -2 * reach], active[:, reach:-reach], active[:, 2 * reach :]], 2)
            )
        return (self.last(hidden.relu()) + self.direct(features)).float().clamp(-5, 2)

    def export(self) -> dict[str, Floats]:
        weights = {name: getattr(self, name).weight for name in ("first", "last", "direct")}
        weights["middle"] = torch.stack([layer.weight for layer in self.middle])
        return {name: it.detach().numpy().astype(np.float16) for name, it in weights.items()}


class Example:
    """One coded clip, with a row for each slot, scaled to unit power and kept in 16 bits."""

    def __init__(self, original: Floats, coded: Coded, tables: Tables) -> None:
        filters, slots = synthesis.filters(coded.envelope, tables), len(coded.levels)
        speech = synthesis.speech(synthesis.excitation(coded, tables), filters)
        parts = postfilter.prepare(speech, coded, filters, tables)
        power = np.square(parts.speech).sum(0)
        peaks = parts.speech * (power / (power + 0.5 * parts.envelope**2) - 0.5)
        fill = postfilter.noise(tables.rate)[:, :, : power.shape[1]] * parts.envelope
        scale = 1 / np.sqrt(np.mean(original**2) + 1e-12)
        spectra = torch.from_numpy(
            np.stack([parts.speech, parts.earlier, parts.later, peaks, fill])[..., :slots]
        )
        self.spectra = (
            (spectra * float(scale * 2.0**coded.exponent)).permute(3, 0, 1, 2).bfloat16().contiguous()
        )
        self.features = torch.from_numpy(parts.features.T[:slots]).bfloat16().contiguous()
        self.original = (
            torch.from_numpy(np.pad(original * scale, (0, len(speech)))[: len(speech)])
            .float()
            .view(slots, -1)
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
    examples: list[Example], rate: int, steps: int, network: Network, peak_rate: float = 4e-3
) -> Iterable[Tensor]:
    """Improve `network`, yielding the mean of each term of the loss at each step."""
    hop, hearing, random = frame_length(rate) // SLOTS, Hearing(rate), np.random.default_rng(steps)
    window = torch.from_numpy(postfilter.windows(rate)[1])
    to_bins = (
        1 - (torch.from_numpy(postfilter.band_places(rate)) - torch.arange(BANDS)[:, None]).abs()
    ).relu()
    examples = [example for example in examples if len(example.features) > _CROP]
    lengths = np.array([len(example.features) for example in examples])
    torch.set_flush_denormal(True)
    inner = [network.first.weight, *network.middle.parameters()]
    optimizers = (
        torch.optim.Muon(inner, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([network.last.weight, network.direct.weight], betas=(0.9, 0.98), weight_decay=0.05),
    )
    for step in range(steps):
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
        network.zero_grad()
        (
            torch.tensor(_TERM_WEIGHTS[rate]) @ terms * torch.tensor([example.weight for example, _ in crops])
        ).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer, share in zip(optimizers, (1, 0.25), strict=True):
            optimizer.param_groups[0]["lr"] = (
                share * peak_rate * min((step + 1) / 50, 1, 1.2 * (1 - step / steps))
            )
            optimizer.step()
        yield terms.detach().mean(1)
