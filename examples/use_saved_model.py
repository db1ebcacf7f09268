"""Translate with an exported subword model, using only TensorFlow and SentencePiece.

python main.py MODE=export
python examples/use_saved_model.py trained_models/saved_model "Close the cover."
"""

import sys
from pathlib import Path

import sentencepiece
import tensorflow as tf


def main(folder: Path, sentences: list[str]) -> None:
    model = tf.saved_model.load(str(folder))
    source, target = (
        sentencepiece.SentencePieceProcessor(str(folder / "assets.extra" / f"{side}.spm"))
        for side in ("source", "target")
    )
    source_ids = tf.ragged.constant(source.encode(sentences), tf.int32).to_tensor()
    for ids in model.translate(source_ids)["ids"].numpy():
        print(target.decode(ids[ids != 0].tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
