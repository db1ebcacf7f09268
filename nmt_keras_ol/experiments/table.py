"""A table, written as Markdown, CSV and LaTeX."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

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
    """The first `labels` columns are text, and the others figures.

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
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(map(escaped, cells)) + " |"

        def escaped(text: str) -> str:
            return _MARKDOWN.sub(r"\\\g<0>", text)

        rule = "|" + "---|" * self.labels + "--:|" * (len(self.columns) - self.labels)
        lines = [f"**{escaped(self.title)}**", "", line(self.columns), rule, *map(line, self.rows)]
        return [*lines, "", escaped(self.note)] if self.note else lines

    def _latex(self) -> list[str]:
        def line(cells: Sequence[str]) -> str:
            signed = (re.sub(r"(?<![\w.])-(?=\d)", "−", cell) for cell in cells)
            return " & ".join(cell.translate(_TEX) for cell in signed) + r" \\"

        caption = f"{re.sub(r'^Table [^:]*: ', '', self.title)}. {self.note}".strip()
        return [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{caption.translate(_TEX)}}}\label{{{self.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{'l' * self.labels}{'r' * (len(self.columns) - self.labels)}}}",
            *(r"\toprule", line(self.columns), r"\midrule", *map(line, self.rows), r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]


def _inert(value: object) -> object:
    """A spreadsheet must not take text for a formula."""
    is_risky = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.e-]+$)", value)
    return f"'{value}" if is_risky else value
