"""One `.keras` file: graph, weights, tokenizers, languages and a format version."""

import zipfile
from pathlib import Path

import keras

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.storage import replacing


def save_model(model: keras.Model, path: Path) -> None:
    if path.suffix != ".keras":
        raise InputError(f"{path}: a checkpoint's name must end in .keras")
    with replacing(path) as temporary:
        model.save(temporary)


def load_model(path: Path) -> keras.Model:
    if not path.is_file():
        raise InputError(f"{path}: there is no such checkpoint file")
    if path.suffix != ".keras" or not zipfile.is_zipfile(path):
        raise InputError(f"{path} is not a .keras checkpoint, or is cut short")
    try:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as error:
        # Keras wraps the cause, and puts it last in a message of many lines.
        reason = str(error).strip().splitlines()[-1].rpartition("Exception encountered: ")[2]
        raise InputError(f"Cannot load {path}: {reason[:200]}") from error
    if not any(isinstance(layer, Text) for layer in model.layers):
        raise InputError(f"{path} is a Keras model, but not a translator of nmt-keras-ol")
    return model
