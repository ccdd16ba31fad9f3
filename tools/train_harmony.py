"""Trains the harmony network and writes midi/harmony_weights.npz. Needs torch and mir_eval.

python -m tools.train_harmony FOLDER      (of NAME.mid, NAME.lab and NAME.key)
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, nll_loss

from midi import harmony_network as runtime
from midi.harmony_features import ROWS, WIDTH
from tools.harmony.examples import examples
from tools.harmony.pianist import generate
from tools.harmony.pieces import Piece, load_pieces, loosened, merged, modulated, without_dynamics

Examples = dict[str, np.ndarray]
State = tuple[Tensor, Tensor]

# How many pieces, with seeds from 0.
GENERATED = {"jazz": 300, "blues": 100, "rock": 180, "free": 260, "arpeggios": 200, "pads": 240}
STREAMS, CHUNK = 32, 24  # pieces read side by side, and moments between updates
SEEN, MEMORY, TOLD = 96, 64, 8  # layer sizes
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 0.15
HIDDEN_ROWS = 0.1  # the share of feature rows withheld from each chunk, against learning pieces by heart


class Model(nn.Module):
    """The twin of `midi.harmony_network.Network`, over [moment, stream]."""

    def __init__(self) -> None:
        super().__init__()
        self.see = nn.Linear(WIDTH, SEEN)
        self.memory = nn.LSTM(SEEN, MEMORY)
        self.tell = nn.Linear(MEMORY, TOLD)
        self.weigh = nn.Linear(MEMORY + 12 * TOLD, SEEN)
        self.score = nn.Linear(SEEN, runtime.OUTPUTS)

    def forward(self, features: Tensor, state: State) -> tuple[Tensor, State]:
        # Turning the weights costs far less than turning every example.
        turned = self.see.weight[:, np.argsort(runtime.FROM_EACH_ROOT)].transpose(0, 1).flatten(0, 1)
        seen = nn.functional.linear(features, turned, self.see.bias.repeat(12)).relu()
        seen = seen.unflatten(-1, (12, SEEN))
        hidden, state = self.memory(seen.flatten(1, 2), state)
        hidden = hidden.unflatten(1, (-1, 12))
        rivals = self.tell(hidden).flatten(2)
        own, from_rivals = self.weigh.weight.split((MEMORY, 12 * TOLD), dim=1)
        turned = from_rivals.unflatten(1, (12, TOLD))[:, np.argsort(runtime.ROTATIONS)].transpose(0, 1)
        weighed = (rivals @ turned.flatten(2).flatten(0, 1).T).unflatten(-1, (12, SEEN))
        weighed = weighed + nn.functional.linear(hidden, own, self.weigh.bias) + seen
        return self.score(weighed.relu()).float(), state


def loss_of(scores: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The loss, and the share of time for which the likeliest chord is the right one."""
    scores = scores.flatten(0, 1)
    chord, bass, key, weight = (batch[name].flatten() for name in ("chord", "bass", "key", "weight"))
    nothing = scores[:, :, runtime.NOTHING].mean(1, keepdim=True)
    chords = torch.cat((scores[:, :, : runtime.NOTHING].flatten(1), nothing), dim=1)
    keys = scores[:, :, runtime.MAJOR_KEY :].transpose(1, 2).flatten(1).log_softmax(1)
    # The labels are surer of the signature than of major against its relative minor.
    signatures = torch.logaddexp(keys[:, :12], keys[:, 12:].roll(3, dims=1))
    signature = torch.where(key >= 12, (key + 3) % 12, key)
    losses = (
        cross_entropy(chords, chord, reduction="none")
        + 0.2 * cross_entropy(scores[:, :, runtime.BASS], bass, reduction="none")
        + 0.15 * nll_loss(signatures, signature, reduction="none")
        + 0.1 * nll_loss(keys, key, reduction="none")
    )
    return losses @ weight / weight.sum(), (chords.argmax(1) == chord).float() @ weight / weight.sum()


def training_pieces(folder: Path, rng: random.Random) -> Iterator[Piece]:
    """Each real piece as recorded and as from one keyboard, then the generated ones."""
    for piece in load_pieces(folder, "train"):
        yield without_dynamics(piece) if rng.random() < 0.2 else piece
        piece = modulated(piece, rng) if rng.random() < 0.6 else piece
        piece = merged(loosened(piece, rng.choice((0.0, 0.0, 0.02, 0.04)), rng))
        yield without_dynamics(piece) if rng.random() < 0.2 else piece
    for style, count in GENERATED.items():
        for seed in range(count):
            piece = generate(style, seed)
            piece = modulated(piece, rng) if rng.random() < 0.4 else piece
            yield merged(piece) if seed % 3 else piece


def stream(pieces: list[Examples], rng: random.Random) -> Iterator[Examples]:
    """Endless chunks of one piece after another; "goes_on" is 0 where the memory must start afresh."""
    first = True
    while True:
        piece = rng.choice(pieces)
        length = len(piece["weight"])
        # Streams start at different places, or they would all play their introductions at once.
        begin, first = rng.randrange(length) if first else 0, False
        for start in range(begin, length, CHUNK):
            rows = np.arange(start, start + CHUNK)
            chunk = {name: values[np.minimum(rows, length - 1)] for name, values in piece.items()}
            chunk["weight"] *= rows < length
            yield chunk | {"goes_on": np.array([start > begin], np.float32)}


def train(pieces: list[Examples], updates: int, rng: random.Random) -> Model:
    model = Model()
    matrices = [p for name, p in model.named_parameters() if p.ndim == 2 and "score" not in name]
    others = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimizers = [
        torch.optim.Muon(matrices, LEARNING_RATE, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0.0),
    ]
    streams = [stream(pieces, rng) for _ in range(STREAMS)]
    state = (torch.zeros(1, 12 * STREAMS, MEMORY), torch.zeros(1, 12 * STREAMS, MEMORY))
    recent = []
    for update in range(updates):
        chunks = [next(one) for one in streams]
        batch = {name: torch.from_numpy(np.stack([c[name] for c in chunks], axis=1)) for name in chunks[0]}
        goes_on = batch["goes_on"].repeat_interleave(12, dim=1)[..., None]
        state = (state[0].detach() * goes_on, state[1].detach() * goes_on)
        features = batch["features"].float()
        features[..., : 12 * ROWS] *= dropout(torch.ones(STREAMS, ROWS), HIDDEN_ROWS).repeat_interleave(12, 1)
        with torch.autocast("cpu", torch.bfloat16):
            scores, state = model(features, state)
        loss, right = loss_of(scores, batch)
        model.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min((update + 1) / 50, 1 - update / updates)
            optimizer.step()
        recent.append((loss.item(), right.item()))
        if len(recent) == 200:
            loss_mean, right_mean = np.mean(recent, axis=0)
            print(f"{update + 1}: loss {loss_mean:.3f}, {right_mean:.1%} right, {time.process_time():.0f} s")
            recent.clear()
    return model


def save(model: Model, path: Path) -> None:
    np.savez_compressed(path, **{name: value.half().numpy() for name, value in model.state_dict().items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--updates", type=int, default=9000)
    parser.add_argument("--out", type=Path, default=runtime.WEIGHTS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    pieces = [examples(piece) for piece in training_pieces(arguments.folder, random.Random(0))]
    save(train(pieces, arguments.updates, random.Random(0)), arguments.out)


if __name__ == "__main__":
    main()
