"""Loading a command's checkpoints, with its MEMORY_FILES and GLOSSARY_FILES."""

import copy
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit
from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.glossaries.reading import glossary_at
from nmt_keras_ol.formats.pair_files import dated_pairs_in, oldest_first, open_binary
from nmt_keras_ol.formats.parallel import ParallelCorpus, Reader
from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.text.chunking import chunks

if TYPE_CHECKING:
    from nmt_keras_ol.translator import Translator


class MemoryFiles:
    """MEMORY_FILES: read and checked at once, and later put into a translator's memory."""

    def __init__(self, paths: Sequence[Path], reader: Reader, terminal: Terminal) -> None:
        self._reader = reader
        self._terminal = terminal
        self._pairs: list[Pair] = []
        waiting = list(paths)
        while waiting:
            path = waiting.pop(0)
            if reader.holds_pairs(path):
                self._pairs += self._read(path)
            elif waiting and not reader.holds_pairs(waiting[0]):
                self._pairs += ParallelCorpus([self._source_first(path, waiting.pop(0))], reader)
            else:
                open_binary(path).close()
                raise InputError(
                    f"MEMORY_FILES: {path} is not .tmx, .xlf, .po, .csv or .tsv, so the file of "
                    "its translation must follow it: MEMORY_FILES=[source,target]"
                )

    def put_into(self, translator: "Translator") -> None:
        """Add the pairs to its memory, as older than its own, so that its corrections stand."""
        if not self._pairs:
            return
        memory = translator.memory
        post_edits = [*(PostEdit(*pair) for pair in self._pairs), *memory]
        memory.clear()
        with self._terminal.progress("Remembering", len(post_edits)) as advance:
            for chunk in chunks(post_edits):
                memory.extend(chunk)
                advance(len(chunk))
        self._terminal.log(f"Memory: {len(memory):,} different sources")

    def warn_if_they_hold(self, sources: Sequence[str], references: Sequence[str]) -> None:
        known = set(self._pairs)
        count = sum(pair in known for pair in zip(sources, references, strict=True))
        if 2 * count > len(sources):
            self._terminal.warn(
                f"MEMORY_FILES hold the references of {count} of these {len(sources)} lines, "
                "so the scores say nothing about learning"
            )

    def _read(self, path: Path) -> list[Pair]:
        reader, pairs = self._reader, []
        with open_binary(path) as file, self._terminal.progress("Reading", None) as advance:
            size = path.stat().st_size
            for chunk in chunks(dated_pairs_in(file, str(path), reader.languages, reader.encoding)):
                pairs += chunk
                # A TMX file is streamed, so its position tells how many pairs are to come.
                advance(len(chunk), of=len(pairs) * size // file.tell())
        if not pairs:
            raise reader.no_pairs(path)
        return oldest_first(pairs)

    def _source_first(self, first: Path, second: Path) -> tuple[Path, Path]:
        is_reversed = (second.suffix[1:], first.suffix[1:]) == self._reader.languages
        return (second, first) if is_reversed else (first, second)


class Translators:
    """Loads the checkpoints for a command's modes, and puts those files into them."""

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

    def fast(self, paths: tuple[Path, ...]) -> "Translator":
        """`shared`, with the fast search unless FAST_SEARCH is off."""
        translator = copy.copy(self.shared(paths))
        if self._settings.run.fast_search:
            translator.pipeline = translator.pipeline.fast()
        return translator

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
        """Read the memory and glossary files now, to find a mistake before any work."""
        _ = self._glossary, self.memory_files

    def put_files_into(self, translator: "Translator") -> None:
        self.memory_files.put_into(translator)
        translator.add_terms(self._glossary)

    @functools.cached_property
    def memory_files(self) -> MemoryFiles:
        return MemoryFiles(self._files.memory_files or [], self._reader, self._terminal)

    @functools.cached_property
    def _glossary(self) -> list[Pair]:
        found = []
        for path in self._files.glossary_files or []:
            terms, warnings = glossary_at(path, self._reader.languages, self._reader.encoding)
            for warning in warnings:
                self._terminal.warn(warning)
            # With no header, only the reader of this line can tell that the columns are reversed.
            count = "1 term" if len(terms) == 1 else f"{len(terms):,} terms"
            self._terminal.log(f"Glossary: {count} in {path}. The first: {' is '.join(terms[0])}")
            found += terms
        return found
