"""MODE=translate: translating a text, a document or a translator's file."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt_keras_ol.command.run import TRANSLATIONS, Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.parallel import SOURCE
from nmt_keras_ol.modes.translation.filling import FillTargets
from nmt_keras_ol.modes.translation.findings_report import FindingsReport
from nmt_keras_ol.text.chunking import CHUNK_LINES, chunks
from nmt_keras_ol.text.corpus import STANDARD_STREAM, line_writer

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.hypothesis import Hypothesis
    from nmt_keras_ol.translator import Translator


class _Job(NamedTuple):
    source: Path
    lines: int | None
    output: Path
    n_best_output: Path | None


class Translate:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        other_splits = [] if run.files.source_file else run.files.eval_on_sets[1:]
        if other_splits and run.files.output_file:
            raise InputError("OUTPUT_FILE holds one text, but EVAL_ON_SETS names several")
        source = run.source_file()
        self._jobs: list[_Job] = []
        self._filling = FillTargets(run, source) if FillTargets.suits(run) else None
        if self._filling:
            return
        run.translations = run.output_file("translate", TRANSLATIONS)
        self._jobs.append(self._plan(source, run.translations, ""))
        for split in other_splits:
            output = run.output(None, f"translations-{split}.txt")
            self._jobs.append(self._plan(run.corpus.split(split)[0], output, f"-{split}"))

    def __call__(self) -> None:
        translator = self._run.translators.fast(self._models)
        if self._filling:
            self._filling(translator)
        for job in self._jobs:
            self._translate(job, translator)
            if job.output != STANDARD_STREAM:
                self._run.terminal.log(f"Translations: {job.output}")
            if job.n_best_output:
                self._run.terminal.log(f"N-best lists: {job.n_best_output}")

    def _plan(self, source: Path, output: Path, suffix: str) -> _Job:
        run = self._run
        # Counting also finds an unreadable file now. A pipe can be read only once.
        is_pipe = source == STANDARD_STREAM or source.is_fifo()
        count = None if is_pipe else sum(1 for _ in run.reader.lines(source, SOURCE))
        lists = run.output(None, f"n-best{suffix}.txt") if run.files.n_best > 1 else None
        return _Job(source, count, output, lists)

    def _translate(self, job: _Job, translator: "Translator") -> None:
        run = self._run
        typed = job.source == STANDARD_STREAM and sys.stdin.isatty()
        on_screen = typed or (job.output == STANDARD_STREAM and sys.stdout.isatty())
        with ExitStack() as stack:
            report = stack.enter_context(FindingsReport(run, job.output, "line", typed))
            bar = run.terminal.progress("Translating", job.lines, hidden=on_screen)
            advance = stack.enter_context(bar)
            write = stack.enter_context(line_writer(job.output))
            write_list = job.n_best_output and stack.enter_context(line_writer(job.n_best_output))
            lines, size = run.reader.lines(job.source, SOURCE), 1 if typed else CHUNK_LINES
            lines, sources = itertools.tee(lines)
            lists = search_in_chunks(translator, lines, advance, run.files.n_best, size)
            for index, (hypotheses, source) in enumerate(zip(lists, sources, strict=True)):
                write(run.as_output(text := hypotheses[0].text))
                report.add(f"line {index + 1}", source, text, translator.check([source], [text])[0])
                if not write_list:
                    continue
                for each in hypotheses:
                    scores = f"{each.log_probability:.6f} ||| {each.score:.6f}"
                    write_list(f"{index} ||| {run.as_output(each.text)} ||| {scores}")


def search_in_chunks(
    translator: "Translator",
    lines: Iterable[str],
    advance: Callable[[int], None],
    n: int = 1,
    size: int = CHUNK_LINES,
) -> Iterator[list["Hypothesis"]]:
    """Each line's hypotheses, a chunk at a time, so that memory stays flat."""
    for chunk in chunks(lines, size):
        yield from translator.n_best(chunk, n)
        advance(len(chunk))
