"""A command's corpus: DATA_ROOT_PATH, or else the synthetic sample."""

from pathlib import Path

from nmt_keras_ol.command.file_plan import FilePlan
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.parallel import Reader
from nmt_keras_ol.settings.run import FileSettings, Split
from nmt_keras_ol.text.corpora.sample import write_sample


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
