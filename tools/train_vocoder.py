"""Count the vocoder's symbols on a folder of speech, and write dsp/vocoder/tables.json.

    python -m tools.train_vocoder FOLDER

The tables are part of the file format: new ones need a new method number.
"""

import json
import sys
from pathlib import Path

import numpy as np

from dsp.methods import make_settings
from dsp.methods.vocoder import METHOD
from dsp.vocoder import bitstream
from dsp.vocoder.frames import RATE
from tools.speech_data import speech_clips


def main(folder: Path) -> None:
    settings, total = make_settings("vocoder"), 1 << bitstream.TABLE_BITS
    counts = np.tile(0.6 ** np.arange(bitstream.SYMBOLS), (bitstream.CONTEXTS, 1))
    for clip in speech_clips(folder, "train", RATE):
        for span in METHOD.spans(len(clip), settings):
            np.add.at(counts, bitstream.trace(METHOD.quantize(clip, span, settings))[:2], 1)
    sizes = (counts / counts.sum(axis=1, keepdims=True) * (total - bitstream.SYMBOLS)).astype(int) + 1
    sizes[np.arange(len(sizes)), sizes.argmax(axis=1)] += total - sizes.sum(axis=1)
    rows = ",\n".join(json.dumps(row, separators=(",", ":")) for row in sizes.tolist())
    bitstream.TABLES_PATH.write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
