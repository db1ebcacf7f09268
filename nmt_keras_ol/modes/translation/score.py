"""MODE=score: the log-probability of given translations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.corpus import write_lines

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
