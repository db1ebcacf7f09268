"""MODE=align: which source words each target word came from."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.attention_picture import draw_attention
from nmt_keras_ol.modes.translation.score import refuse_long_lines
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.alignment import Alignment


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
