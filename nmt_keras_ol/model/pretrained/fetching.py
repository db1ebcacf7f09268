"""Converting a public model once, into the cache."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.hub.names import OPUS_MT, public_name
from nmt_keras_ol.model.checkpoint import save_model

if TYPE_CHECKING:
    from nmt_keras_ol.hub.public_model import PublicModel


def checkpoint_of(
    location: str | os.PathLike[str], languages: tuple[str | None, str | None]
) -> Path:
    """`location` itself, or the checkpoint of the public model that it names."""
    if not (name := public_name(location)):
        return Path(location)
    from nmt_keras_ol.hub.public_model import PublicModel  # It is slow to import.

    model, log = PublicModel(name, languages), functools.partial(print, file=sys.stderr)
    if model.to_convert or name == OPUS_MT:
        log(model.summary())
    if model.to_convert:
        store(model, model.download(log, show_progress=True), log)
    return model.path


def store(model: "PublicModel", weights: Path, log: Callable[[str], None]) -> None:
    from nmt_keras_ol.hub.tensors import read_tensors
    from nmt_keras_ol.model.pretrained.conversion import convert

    assert model.to_convert
    tensors = read_tensors(weights)
    log(f"Converting it, once, to {model.path}")
    save_model(convert(model.to_convert, tensors), model.path)
    model.to_convert = None
