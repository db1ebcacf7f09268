"""From the name of a public model to its checkpoint in the cache."""

import re
from collections.abc import Callable
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.cache import cache_folder
from nmt_keras_ol.hub.description import Description, describe
from nmt_keras_ol.hub.folder import OPUS_MT, WEIGHT_FILES, Folder
from nmt_keras_ol.hub.pairs import Wanted, or_defaults
from nmt_keras_ol.settings.model_defaults import DEFAULTS
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.checkpoint_text import read_model_text

# Raise them whenever the same files would give another checkpoint. Google's T5 models have their
# own, since a new checkpoint makes a server learn its journals anew.
CONVERTER_VERSION, _GOOGLE_T5_VERSION = 2, 1
_SMALL_FILES = (".json", ".spm", ".model", ".md")


class PublicModel:
    """A Marian or T5 model, on the hub or in a folder, and its place in the cache.

    Making one checks all that can be checked without the weights.

    Attributes:
        path: Where its checkpoint is, or will be.
        text: What that checkpoint says.
        to_convert: None if the checkpoint is there. The network is then not used at all.
    """

    def __init__(self, name: str | Path, wanted: Wanted) -> None:
        self.path = _cache_path(name, wanted)
        self.to_convert: Description | None = None
        try:
            self.text = read_model_text(self.path)
        except InputError:  # It is not there yet, or has been damaged.
            self.to_convert = _describe(name, wanted)
            self.text = self.to_convert.text

    def summary(self) -> str:
        assert self.text.origin
        name, licence = self.text.origin.name, self.text.origin.licence
        return f"Model: {name}, {'-'.join(self.text.languages)}. Licence: {licence or 'not stated'}"

    def download(self, log: Callable[[str], None], show_progress: bool) -> Path:
        """The file of the weights."""
        assert self.to_convert
        folder, name = self.to_convert.folder, self.to_convert.weights_name
        if size := folder.bytes_to_download(name):
            log(f"Downloading {name} of {folder.name}: {size / 1e6:.0f} MB")
        return folder.file(name, show_progress)


def _describe(name: str | Path, wanted: Wanted) -> Description:
    if isinstance(name, Path):
        return describe(Folder(name), wanted)
    try:
        from nmt_keras_ol.hub.repository import best_opus_mt, open_on_hub
    except ImportError as error:
        raise InputError(
            f"{name} needs the hub's client ({error}): pip install huggingface-hub, or set "
            "MODEL_PATH to a folder that holds the model"
        ) from None
    if name == OPUS_MT:
        return best_opus_mt(*or_defaults(wanted))
    return describe(open_on_hub(name), wanted)


def _cache_path(name: str | Path, wanted: Wanted) -> Path:
    version = _GOOGLE_T5_VERSION if str(name).startswith("hf://google-t5/") else CONVERTER_VERSION
    parts: list[object] = [version, DEFAULTS, wanted]
    if isinstance(name, Path):
        files = [path for path in sorted(name.iterdir()) if path.is_file()]
        read = [f for f in files if f.suffix in _SMALL_FILES or f.name in WEIGHT_FILES]
        parts += [str(name.resolve()), [path.name for path in read], *read]
        label = name.resolve().name
    else:
        parts.append(name)
        label = name.removeprefix("hf://")
    stem = re.sub(r"[^\w.-]+", "-", "-".join([label[:80], *filter(None, wanted)]))
    return cache_folder() / f"{stem}-{fingerprint(parts)}.keras"
