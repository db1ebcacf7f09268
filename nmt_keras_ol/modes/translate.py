"""MODE=translate."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from nmt_keras_ol.modes.run import Run
from nmt_keras_ol.text.corpus import STANDARD_STREAM, iterate_lines, write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.translator import Translator

_CHUNK_LINES = 512
TRANSLATIONS = "translations.txt"


class Translate:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._model = run.needed_model()
        self._source = run.source_file()
        # Counting also finds an unreadable file now. A pipe can be read only once.
        is_pipe = self._source == STANDARD_STREAM or self._source.is_fifo()
        self._count = None if is_pipe else sum(1 for _ in self._lines())
        self._output = run.translations = run.output_file("translate", TRANSLATIONS)

    def __call__(self) -> None:
        translator = self._run.translator(self._model)
        typed = self._source == STANDARD_STREAM and sys.stdin.isatty()
        on_screen = typed or (self._output == STANDARD_STREAM and sys.stdout.isatty())
        with self._run.terminal.progress("Translating", self._count, hidden=on_screen) as advance:
            chunk = 1 if typed else _CHUNK_LINES
            write_lines(
                self._output, translate_in_chunks(translator, self._lines(), advance, chunk)
            )
        if self._output != STANDARD_STREAM:
            self._run.terminal.log(f"Translations: {self._output}")

    def _lines(self) -> Iterator[str]:
        return iterate_lines(self._source, self._run.files.encoding)


def translate_in_chunks(
    translator: "Translator",
    lines: Iterable[str],
    advance: Callable[[int], None],
    size: int = _CHUNK_LINES,
) -> Iterator[str]:
    """Memory stays flat, however long the document."""
    remaining = iter(lines)
    while chunk := list(itertools.islice(remaining, size)):
        yield from translator.translate(chunk)
        advance(len(chunk))
