"""A differentiable model of hearing, which the post-filter is trained to satisfy.

It has four terms: differences in loudness by critical band, with added sound counting more than lost sound;
the likeness of band envelopes over a syllable; the likeness of the local pattern of an auditory spectrogram;
and the error of the waveform, which keeps the output tied to the signal. The first three follow the ideas of
PESQ, STOI and ViSQOL.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_SHARES = {8000: (0.6, 0.25, 0.15), 16000: (0.48, 0.17, 0.35)}
_SPEECH_LEVEL = 2e9  # the power at which speech is taken to be heard, with the threshold at 1 kHz near 1


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


class Hearing:
    """Signals are (clips, samples), scaled so that the whole of each original clip has unit power."""

    def __init__(self, rate: int) -> None:
        self.shares = torch.tensor(_SHARES[rate])
        self.size = rate * 32 // 1000
        self.window = torch.hann_window(self.size) / np.sqrt(0.375 * self.size**2 / 2)
        hertz = np.linspace(0, rate / 2, self.size // 2 + 1)

        bark = 6 * np.arcsinh(hertz / 600)
        _, band = np.unique((bark / 0.4).astype(int), return_inverse=True)
        member = np.eye(band.max() + 1)[band][:, 1:]
        widths = np.gradient(bark) @ member
        centres = hertz @ member / member.sum(0) / 1000
        lowest = 330 if rate == 8000 else 100  # narrowband speech is heard through a telephone
        passed = hertz**4 / (hertz**4 + lowest**4) / (1 + (hertz / (0.45 * rate)) ** 30 * (rate == 8000))
        self.critical = _tensor(
            member * passed[:, None] * 0.4 / widths * _SPEECH_LEVEL * (2 if rate == 8000 else 1)
        )
        self.widths = _tensor(widths)
        self.threshold = _tensor(
            10 ** (np.minimum(3.64 * centres**-0.8 - 3 * np.exp(-0.6 * (centres - 3.3) ** 2), 60) / 10)
        )

        thirds = 150 * 2 ** ((np.arange(16) - 0.5) / 3)
        self.thirds = _tensor((hertz[:, None] >= thirds[:-1]) & (hertz[:, None] < thirds[1:]))

        centres = np.geomspace(50 + 229, 6775 + 229, 21) - 229
        self.gammatones = _tensor((1 + ((hertz[:, None] - centres) / (0.11 * (centres + 229))) ** 2) ** -4)
        self.importance = _tensor(
            np.interp(centres, [50, 150, 400, 4000, 5000], [0.1, 0.3, 1, 1, 1 - 0.7 * (rate == 8000)])
        )

    def __call__(self, original: Tensor, decoded: Tensor) -> Tensor:
        """(4, clips): the terms, each zero for a perfect copy."""
        ours, theirs = self._power(decoded), self._power(original)
        error = ((decoded - original) ** 2).mean(1) / ((original**2).mean(1) + 0.1)
        terms = self._loudness(theirs, ours), self._envelopes(theirs, ours), self._pattern(theirs, ours)
        return torch.stack([*terms, (error + 1e-5).sqrt()])

    def demerit(self, original: Tensor, decoded: Tensor) -> Tensor:
        """One number for one whole clip at any level: the mean logarithm of the first three terms."""
        scale = original.square().mean().rsqrt()
        return self.shares @ (self(original[None] * scale, decoded[None] * scale)[:3, 0] + 1e-3).log()

    def _power(self, signal: Tensor) -> Tensor:
        parts = torch.view_as_real(torch.fft.rfft(signal.unfold(1, self.size, self.size // 2) * self.window))
        real, imaginary = parts.unbind(-1)
        return real * real + imaginary * imaginary

    def _loudness(self, original: Tensor, decoded: Tensor) -> Tensor:
        original, decoded = original @ self.critical, decoded @ self.critical
        heard, ours = (
            0.187 * (0.23 * (power + self.threshold).log()).exp() for power in (original, decoded)
        )  # Zwicker's law
        unmasked = ((ours - heard).abs() - 0.22 * torch.minimum(ours, heard)).relu() * self.widths
        growth = (1.2 * ((decoded + 50) / (original + 50)).log()).exp()
        added = (unmasked * growth.clamp(max=12) * torch.sigmoid(3 * (growth - 3))).sum(2)
        changed = (unmasked.square().sum(2) * self.widths.sum() + 1e-4).sqrt()
        softness = ((original.sum(2) + 1e5) / 1e7) ** -0.04
        # The worst moments of each syllable decide how it is judged.
        both = (torch.stack([changed, added], 1) * softness[:, None]).clamp(max=60)
        syllables = (functional.avg_pool1d(both**6, 20, 10) + 1e-6) ** (1 / 3)
        return syllables.mean(2).sqrt() @ torch.tensor([0.1, 0.031])

    def _envelopes(self, original: Tensor, decoded: Tensor) -> Tensor:
        speaking = (original.sum(2) > 1e-3).float().unfold(1, 24, 6)[:, :, None]
        theirs, ours = (
            ((power @ self.thirds) + 1e-9).sqrt().unfold(1, 24, 6) for power in (original, decoded)
        )
        count = speaking.sum(3, keepdim=True)
        theirs, ours = (
            (it - (it * speaking).sum(3, keepdim=True) / (count + 1e-3)) * speaking for it in (theirs, ours)
        )
        likeness = (theirs * ours).sum(3) * (theirs.square().sum(3) * ours.square().sum(3) + 1e-16).rsqrt()
        return ((1 - likeness.mean(2)) * count[:, :, 0, 0]).sum(1) / (count.sum((1, 2, 3)) + 1)

    def _pattern(self, original: Tensor, decoded: Tensor) -> Tensor:
        def levels(power: Tensor) -> Tensor:
            bands = power @ self.gammatones
            smooth = (
                0.44 * bands[:, 2:-2]
                + 0.25 * (bands[:, 1:-3] + bands[:, 3:-1])
                + 0.03 * (bands[:, :-4] + bands[:, 4:])
            )
            return 5 * (smooth + 3e-7).log10() + 35

        def blur(image: Tensor) -> Tensor:
            return (0.786 * image[:, 1:-1] + 0.107 * (image[:, :-2] + image[:, 2:])) @ _ACROSS

        theirs, ours = levels(original), levels(decoded)
        mean, our_mean = blur(theirs), blur(ours)
        variances = (blur(theirs * theirs) - mean * mean).relu() * (
            blur(ours * ours) - our_mean * our_mean
        ).relu()
        structure = (blur(theirs * ours) - mean * our_mean + 5e-3) / ((variances + 1e-6).sqrt() + 5e-3)
        unlike = 1 - structure * (1 - (mean - our_mean) ** 2 / (mean * mean + our_mean * our_mean))
        near_speech = (
            functional.max_pool1d((original.sum(2) > 0.1).float()[:, None], 25, 1, 12)[:, 0, 3:-3] + 0.1
        )
        return (unlike @ self.importance * near_speech).sum(1) / (near_speech.sum(1) * self.importance.sum())


_ACROSS = _tensor(
    0.786 * np.eye(21) + 0.107 * (np.eye(21, k=1) + np.eye(21, k=-1) + np.diag([1] + [0] * 19 + [1]))
)
