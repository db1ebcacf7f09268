"""A public model's name, and its files in a folder. Neither needs `huggingface_hub`."""

import json
import os
import re
from pathlib import Path
from typing import Any

from nmt_keras_ol.errors import InputError

CONFIG = "config.json"
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
OPUS_MT = "opus-mt"
_ON_THE_HUB = re.compile(r"hf:[/\\]+(.*?)/?")  # pathlib collapses the two slashes.


class UnusableModelError(InputError):
    """A model is not there, or cannot translate the pair. Another may take its place."""


def damaged(path: Path) -> InputError:
    """The error for a file. In the hub's cache that is a link, which it does no good to delete."""
    culprit = path.resolve() if path.is_symlink() else "it"
    return InputError(f"{path} is cut short or damaged: delete {culprit} and get it again")


class Folder:
    """A model's files in the hub's layout. `name` is what the user calls it."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self._path = path
        self.name = name or str(path)

    def has(self, name: str) -> bool:
        return (self._path / name).is_file()

    def file(self, name: str, show_progress: bool = False) -> Path:
        if not self.has(name):
            raise InputError(f"{self.name} has no {name}")
        return self._path / name

    def read_json(self, name: str) -> dict[str, Any]:
        path = self.file(name)
        try:
            return dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise damaged(path) from None

    def weights_name(self) -> str:
        if name := next(filter(self.has, WEIGHT_FILES), None):
            return name
        raise InputError(f"{self.name} has neither {' nor '.join(WEIGHT_FILES)}")

    def bytes_to_download(self, name: str) -> int:
        return 0


def public_name(location: str | os.PathLike[str]) -> str | Path | None:
    """A name on the hub, or the Path of a folder in its layout. None for anything else."""
    path = Path(location)
    if match := _ON_THE_HUB.fullmatch(os.fspath(location)):
        return "hf://" + match[1].replace("\\", "/")
    if (path / CONFIG).is_file():
        return path
    return OPUS_MT if str(path).lower() == OPUS_MT and not path.is_file() else None
