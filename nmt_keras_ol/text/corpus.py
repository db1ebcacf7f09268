"""Plain text files with one segment a line."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.encoding import MARK, decode_chunks

STANDARD_STREAM = Path("-")
_CHUNK_BYTES = 1 << 16


def iterate_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a file, or of standard input as they come."""
    piped = path == STANDARD_STREAM
    name = "standard input" if piped else str(path)
    try:
        with open(sys.stdin.fileno() if piped else path, "rb", 0, closefd=not piped) as file:
            chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
            yield from lines_in(decode_chunks(chunks, name, encoding))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}") from error


def lines_in(pieces: Iterable[str]) -> Iterator[str]:
    """NFC lines without their endings. A CR alone ends one only in a text with no line feed."""
    unended, has_feeds = [], False
    for piece in pieces:
        first, *others = piece.split("\n")
        unended.append(first)
        for other in others:
            yield _tidied("".join(unended))
            unended, has_feeds = [other], True
    if rest := "".join(unended):
        yield from map(_tidied, [rest] if has_feeds else rest.removesuffix("\r").split("\r"))


def _tidied(line: str) -> str:
    # Files that were joined end to end have byte-order marks in the middle too.
    return unicodedata.normalize("NFC", line.lstrip(MARK).rstrip("\r"))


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
