"""What the modes of one command share: settings, terminal, the model and the default paths."""

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.modes.devices import start_tensorflow
from nmt_keras_ol.modes.terminal import Terminal
from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.settings.run import Mode, Split
from nmt_keras_ol.text.corpus import STANDARD_STREAM, align, iterate_lines
from nmt_keras_ol.text.sample import write_sample

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.translator import Translator


class Run:
    """Every mode is first planned against this object, and only then are they run in order.

    Planning resolves paths and checks files, so that a mistake in the last mode shows before the
    first one trains for an hour. A mode that will write a model, or translations, says so by
    setting `model_path` or `translations`, and the modes after it then use them.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.files = settings.files
        self.terminal = Terminal(bool(settings.run.verbose))
        self.model_path = self.files.model_path or self.files.store_path / "model.keras"
        self.translations: Path | None = None
        self.is_synthetic = False
        self._loaded: dict[Path, Translator] = {}
        self._read: set[Path] = set()
        self._written: set[Path] = set()

    def translator(self, path: Path, *, to_change: bool = False) -> "Translator":
        """The checkpoint at `path`, loaded once. One taken `to_change` is not handed out again."""
        if path not in self._loaded:
            start_tensorflow(self.terminal)
            from nmt_keras_ol.decoding.translator import Translator

            self._loaded[path] = Translator.load(path, **self.settings.search.model_dump())
        return self._loaded.pop(path) if to_change else self._loaded[path]

    def needed_model(self) -> Path:
        """The checkpoint that the mode being planned starts from."""
        if not (self.is_planned(self.model_path) or self.model_path.is_file()):
            hint = "check MODEL_PATH" if self.files.model_path else "train one, or set MODEL_PATH"
            raise InputError(f"There is no model at {self.model_path}: {hint}")
        self._note_reading(self.model_path)
        return self.model_path

    @functools.cached_property
    def languages(self) -> tuple[str, str]:
        """From the checkpoint, if the run starts from one; otherwise from the settings."""
        first = next((mode for mode in self.settings.run.mode if mode != "evaluate"), None)
        if first is None or (first == "train" and not self.files.model_path):
            return self.files.src_lan, self.files.trg_lan
        translator = self.translator(self.files.model_path or self.needed_model())
        return translator.source_language, translator.target_language

    @functools.cached_property
    def corpus_folder(self) -> Path:
        if folder := self.files.data_root_path:
            if not folder.is_dir():
                raise InputError(f"DATA_ROOT_PATH={folder}: there is no such folder")
            return folder
        if self.languages != ("en", "fr"):
            raise InputError(
                f"There is no text for {'-'.join(self.languages)}: set DATA_ROOT_PATH or "
                "SOURCE_FILE. Only the English-French sample is built in"
            )
        folder = self.output(None, "synthetic-sample/train.en").parent
        write_sample(folder, self.files.encoding)
        self.is_synthetic = True
        self.terminal.log(f"Text: a synthetic English-French sample, in {folder}")
        return folder

    def split(self, split: Split) -> tuple[Path, Path]:
        """The source and the target file of one split."""
        stem = self.files.text_files[split]
        source, target = (self.corpus_folder / f"{stem}{code}" for code in self.languages)
        return source, target

    def source_file(self) -> Path:
        path = self.files.source_file or self.split("test")[0]
        self._note_reading(path)
        return path

    def reference_file(self) -> Path:
        if given := self.files.reference_file or self.files.post_edit_file:
            return given
        if self.files.source_file:
            raise InputError(f"Set REFERENCE_FILE to the translation of {self.files.source_file}")
        return self.split("test")[1]

    def read(self, *paths: Path, ours: Path | None = None) -> list[list[str]]:
        """Files that match line by line and hold some text. We wrote `ours`, so it is UTF-8."""
        by_path = {}
        for path in dict.fromkeys(paths):
            self._note_reading(path)
            lines = list(iterate_lines(path, "utf-8" if path == ours else self.files.encoding))
            by_path[path] = lines
        aligned = align(by_path)
        for path, lines in aligned.items():
            if not any(line.strip() for line in lines):
                raise InputError(f"{path} has no text")
        return [aligned[path] for path in paths]

    def output_file(self, mode: Mode, default_name: str) -> Path:
        """OUTPUT_FILE goes to the last mode that writes one."""
        mine = self._is_last(mode, among=("translate", "online", "score"))
        return self.output(self.files.output_file if mine else None, default_name)

    def results_file(self, mode: Mode, default_name: str) -> Path:
        """RESULTS_FILE goes to the last mode that writes one."""
        mine = self._is_last(mode, among=("online", "evaluate"))
        return self.output(self.files.results_file if mine else None, default_name)

    def output(self, given: Path | None, default_name: str) -> Path:
        """Where to write. It must be writable, and neither an input nor another output."""
        path = given or self.files.store_path / default_name
        if path == STANDARD_STREAM or (path.exists() and not (path.is_file() or path.is_dir())):
            return path
        remedy = "another file" if given else "another STORE_PATH"
        if path.resolve() in self._read:
            raise InputError(f"{path} is an input of this run, so it is not replaced: set {remedy}")
        if self.is_planned(path):
            raise InputError(f"{path} would be written twice: run the modes one at a time")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if path.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write the file {path}: set {remedy}")
        self._written.add(path.resolve())
        return path

    def is_planned(self, path: Path) -> bool:
        """Whether an earlier mode of this run will write `path`."""
        return path.resolve() in self._written

    def _is_last(self, mode: Mode, among: tuple[Mode, ...]) -> bool:
        return [each for each in self.settings.run.mode if each in among][-1] == mode

    def _note_reading(self, path: Path) -> None:
        self._read.add(path.resolve())
