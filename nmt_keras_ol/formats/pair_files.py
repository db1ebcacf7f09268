"""Opening files of pairs, and documents to translate. The ending of the name tells the format."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Document, Pair
from nmt_keras_ol.formats.bilingual.plain import PlainDocument
from nmt_keras_ol.formats.bilingual.po import PoDocument
from nmt_keras_ol.formats.bilingual.tabular import DelimitedFile, OneColumn, has_columns
from nmt_keras_ol.formats.bilingual.tmx import TmxDocument, dated_tmx_pairs
from nmt_keras_ol.formats.bilingual.xliff.document import XliffDocument
from nmt_keras_ol.formats.documents.base import MonolingualDocument
from nmt_keras_ol.formats.documents.cutting import Judge
from nmt_keras_ol.formats.documents.editor import SourceFile
from nmt_keras_ol.formats.documents.registry import EDITORS, document_format_of
from nmt_keras_ol.formats.file_kinds import check_kind, refuse_markup_as_text, refuse_other_kinds
from nmt_keras_ol.markup.segmentation import Cut
from nmt_keras_ol.text.encoding import decode
from nmt_keras_ol.text.languages import Languages

_FORMATS = {
    **dict.fromkeys([".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"], "xliff"),
    **dict.fromkeys([".po", ".pot"], "po"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    ".tmx": "tmx",
}


def read_pairs(
    path: str | os.PathLike[str],
    source_language: str,
    target_language: str,
    encoding: str = "utf-8",
) -> Iterator[Pair]:
    """Yield the confirmed (source, target) pairs of a TMX, XLIFF, PO, CSV or tab-separated file.

    Drafts, and segments that are locked or lack either language, are left out. `encoding` is for
    CSV and tab-separated text; the other formats state their own.
    """
    with open_binary(Path(path)) as file:
        yield from pairs_in(file, str(path), (source_language, target_language), encoding)


def pairs_in(file: BinaryIO, name: str, languages: Languages, encoding: str) -> Iterator[Pair]:
    return (pair for _, pair in dated_pairs_in(file, name, languages, encoding))


def dated_pairs_in(
    file: BinaryIO, name: str, languages: Languages, encoding: str
) -> Iterator[tuple[str, Pair]]:
    """Dates sort as text. Only TMX has them, and one that is not known is empty."""
    check_kind(file, name, kind := format_of(name))
    if kind == "tmx":
        dated = dated_tmx_pairs(file, name, languages)
    else:
        pairs = _bilingual(file.read(), name, languages, encoding).pairs()
        dated = (("", pair) for pair in pairs)
    for date, pair in dated:
        source, target = (unicodedata.normalize("NFC", text).strip() for text in pair)
        if source and target:
            yield date, (source, target)


def oldest_first(dated_pairs: Iterable[tuple[str, Pair]]) -> list[Pair]:
    """The order for a memory, where the last pair of a source wins. Equals keep their order."""
    return [pair for _, pair in sorted(dated_pairs, key=lambda dated: dated[0])]


def open_document(
    content: bytes,
    name: str,
    languages: Languages,
    encoding: str,
    judge: Judge | None = None,
    as_stored: bool = False,
) -> Document:
    """A file to translate. One of no known format is plain text.

    A format that has paragraphs leaves all that libraries decide to `judge`, so that a stored
    document can be read again as it was, whatever they have become since. With `as_stored`, a file
    that was accepted once is not refused for what it seems to be, so work on it can be downloaded.
    """
    kind = format_of(name) or document_format_of(name)
    if not as_stored:
        refuse_other_kinds(content, name, kind)
    if kind in EDITORS:
        file = SourceFile(content, name, languages, encoding)
        return MonolingualDocument(file, EDITORS[kind], judge or Judge(languages[0]))
    if kind is None and not as_stored:
        refuse_markup_as_text(content, name)
    return open_pairs_or_text(content, name, languages, encoding, judge, as_stored)


def open_pairs_or_text(
    content: bytes,
    name: str,
    languages: Languages,
    encoding: str,
    cut: Cut | None = None,
    as_stored: bool = False,
) -> Document:
    """Any file that is not one of pairs is plain text, even HTML."""
    if (kind := format_of(name)) in (None, "table"):
        text, codec = decode(content, name, encoding)
        if kind is None:
            return PlainDocument(text, cut or Judge(languages[0]))
        if not has_columns(text, languages, is_csv(name)):
            return OneColumn(text, codec)
    document = _bilingual(content, name, languages, encoding, as_stored)
    if document.language_mismatch:
        raise InputError(document.language_mismatch)
    return document


def format_of(name: str | PurePath) -> str | None:
    return _FORMATS.get(PurePath(name).suffix.lower())


def is_csv(name: str | PurePath) -> bool:
    return PurePath(name).suffix.lower() == ".csv"


def open_binary(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from error


def _bilingual(
    content: bytes, name: str, languages: Languages, encoding: str, as_stored: bool = False
) -> Document:
    match format_of(name):
        case "tmx":
            return TmxDocument(content, name, languages)
        case "xliff":
            return XliffDocument(content, name, languages)
        case "po":
            return PoDocument(content, name, languages)
    return DelimitedFile(*decode(content, name, encoding), name, languages, is_csv(name), as_stored)
