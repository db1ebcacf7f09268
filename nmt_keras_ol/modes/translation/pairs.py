"""The modes that read pairs whole: score gives their log-probability, align links their words."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.alignment import Alignment

_MOST_CHARACTERS = 10_000  # A pair is read whole, in time that grows with its length squared.


def refuse_long_lines(paths: Sequence[Path], sides: Sequence[list[str]]) -> None:
    for path, lines in zip(paths, sides, strict=True):
        for number, line in enumerate(lines, 1):
            if len(line) > _MOST_CHARACTERS:
                raise InputError(
                    f"{path}, line {number}: this mode takes at most {_MOST_CHARACTERS} characters"
                )


class Score:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        paths = run.source_file(), run.reference_file()
        self._sources, self._targets = sides = run.read(*paths)
        refuse_long_lines(paths, sides)
        self._output = run.output_file("score", "scores.txt")

    def __call__(self) -> None:
        write_lines(self._output, (f"{score:.6f}" for score in self._scores()))
        self._run.terminal.log(f"Log-probabilities: {self._output}")

    def _scores(self) -> Iterator[float]:
        translator = self._run.translators.shared(self._models)
        with self._run.terminal.progress("Scoring", len(self._sources)) as advance:
            for sources, targets in zip(chunks(self._sources), chunks(self._targets), strict=True):
                scores = translator.score(sources, targets)
                yield from scores
                advance(len(scores))


class Align:
    """Aligns with HYPOTHESIS_FILE, or REFERENCE_FILE, or else the model's own translation."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        given = run.files.hypothesis_file or run.files.reference_file
        if not given and run.reader.holds_pairs(run.source_file()):
            given = run.source_file()
        self._paths = paths = [run.source_file(), *([given] if given else [])]
        self._sides = run.read(*(path for path in paths if not run.is_planned(path)))
        refuse_long_lines(paths[: len(self._sides)], self._sides)
        if run.files.picture_line > len(self._sides[0]):
            raise InputError(f"PICTURE_LINE: {paths[0]} has only {len(self._sides[0])} lines")
        self._output = run.output_file("align", "alignments.txt")
        self._picture = run.output(None, "attention.png")

    def __call__(self) -> None:
        if len(self._sides) < len(self._paths):  # An earlier mode has written the translation.
            self._sides = self._run.read(*self._paths)
        if self._run.files.hypothesis_file:
            self._sides[1] = list(map(self._run.from_output, self._sides[1]))
        write_lines(self._output, self._lines())
        self._run.terminal.log(f"Alignments: {self._output}\nAttention: {self._picture}")

    def _lines(self) -> Iterator[str]:
        from nmt_keras_ol.evaluation.pictures import draw_attention  # It is slow to import.

        for number, each in enumerate(self._alignments(), 1):
            if number == self._run.files.picture_line:
                draw_attention(each.source_words, each.target_words, each.attention, self._picture)
            links = " ".join(f"{source}-{target}" for source, target in each.links)
            yield " ||| ".join([" ".join(each.source_words), " ".join(each.target_words), links])

    def _alignments(self) -> Iterator["Alignment"]:
        translator, count = self._run.translators.shared(self._models), len(self._sides[0])
        with self._run.terminal.progress("Aligning", count) as advance:
            for sources, *given in zip(*map(chunks, self._sides), strict=True):
                targets = given[0] if given else translator.translate(sources)
                yield from translator.align(sources, targets)
                advance(len(sources))
