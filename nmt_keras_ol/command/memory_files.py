"""MEMORY_FILES: read and checked at once, and later put into a translator's memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.pair_files import dated_pairs_in, oldest_first, open_binary
from nmt_keras_ol.formats.parallel import ParallelCorpus, Reader
from nmt_keras_ol.text.chunking import chunks

if TYPE_CHECKING:
    from nmt_keras_ol.translator import Translator


class MemoryFiles:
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
        """They count as older than what the model already remembers, so its corrections stand."""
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
