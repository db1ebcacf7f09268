"""MODE=translate on a translator's file: untranslated segments are filled, and marked as drafts."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.modes.run import Run
from nmt_keras_ol.storage import replacing
from nmt_keras_ol.text.corpus import STANDARD_STREAM
from nmt_keras_ol.text.formats.base import Document, Filling, State
from nmt_keras_ol.text.pair_files import format_of, open_binary, open_document

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.translator import Translator


class FillTargets:
    def __init__(self, run: Run, source: Path) -> None:
        if run.files.n_best > 1:
            raise InputError(f"N_BEST needs plain text: {source} has room for one translation")
        self._run = run
        self._document = _open(run, source)
        suffix = source.suffix.lower().replace(".pot", ".po")
        self._output = run.output_file("translate", f"translations{suffix}")

    @staticmethod
    def suits(run: Run) -> bool:
        """With evaluate, the file is a test set, and its sources are translated as lines."""
        source = run.files.source_file
        is_scored = "evaluate" in run.settings.run.mode
        if not source or is_scored or format_of(source) in (None, "tmx"):
            return False
        if not run.reader.holds_pairs(source):
            return False
        if format_of(source) != "table":
            return True
        # A table is often a test set too, so it is filled only if that is plainly what is meant.
        output, table = run.files.output_file, _open(run, source)
        wants_a_table = output is not None and output.suffix.lower() == source.suffix.lower()
        return bool(table.to_fill()) and (wants_a_table or not any(table.pairs()))

    def __call__(self, translator: "Translator") -> None:
        entries, terminal, fillings = self._document.entries, self._run.terminal, {}
        empty = self._document.to_fill()
        with terminal.progress("Translating", len(empty)) as advance:
            for numbers in chunks(empty):
                sources = [entries[number].source for number in numbers]
                found = translator.pipeline.translate_keeping_lines(
                    sources, translator.memory_in_use
                )
                for number, text in zip(numbers, found, strict=True):
                    fillings[number] = Filling(text, reviewed=False)
                advance(len(numbers))
        content = self._document.filled(fillings)
        if self._output == STANDARD_STREAM:
            sys.stdout.buffer.write(content)
        else:
            with replacing(self._output) as temporary:
                temporary.write_bytes(content)
        terminal.log(f"Filled {len(empty)} of {len(entries)} segments, for review: {self._output}")
        if len(empty) < len(entries):
            counts = Counter(entry.state for entry in entries)
            kept = (state for state in State if counts[state] and state is not State.UNTRANSLATED)
            terminal.log("Left as they were: " + ", ".join(f"{counts[s]} {s}" for s in kept))


def _open(run: Run, source: Path) -> Document:
    with open_binary(source) as file:
        return open_document(file.read(), str(source), run.languages, run.files.encoding)
