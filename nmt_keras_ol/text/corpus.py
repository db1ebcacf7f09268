"""Plain text files with one segment a line."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage import replacing

STANDARD_STREAM = Path("-")
ENCODING_ADVICE = (
    "Save it as UTF-8 or, on the command line, set ENCODING to what it was saved as, "
    "such as utf-16 or windows-1252"
)


def iterate_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield NFC lines without their endings. Only a line feed ends a line."""
    piped = path == STANDARD_STREAM
    name = "standard input" if piped else path
    try:
        file = sys.stdin.fileno() if piped else path
        with open(file, encoding=encoding, newline="\n", closefd=not piped) as lines:
            yield from decode_lines(lines, str(name))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}") from error


def decode_lines(lines: TextIO, name: str) -> Iterator[str]:
    wrong_encoding = f"{name} is not {lines.encoding.upper()} text"
    try:
        for number, line in enumerate(lines, 1):
            if "\0" in line:  # UTF-16 without a byte-order mark decodes as UTF-8.
                raise InputError(f"{wrong_encoding} (line {number} has a NUL). {ENCODING_ADVICE}")
            if number == 1 and line.count("\r") > 1 and not line.endswith("\n"):
                raise InputError(f"{name} ends its lines with CR alone: save it with LF or CRLF")
            # Files that were joined end to end have byte-order marks in the middle too.
            yield unicodedata.normalize("NFC", line.lstrip("\ufeff").rstrip("\r\n"))
    except UnicodeError as error:
        raise InputError(f"{wrong_encoding}. {ENCODING_ADVICE}") from error


class LineCount(NamedTuple):
    """What aligning needs to know of a file."""

    lines: int
    with_text: int
    last_with_text: int

    @classmethod
    def of(cls, lines: Iterable[str]) -> "LineCount":
        number = with_text = last_with_text = 0
        for number, line in enumerate(lines, 1):
            if line.strip():
                with_text, last_with_text = with_text + 1, number
        return cls(number, with_text, last_with_text)


def aligned_length(files: Mapping[Path, LineCount]) -> int:
    """How many lines these files share, one for one. Surplus blank lines at the end don't count."""
    shortest_path = min(files, key=lambda path: files[path].lines)
    shortest = files[shortest_path]
    for path, file in files.items():
        has_more = file.last_with_text > shortest.lines or file.with_text > shortest.with_text
        if file.lines > shortest.lines and has_more:
            blanks_only = file.with_text == shortest.with_text
            raise InputError(
                f"{path} has {file.lines} lines but {shortest_path} has {shortest.lines}: "
                + ("they differ in blank lines" if blanks_only else "they must match line by line")
            )
    for path, file in files.items():
        if not file.with_text:
            raise InputError(f"{path} has no text")
    return shortest.lines


@contextmanager
def line_writer(path: Path) -> Iterator[Callable[[str], object]]:
    """Write UTF-8 lines as they come. A file appears whole or not at all."""
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        stream = sys.stdout.buffer
        yield lambda line: (stream.write(f"{line}\n".encode()), stream.flush())
    else:
        with replacing(path) as temporary, temporary.open("wb") as file:
            yield lambda line: file.write(f"{line}\n".encode())


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with line_writer(path) as write:
        for line in lines:
            write(line)
