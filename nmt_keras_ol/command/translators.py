"""Loading a command's checkpoints, with its MEMORY_FILES and GLOSSARY_FILES."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.glossary_files import terms_in_files
from nmt_keras_ol.command.memory_files import MemoryFiles
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.formats.parallel import Reader
from nmt_keras_ol.settings.loading import Settings

if TYPE_CHECKING:
    from nmt_keras_ol.translator import Translator


class Translators:
    def __init__(self, settings: Settings, reader: Reader, terminal: Terminal) -> None:
        self._settings = settings
        self._files = settings.files
        self._reader = reader
        self._terminal = terminal
        self._shared: dict[tuple[Path, ...], Translator] = {}

    def shared(self, paths: tuple[Path, ...]) -> "Translator":
        """These checkpoints with the files in them, loaded once, for modes that change nothing."""
        if paths not in self._shared:
            self._shared[paths] = self.as_saved(paths)
            self.put_files_into(self._shared[paths])
        return self._shared[paths]

    def as_saved(self, paths: tuple[Path, ...]) -> "Translator":
        """These checkpoints alone, for a mode that will change them."""
        if not (self._files.memory_files or self._files.glossary_files) and paths in self._shared:
            return self._shared.pop(paths)
        start_device(self._terminal)
        from nmt_keras_ol.translator import Translator

        translator = Translator.load(
            paths,
            weights=self._files.model_weights,
            use_memory=self._settings.online.memory is not False,
            **self._settings.search.model_dump(),
        )
        translator.pipeline.always_checks |= bool(self._settings.online.memory)
        return translator

    def read_files(self) -> None:
        """Now, to find a mistake in them before any work."""
        _ = self._glossary, self.memory_files

    def put_files_into(self, translator: "Translator") -> None:
        self.memory_files.put_into(translator)
        translator.add_terms(self._glossary)

    @functools.cached_property
    def memory_files(self) -> MemoryFiles:
        return MemoryFiles(self._files.memory_files or [], self._reader, self._terminal)

    @functools.cached_property
    def _glossary(self) -> list[tuple[str, str]]:
        return terms_in_files(self._files.glossary_files or [], self._reader, self._terminal)
