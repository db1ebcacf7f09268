"""Telling what the check finds in the output of MODE=translate."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.notes import one_line
from nmt_keras_ol.formats.bilingual.table_cells import Dialect
from nmt_keras_ol.text.corpus import STANDARD_STREAM, line_writer

MOST_SHOWN = 10
_SHOWN_CHARACTERS = 200
_COLUMNS = ("where", "kind", "message", "source", "translation")


class FindingsReport:
    """The findings of one output. The first go on the log as they come, and a count at the end.

    If there are more, all go into a table under STORE_PATH, row by row, so memory stays flat.

    Args:
        unit: What is translated, such as "line".
        shows_all: For lines that are typed, whose findings must all come at once.
    """

    def __init__(self, run: Run, output: Path, unit: str, shows_all: bool = False) -> None:
        self._run, self._unit, self._shows_all = run, unit, shows_all
        self._name = "findings.tsv" if output == STANDARD_STREAM else f"{output.name}.findings.tsv"
        self._kinds: Counter[str] = Counter()
        self._checked = self._faulty = 0
        self._shown: list[str] = []  # As rows of the table
        self._files = ExitStack()
        self._write: Callable[[str], object] | None = None
        self._about_the_table = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._files.__exit__(*error)
        if error[0]:
            return
        if not self._write:  # The table of an earlier run is not about this output.
            with suppress(InputError, OSError):
                self._run.output(None, self._name).unlink()
        if self._kinds:
            kinds = ", ".join(f"{count} {kind}" for kind, count in self._kinds.most_common())
            self._run.terminal.warn(
                f"{_counted(self._kinds.total(), 'finding')} in {self._faulty} of "
                f"{_counted(self._checked, self._unit)}: {kinds}{self._about_the_table}"
            )

    def add(self, place: str, source: str, translation: str, found: Sequence[Finding]) -> None:
        """Each translation, with findings or none."""
        self._checked += 1
        self._faulty += bool(found)
        for kind, message in found:
            self._kinds[kind] += 1
            row = _row(place, kind, message, source, translation)
            if self._shows_all or len(self._shown) < MOST_SHOWN:
                self._shown.append(row)
                self._run.terminal.warn(_shortened(f"{place}: {message}"))
            else:
                self._write = self._write or self._start_table()
                self._write(row)

    def _start_table(self) -> Callable[[str], object]:
        try:
            path = self._run.output(None, self._name)
            write = self._files.enter_context(line_writer(path))
        except (InputError, OSError) as error:  # The translation matters more.
            self._about_the_table = f". Only the first {MOST_SHOWN} are listed. {error}"
            return lambda _: None
        self._about_the_table = f". All are in {path}"
        for row in [_row(*_COLUMNS), *self._shown]:
            write(row)
        return write


def _row(*cells: str) -> str:
    return "\t".join(Dialect("\t").written(one_line(cell)) for cell in cells)


def _shortened(text: str) -> str:
    return one_line(text[:_SHOWN_CHARACTERS]) + "…" * (len(text) > _SHOWN_CHARACTERS)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
