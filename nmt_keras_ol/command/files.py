"""A command's files: which it reads and writes, and its corpus or else the synthetic sample."""

import os
from collections.abc import Iterable
from pathlib import Path

from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.parallel import Reader
from nmt_keras_ol.settings.run import FileSettings, Split
from nmt_keras_ol.text.corpora.sample import write_sample
from nmt_keras_ol.text.corpus import STANDARD_STREAM


class FilePlan:
    """What is read and written, so that no output replaces an input or another output."""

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


class CorpusFolder:
    def __init__(
        self, files: FileSettings, reader: Reader, plan: FilePlan, terminal: Terminal
    ) -> None:
        self._files = files
        self._reader = reader
        self._plan = plan
        self._terminal = terminal
        self._folder: Path | None = None

    @property
    def is_synthetic(self) -> bool:
        """Whether the sample has been written."""
        return self._folder is not None and not self._files.data_root_path

    def prepare(self) -> Path:
        """The folder. With no DATA_ROOT_PATH, the first call writes the synthetic sample."""
        if self._folder is None:
            given = self._files.data_root_path
            self._folder = self._checked(given) if given else self._write_sample()
        return self._folder

    def split(self, split: Split) -> tuple[Path, Path]:
        """The source and the target file of one split."""
        return self._reader.files_named(self.prepare(), self._files.text_files[split])

    def _checked(self, folder: Path) -> Path:
        if not folder.is_dir():
            raise InputError(f"DATA_ROOT_PATH={folder}: there is no such folder")
        for stem in self._files.text_files.values():
            self._plan.note_reading(*self._reader.files_named(folder, stem))
        return folder

    def _write_sample(self) -> Path:
        if self._reader.languages != ("en", "fr"):
            raise InputError(
                f"There is no text for {'-'.join(self._reader.languages)}: set DATA_ROOT_PATH or "
                "SOURCE_FILE. Only the English-French sample is built in"
            )
        folder = self._files.store_path / "synthetic-sample"
        self._plan.claim(folder / "train.en", "another STORE_PATH")
        write_sample(folder, self._files.encoding)
        self._terminal.log(f"Text: a synthetic English-French sample, in {folder}")
        return folder
