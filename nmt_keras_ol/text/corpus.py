"""Plain text files with one segment a line."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage import replacing

STANDARD_STREAM = Path("-")


def iterate_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield NFC lines without their endings. Only a line feed ends a line."""
    piped = path == STANDARD_STREAM
    name = "standard input" if piped else path
    wrong_encoding = InputError(
        f"{name} is not {encoding.upper()} text. Set ENCODING to what it was saved as, "
        "such as ENCODING=utf-16 or ENCODING=windows-1252"
    )
    try:
        file = sys.stdin.fileno() if piped else path
        with open(file, encoding=encoding, newline="\n", closefd=not piped) as lines:
            for number, line in enumerate(lines, 1):
                if "\0" in line:  # UTF-16 without a byte-order mark decodes as UTF-8.
                    raise wrong_encoding
                if number == 1 and line.count("\r") > 1 and not line.endswith("\n"):
                    raise InputError(
                        f"{name} ends its lines with CR alone: save it with LF or CRLF"
                    )
                # Files that were joined end to end have byte-order marks in the middle too.
                yield unicodedata.normalize("NFC", line.lstrip("\ufeff").rstrip("\r\n"))
    except UnicodeError as error:
        raise wrong_encoding from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}") from error


def align(by_path: Mapping[Path, list[str]]) -> dict[Path, list[str]]:
    """Check that files correspond line by line. Surplus blank lines at the end are dropped."""
    shortest_path = min(by_path, key=lambda path: len(by_path[path]))
    shortest = by_path[shortest_path]
    for path, lines in by_path.items():
        if len(lines) == len(shortest):
            continue
        surplus = lines[len(shortest) :]
        if _count_text(surplus) or _count_text(lines) > _count_text(shortest):
            blanks_only = _count_text(lines) == _count_text(shortest)
            raise InputError(
                f"{path} has {len(lines)} lines but {shortest_path} has {len(shortest)}: "
                + ("they differ in blank lines" if blanks_only else "they must match line by line")
            )
    return {path: lines[: len(shortest)] for path, lines in by_path.items()}


def _count_text(lines: Iterable[str]) -> int:
    return sum(bool(line.strip()) for line in lines)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8 lines as they come. A file appears whole or not at all."""
    with ExitStack() as stack:
        piped = path == STANDARD_STREAM
        if piped:
            sys.stdout.flush()
            output = sys.stdout.buffer
        else:
            output = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        for line in lines:
            output.write(f"{line}\n".encode())
            if piped:
                output.flush()
