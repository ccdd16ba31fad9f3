"""Rebuilds the tables of the `compact` method from the training speakers of a folder of speech.

python -m tools.train_compact FOLDER [--stages weighting,envelope,entropy,postfilter,tune] [--rates 8000]

Tables are part of the format: files that were coded with other tables no longer decode. `tune` changes
tools/compact/recipe.json. It, `weighting` and `postfilter` need PyTorch.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dsp.arrays import Floats
from dsp.compact import encoder, rate, tables
from dsp.compact.layout import RATES, Coded
from tools.compact import books, material, model
from tools.speech_data import speech_clips


class Trainer:
    def __init__(self, clips: list[Floats], sample_rate: int) -> None:
        self.clips, self.rate = clips, sample_rate
        self.recipe, self.counts = model.read_recipe(sample_rate), model.no_counts(sample_rate)
        self.stored = dict(tables.read(f"coder-{sample_rate}"))

    def envelope(self, count: int = 1300) -> None:
        frequencies, weights = [], []
        for clip, kbps in material.variations(self.clips, self.rate, count, seed=1):
            used = self._tables(kbps)
            segment = rate.Segment(clip, used, range(len(clip)))
            sharpness = rate.nominal_sharpness(segment.ideal, rate.bytes_for(len(clip), used))
            worth = encoder.side_worth(segment.weighting.share_heard(sharpness), used.tuning)
            frequencies.append(segment.analysis.frequencies)
            weights.append(encoder.envelope_weights(frequencies[-1], worth, self.rate, used.tuning))
        self.stored["predictor"], self.stored["books"] = books.train(
            np.concatenate(frequencies), np.concatenate(weights)
        )

    def entropy(self, rounds: tuple[int, ...] = (200, 300, 1300)) -> None:
        """The encoder prefers what is cheap, so counting and coding take turns."""
        for seed, count in enumerate(rounds):
            self.counts = model.no_counts(self.rate)
            for _, coded, used in self._coded(count, seed):
                model.tally(self.counts, coded, used)
            self.stored["frequencies"] = model.frequencies(self.counts, self.stored["steps"])

    def tune(self, steps: int = 5000, pace: float = 0.06) -> None:
        from tools.compact import tuner

        self.entropy((200,))
        clips = material.variations(self.clips, self.rate, steps, seed=steps, tones=0)
        _report(tuner.tune(self.recipe, self.stored, self.counts, clips, self.rate, steps, pace), steps)
        model.write_recipe(self.rate, self.recipe)
        self.recipe = model.read_recipe(self.rate)

    def weighting(self, count: int = 1500, steps: int = 3000) -> None:
        from tools.compact import sensitivity

        def uncorrected(kbps: float) -> tables.Tables:
            used = self._tables(kbps)
            return replace(used, tuning=used.tuning._replace(learned=0))

        clips = material.variations(self.clips, self.rate, count, seed=5, tones=0.02)
        network = sensitivity.new_network()
        _report(
            sensitivity.train(((clip, uncorrected(kbps)) for clip, kbps in clips), self.rate, steps, network),
            steps,
        )
        save(f"weighting-{self.rate}", network.export())

    def postfilter(self, count: int = 2000, steps: int = 20000) -> None:
        from tools.compact import postfilter

        examples = [postfilter.Example(*it) for it in self._coded(count, seed=9)]
        network = postfilter.new_network()
        _report(postfilter.train(examples, self.rate, steps, network), steps)
        save(f"postfilter-{self.rate}", network.export())

    def run(self, stage: str) -> None:
        self.stored |= model.scales(self.recipe, self.rate)
        getattr(self, stage)()
        self.save()

    def save(self) -> None:
        self.stored |= model.scales(self.recipe, self.rate)
        save(f"coder-{self.rate}", self.stored)

    def _tables(self, kbps: float) -> tables.Tables:
        return tables.interpolate(self.stored, self.rate, kbps)

    def _coded(self, count: int, seed: int) -> Iterator[tuple[Floats, Coded, tables.Tables]]:
        for clip, kbps in material.variations(self.clips, self.rate, count, seed):
            used = self._tables(kbps)
            yield clip, rate.estimate(clip, range(len(clip)), used), used


def save(name: str, arrays: dict[str, np.ndarray]) -> None:
    np.savez_compressed(tables.FOLDER / f"{name}.npz", allow_pickle=False, **arrays)
    tables.read.cache_clear()
    tables.load.cache_clear()


def _report(progress: Iterable[object], steps: int) -> None:
    recent = []
    for step, values in enumerate(progress, 1):
        recent.append(values)
        if step % max(steps // 10, 1) == 0:
            print(f"  {step:6} of {steps}: {np.array(recent, float).mean(0).round(4)}", flush=True)
            recent.clear()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stages", default="weighting,envelope,entropy,postfilter")
    parser.add_argument("--rates", default=",".join(map(str, RATES)))
    arguments = parser.parse_args()
    clips = speech_clips(arguments.folder, "train", material.SOURCE_RATE)
    for sample_rate in map(int, arguments.rates.split(",")):
        trainer = Trainer(clips, sample_rate)
        for stage in arguments.stages.split(","):
            print(f"{sample_rate} Hz: {stage}", flush=True)
            trainer.run(stage)


if __name__ == "__main__":
    main()
