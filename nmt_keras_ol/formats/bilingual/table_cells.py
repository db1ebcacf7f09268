"""Rows and cells of delimited text, with where each lies. The csv module cannot tell that."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
ONE_COLUMN = "\0"  # As a delimiter: no text has it.


class TableCell(NamedTuple):
    text: str
    start: int
    end: int


class Row(NamedTuple):
    line: int
    cells: list[TableCell]

    def text(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column].text

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def filled_cells(self) -> int:
        return sum(bool(cell.text.strip()) for cell in self.cells)


class Dialect(NamedTuple):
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
        row, line = Row(1, []), 1
        text = text if "\n" in text else text.replace("\r", "\n")  # As old Macs end lines
        for match in cell.finditer(text):
            if match["quoted"]:
                content = match["quoted"][1:-1].replace('""', '"').replace("\r\n", "\n")
                row.cells.append(TableCell(content, *match.span("quoted")))
                line += content.count("\n")
            else:
                content, start = match["plain"], match.start("plain")
                content = content if match["delimiter"] else content.rstrip("\r")
                row.cells.append(TableCell(content, start, start + len(content)))
            if not match["delimiter"]:
                if "".join(row.texts).strip():
                    yield row
                line += 1
                row = Row(line, [])

    def written(self, text: str, always_quoted: bool = False) -> str:
        """`text` as a cell."""
        if text.lstrip("\t\r\n").startswith(
            ("=", "+", "-", "@")
        ):  # A spreadsheet would run it as a formula.
            text = f" {text}"
        if not self.is_quoted:
            return re.sub(r"[\t\r\n]+", " ", text)
        # With one column, nothing tells a spreadsheet at which sign not to cut.
        delimiters = ",;\t" if self.delimiter == ONE_COLUMN else self.delimiter
        if always_quoted or re.search(rf'["\r\n{delimiters}]', text):
            return '"' + text.replace('"', '""') + '"'
        return text
