"""Which files a command reads and writes, so that no output replaces an input or another output."""

import os
from collections.abc import Iterable
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.corpus import STANDARD_STREAM


class FilePlan:
    def __init__(self, inputs: Iterable[Path]) -> None:
        self._read = {path.resolve() for path in inputs}
        self._written: set[Path] = set()

    def note_reading(self, *paths: Path) -> None:
        self._read.update(path.resolve() for path in paths)

    def will_write(self, path: Path) -> bool:
        """Whether an earlier mode of this run will write `path`."""
        return path.resolve() in self._written

    def claim(self, path: Path, remedy: str) -> Path:
        """`path` as an output. It must be writable, and neither an input nor another output."""
        if path == STANDARD_STREAM or (path.exists() and not (path.is_file() or path.is_dir())):
            return path
        if path.resolve() in self._read:
            raise InputError(f"{path} is an input of this run, so it is not replaced: set {remedy}")
        if self.will_write(path):
            raise InputError(f"{path} would be written twice: run the modes one at a time")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if path.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write the file {path}: set {remedy}")
        self._written.add(path.resolve())
        return path
