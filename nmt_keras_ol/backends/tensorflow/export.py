"""A translator as a TensorFlow SavedModel, which runs without this package."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, UNK

EXPORT_FORMAT = 1


def export_saved_model(
    model: keras.Model, search: Callable[[tf.Tensor], Any], folder: Path
) -> None:
    """Write `translate`, from ids to ids, with the tokenizers in `assets.extra`."""
    if folder.exists():
        raise InputError(f"{folder} exists and is left as it is: export to a new folder")

    @tf.function(input_signature=[tf.TensorSpec((None, None), tf.int32)], autograph=False)
    def translate(source_ids: tf.Tensor) -> dict[str, tf.Tensor]:
        length = tf.math.count_nonzero(source_ids != PAD, axis=1, dtype=tf.int32)
        ending = tf.one_hot(length, tf.shape(source_ids)[1] + 1, EOS, PAD)
        source_text = tf.pad(source_ids, [[0, 0], [0, 1]]) + ending
        found = search(source_text)
        ids = found.ids[:, 0]
        return {
            "ids": tf.where(ids < 0, UNK, ids),
            "attended": tf.where(ids < 0, -1 - ids, -1),
            "log_probability": found.log_probabilities[:, 0],
        }

    root = tf.Module()
    root.weights = [weight.value for weight in model.weights]
    root.translate = translate
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as temporary:
        written = Path(temporary, "model")
        tf.saved_model.save(root, str(written), signatures=translate)
        extras = written / "assets.extra"
        extras.mkdir()
        text = network_of(model).text
        text.save_tokenizers(extras)
        about = {
            key: text.get_config()[key] for key in ("languages", "max_lengths", "tokenization")
        }
        (extras / "about.json").write_text(json.dumps({"format_version": EXPORT_FORMAT, **about}))
        written.rename(folder)
