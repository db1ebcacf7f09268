"""A table, written as Markdown, CSV and LaTeX."""

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.corpus import write_lines

_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\\": r"\textbackslash{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "$^{*}$", "−": "$-$"}
    | {"Δ": r"$\Delta$", "ρ": r"$\rho$", "±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"}
)
# An underscore inside a word is not emphasis.
_MARKDOWN = re.compile(r"[\\|*`<>&]|\](?=\()|(?<!\w)_|_(?!\w)")


@dataclass(frozen=True)
class Table:
    """A table of the report. The first `labels` columns are text, and the others figures.

    `records` is what the CSV holds in place of `rows`, if those put several figures in a cell.
    """

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    note: str = ""
    records: Sequence[Mapping[str, object]] = ()

    def write(self, folder: Path) -> None:
        write_lines(folder / f"{self.name}.md", self.markdown())
        write_lines(folder / f"{self.name}.tex", self._latex())
        header = list(dict.fromkeys(key for record in self.records for key in record))
        values = [[record.get(key, "") for key in header] for record in self.records]
        with (
            replacing(folder / f"{self.name}.csv") as temporary,
            temporary.open("w", encoding="utf-8", newline="") as file,
        ):
            rows: list[Sequence[object]] = [self.columns, *self.rows]
            if self.records:
                rows = [header, *values]
            csv.writer(file).writerows([map(_inert, row) for row in rows])

    def markdown(self) -> list[str]:
        def escaped(text: str) -> str:
            return _MARKDOWN.sub(r"\\\g<0>", text)

        lines = [f"**{escaped(self.title)}**", "", *self._laid_out("pipe", escaped).split("\n")]
        return [*lines, "", escaped(self.note)] if self.note else lines

    def _latex(self) -> list[str]:
        def escaped(text: str) -> str:
            return re.sub(r"(?<![\w.])-(?=\d)", "−", text).translate(_TEX)

        # tabulate's own booktabs style would escape the mathematics in the cells.
        tabular = self._laid_out("latex_raw", escaped)
        for rule in (r"\toprule", r"\midrule", r"\bottomrule"):
            tabular = tabular.replace(r"\hline", rule, 1)
        caption = f"{re.sub(r'^Table [^:]*: ', '', self.title)}. {self.note}".strip()
        return [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{caption.translate(_TEX)}}}\label{{{self.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(tabular + "}").split("\n"),
            r"\end{table}",
        ]

    def _laid_out(self, style: str, escaped: Callable[[str], str]) -> str:
        header, *rows = ([*map(escaped, row)] for row in (self.columns, *self.rows))
        sides = ["left" if column < self.labels else "right" for column in range(len(header))]
        return tabulate(rows, header, style, colalign=sides, disable_numparse=True)


def _inert(value: object) -> object:
    """A spreadsheet must not take text for a formula."""
    is_risky = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.e-]+$)", value)
    return f"'{value}" if is_risky else value
