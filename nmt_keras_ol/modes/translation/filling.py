"""MODE=translate on a document, or on a translator's file, whose empty targets get drafts."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Document, Filling, State
from nmt_keras_ol.formats.documents.registry import document_format_of, is_office_file
from nmt_keras_ol.formats.pair_files import format_of, open_binary, open_document
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.modes.translation.findings_report import FindingsReport
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.corpus import STANDARD_STREAM

if TYPE_CHECKING:
    from nmt_keras_ol.translator import Translator

_SEGMENTS_A_STEP = 64  # Of the progress bar
_QUOTED_CHARACTERS = 40


class FillTargets:
    def __init__(self, run: Run, source: Path) -> None:
        if run.files.n_best > 1:
            raise InputError(f"N_BEST needs plain text: {source} has room for one translation")
        self._run = run
        self._document = _open(run, source)
        self._is_monolingual = bool(document_format_of(source))
        if self._is_monolingual and not self._document.entries:
            raise InputError(f"{source} has no text to translate")
        suffix = ".po" if source.suffix.lower() == ".pot" else source.suffix.lower()
        self._output = run.output_file("translate", f"translations{suffix}")
        if self._is_monolingual:
            _check_ending(self._output, source)

    @staticmethod
    def suits(run: Run) -> bool:
        """With evaluate, the file is a test set, and its sources are translated as lines."""
        source = run.files.source_file
        is_scored = "evaluate" in run.settings.run.mode
        if not source or is_scored:
            return False
        if document_format_of(source):
            return True
        if format_of(source) != "table":
            return format_of(source) != "tmx" and run.reader.holds_pairs(source)
        # A table is often a test set too, so it is filled only if that is plainly what is meant.
        output = run.files.output_file
        wants_a_table = output is not None and output.suffix.lower() == source.suffix.lower()
        if not run.reader.holds_pairs(source):
            return wants_a_table and source.is_file()
        table = _open(run, source)
        return bool(table.to_fill()) and (wants_a_table or not any(table.pairs()))

    def __call__(self, translator: "Translator") -> None:
        entries, empty = self._document.entries, self._document.to_fill()
        # Such a file is a translator's work, and no run of the thesis.
        translator.pipeline.always_checks |= self._run.settings.online.memory is not False
        texts = self._translations(translator, [entries[number].source for number in empty])
        fillings = {}
        glossary = translator.memory.finder(translator.pipeline.codec.languages, learned=False)
        with FindingsReport(self._run, self._output, "segment") as report:
            for number in empty:
                entry, text = entries[number], texts[entries[number].source]
                found = findings(entry.source, text, glossary.languages, glossary, entry.plural)
                report.add(self._place(number, text), entry.source, text, found)
                fillings[number] = Filling(text, False, notes=tuple(each.message for each in found))
            self._write(fillings)

    def _place(self, number: int, translation: str) -> str:
        """With its first words, to search the output for. A document has only the translation."""
        words = self._document.entries[number].source
        if self._is_monolingual:
            words = blanked(translation).replace("\0", "")
        start = words if len(words) <= _QUOTED_CHARACTERS else f"{words[:_QUOTED_CHARACTERS]}…"
        return f"{self._document.place(number)}, “{start}”"

    def _write(self, fillings: dict[int, Filling]) -> None:
        entries, terminal = self._document.entries, self._run.terminal
        content = self._document.filled(fillings)
        if self._output == STANDARD_STREAM:
            sys.stdout.buffer.write(content)
        else:
            with replacing(self._output) as temporary:
                temporary.write_bytes(content)
        done = "Translated" if self._is_monolingual else "Filled"
        share = f"{len(fillings)} of {len(entries)}"
        terminal.log(f"{done} {share} segments, for review: {self._output}")
        for notice in self._document.notices:
            terminal.log(notice)
        if len(fillings) < len(entries):
            counts = Counter(entry.state for entry in entries)
            kept = (state for state in State if counts[state] and state is not State.UNTRANSLATED)
            terminal.log("Left as they were: " + ", ".join(f"{counts[s]} {s}" for s in kept))

    def _translations(self, translator: "Translator", sources: list[str]) -> dict[str, str]:
        """Each source once. Like lengths go together, since a batch waits for its longest."""
        found: dict[str, str] = {}
        distinct = dict.fromkeys(sources)
        with self._run.terminal.progress("Translating", len(distinct)) as advance:
            for chunk in chunks(distinct):
                for batch in chunks(sorted(chunk, key=len), _SEGMENTS_A_STEP):
                    texts = translator.pipeline.translate(batch, translator.memory)
                    found.update(zip(batch, texts, strict=True))
                    advance(len(batch))
        return found


def _check_ending(output: Path, source: Path) -> None:
    """Refuse another ending: a Word file that is named .pdf or .txt would open in nothing."""
    ending = source.suffix.lower()
    if is_office_file(source) and output.suffix.lower() not in ("", ending):
        raise InputError(f"{source} comes back in its own format: end OUTPUT_FILE with {ending}")


def _open(run: Run, source: Path) -> Document:
    with open_binary(source) as file:
        return open_document(file.read(), str(source), run.languages, run.files.encoding)
