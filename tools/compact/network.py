"""`dsp.compact.network` in PyTorch, and the way that it is trained."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dsp.arrays import Floats
from dsp.compact.network import LIMITS, REACHES


class Network(nn.Module):
    """Works on (clips, slots, features)."""

    def __init__(self, features: int, width: int, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(features, width, bias=False)
        self.middle = nn.ModuleList(nn.Linear(3 * width, width, bias=False) for _ in REACHES)
        self.last = nn.Linear(width, outputs, bias=False)
        self.direct = nn.Linear(features, outputs, bias=False)
        self.last.weight.data *= 0.05
        self.direct.weight.data *= 0

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.first(features)
        for layer, reach in zip(self.middle, REACHES, strict=True):
            active = functional.pad(hidden.relu(), (0, 0, reach, reach))
            around = active[:, : -2 * reach], active[:, reach:-reach], active[:, 2 * reach :]
            hidden = hidden + layer(torch.cat(around, 2))
        return (self.last(hidden.relu()) + self.direct(features)).float().clamp(*LIMITS)

    def export(self) -> dict[str, Floats]:
        weights = {name: getattr(self, name).weight for name in ("first", "last", "direct")}
        weights["middle"] = torch.stack([layer.weight for layer in self.middle])
        return {name: it.detach().numpy().astype(np.float16) for name, it in weights.items()}


class Optimizer:
    """Muon for the inner layers and AdamW for the outputs, slowing to a stop over `steps`."""

    def __init__(self, network: Network, steps: int, peak_rate: float) -> None:
        torch.set_flush_denormal(True)
        inner, outer = (
            [network.first.weight, *network.middle.parameters()],
            [network.last.weight, network.direct.weight],
        )
        self._network, self._steps, self._done = network, steps, 0
        self._peak_rates = {
            torch.optim.Muon(
                inner, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ): peak_rate,
            torch.optim.AdamW(outer, betas=(0.9, 0.98), weight_decay=0.05): peak_rate / 4,
        }

    def step(self, loss: Tensor) -> None:
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        share = min((self._done + 1) / 50, 1, 1.2 * (1 - self._done / self._steps))
        for optimizer, peak_rate in self._peak_rates.items():
            optimizer.param_groups[0]["lr"] = share * peak_rate
            optimizer.step()
        self._done += 1
