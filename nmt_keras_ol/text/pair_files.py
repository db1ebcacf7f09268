"""Files that hold both languages. The ending of the name tells the format."""

import io
import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.corpus import decode_lines
from nmt_keras_ol.text.formats.base import Document, Languages, Pair
from nmt_keras_ol.text.formats.plain import PlainDocument
from nmt_keras_ol.text.formats.po import PoDocument, po_pairs
from nmt_keras_ol.text.formats.tabular import Table
from nmt_keras_ol.text.formats.tmx import TmxDocument, tmx_pairs
from nmt_keras_ol.text.formats.xliff import XliffDocument, xliff_pairs

_FORMATS = {
    **dict.fromkeys([".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"], "xliff"),
    **dict.fromkeys([".po", ".pot"], "po"),
    **dict.fromkeys([".tsv", ".tab"], "table"),
    ".tmx": "tmx",
}


def read_pairs(
    path: str | os.PathLike[str],
    source_language: str,
    target_language: str,
    encoding: str = "utf-8",
) -> Iterator[Pair]:
    """Yield the (source, target) pairs of a TMX, XLIFF, PO or tab-separated file, in its order.

    A unit that lacks either language is left out. `encoding` is for tab-separated text; the other
    formats state their own.
    """
    with open_binary(Path(path)) as file:
        yield from pairs_in(file, str(path), (source_language, target_language), encoding)


def pairs_in(file: BinaryIO, name: str, languages: Languages, encoding: str) -> Iterator[Pair]:
    pairs: Iterable[Pair]
    match format_of(name):
        case "tmx":
            pairs = tmx_pairs(file, name, languages)
        case "xliff":
            pairs = xliff_pairs(file.read(), name, languages)
        case "po":
            pairs = po_pairs(file.read(), name, languages)
        case _:
            pairs = Table(_lines(file.read(), name, encoding), name, languages).pairs()
    for pair in pairs:
        source, target = (unicodedata.normalize("NFC", text).strip() for text in pair)
        if source and target:
            yield source, target


def open_document(content: bytes, name: str, languages: Languages, encoding: str) -> Document:
    match format_of(name):
        case "tmx":
            return TmxDocument(content, name, languages)
        case "xliff":
            return XliffDocument(content, name, languages)
        case "po":
            return PoDocument(content, name, languages)
        case "table":
            return Table(_lines(content, name, encoding), name, languages)
    return PlainDocument("".join(f"{line}\n" for line in _lines(content, name, encoding)))


def format_of(name: str | PurePath) -> str | None:
    return _FORMATS.get(PurePath(name).suffix.lower())


def open_binary(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from error


def _lines(content: bytes, name: str, encoding: str) -> list[str]:
    return list(decode_lines(io.TextIOWrapper(io.BytesIO(content), encoding, newline="\n"), name))
