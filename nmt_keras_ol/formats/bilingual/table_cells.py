"""Rows and cells of delimited text, with where each lies. The csv module cannot tell that."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from nmt_keras_ol.text.spans import Span

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
ONE_COLUMN = "\0"  # As a delimiter: no text has it.


class Row(NamedTuple):
    """A row of a table, with the number of its first line."""

    line: int
    cells: list[str]
    spans: list[Span]  # Of each cell in the file's text, with its quotes. A spreadsheet has none.

    def text(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.strip()]


class Dialect(NamedTuple):
    """How a table is written: its delimiter, and whether quotes enclose cells."""

    delimiter: str
    is_quoted: bool = True

    @classmethod
    def of_tabs(cls, text: str) -> "Dialect":
        """Typed text has quotes too. They are a spreadsheet's only if all enclose whole cells."""
        whole_cell = rf"(?<![^\t\r\n\ufeff]){_QUOTED}(?![^\t\r\n])"
        # A large file takes long, and `re` would hold up the server's other threads meanwhile.
        return cls("\t", '"' not in regex.sub(whole_cell, "", text, concurrent=True))

    def rows(self, text: str) -> Iterator[Row]:
        """Those that are not blank."""
        quoted = _QUOTED if self.is_quoted else "(?!)"
        padding = "" if self.delimiter == "\t" else " *+"
        cell = re.compile(
            rf"\ufeff*+(?:{padding}(?P<quoted>{quoted}){padding}|(?P<plain>[^{self.delimiter}\n]*))"
            rf"(?:(?P<delimiter>{self.delimiter})|\r*\n|\r*\Z)"
        )
        row, line = Row(1, [], []), 1
        text = text if "\n" in text else text.replace("\r", "\n")  # As old Macs end lines
        for match in cell.finditer(text):
            if match["quoted"]:
                content = match["quoted"][1:-1].replace('""', '"').replace("\r\n", "\n")
                row.spans.append(match.span("quoted"))
                line += content.count("\n")
            else:
                content, start = match["plain"], match.start("plain")
                content = content if match["delimiter"] else content.rstrip("\r")
                row.spans.append((start, start + len(content)))
            row.cells.append(content)
            if not match["delimiter"]:
                if "".join(row.cells).strip():
                    yield row
                line += 1
                row = Row(line, [], [])

    def written(self, text: str, always_quoted: bool = False) -> str:
        """`text` as a cell."""
        if text.lstrip("\t\r\n").startswith(("=", "+", "-", "@")):
            text = f" {text}"  # Or a spreadsheet would run it as a formula.
        if not self.is_quoted:
            return re.sub(r"[\t\r\n]+", " ", text)
        # With one column, nothing tells a spreadsheet at which sign not to cut.
        delimiters = ",;\t" if self.delimiter == ONE_COLUMN else self.delimiter
        if always_quoted or re.search(rf'["\r\n{delimiters}]', text):
            return '"' + text.replace('"', '""') + '"'
        return text
