"""One `.keras` file: graph, weights, tokenizers, languages and a format version."""

import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import keras

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.checkpoint_text import read_model_text


def save_model(model: keras.Model, path: Path) -> None:
    if path.suffix != ".keras":
        raise InputError(f"{path}: a checkpoint's name must end in .keras")
    with replacing(path) as temporary:
        model.save(temporary)


def load_model(path: Path) -> keras.Model:
    read_model_text(path)
    try:
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as error:
        # Keras wraps the cause, and puts it last in a message of many lines.
        reason = str(error).strip().splitlines()[-1].rpartition("Exception encountered: ")[2]
        raise InputError(f"Cannot load {path}: {reason[:200]}") from error


def load_combined(
    paths: Sequence[Path],
    combine: Callable[[Sequence[keras.Model], Sequence[float] | None], keras.Model],
    shares: Sequence[float] | None,
) -> keras.Model:
    """One checkpoint as it is, or several through `ensemble` or `average`."""
    models = [load_model(path) for path in paths]
    try:
        return models[0] if len(models) == 1 else combine(models, shares)
    except InputError as error:
        raise InputError(f"Cannot combine {', '.join(map(str, paths))}: {error}") from None
