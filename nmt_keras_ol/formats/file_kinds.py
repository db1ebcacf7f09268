"""Refusing a file that we cannot read or that is misnamed, by its first bytes, with advice."""

import io
import re
from pathlib import PurePath
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents.registry import OFFICE_FORMATS, document_format_of


class Kind(NamedTuple):
    description: str
    advice: str
    format_name: str = ""  # Ours, if we read it


def _renamed(description: str, ending: str, format_name: str) -> Kind:
    return Kind(description, f"end its name with {ending}", format_name)


def _saved_as(description: str, ending: str) -> Kind:
    return Kind(description, f"open it in its program or in LibreOffice, and save it as {ending}")


def _strings(description: str) -> Kind:
    return Kind(description, "export its text as XLIFF or PO, and translate that")


_HEAD_BYTES = 4096
_BINARY = Kind("a binary file, not text", "export its text from its program, as .docx or .txt")
_PICTURE = "get its text with OCR, or ask for the document that it shows"
_ARCHIVE = "unpack it, and give the files in it one at a time"
_ONLY_TRANSLATED = (
    "that can only be translated, on the page or with MODE=translate alone. "
    "Pairs are read from TMX, XLIFF, PO and CSV"
)
_BOM = rb"(?:\xef\xbb\xbf)?"
_XML_START = _BOM + rb"\s*(?:(?:<!--.*?-->|<[?!][^<>]*>)\s*)*+"
_SIGNATURES = {
    rb"%PDF-\d": Kind(
        "a PDF", "ask for the document that it was made from, or convert it to .docx"
    ),
    rb"\{\\rtf\d": _saved_as("RTF", ".docx"),
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": Kind("a picture", _PICTURE),
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY": Kind("a compressed archive", _ARCHIVE),
    rb"\xde\x12\x04\x95|\x95\x04\x12\xde": Kind("a compiled catalogue", "give its .po file"),
    _BOM + rb"\[Script Info\]": Kind("SubStation subtitles", "convert them to .srt"),
    _BOM + rb"WEBVTT\s": _renamed("WebVTT", ".vtt", "subtitles"),
    _BOM + rb"\s*\d+\s+\d+:\d\d:\d\d,\d+ -->": _renamed("SRT", ".srt", "subtitles"),
    _XML_START + rb"<(?:\w+:)?xliff\s": _renamed("XLIFF", ".xlf", "xliff"),
    _XML_START + rb"<tmx[\s>]": _renamed("TMX", ".tmx", "tmx"),
    _BOM + rb'[\s\[]*\{\s*"[^"\n]*"\s*:': _strings("JSON"),
    rb".*?\0\0\0": _BINARY,  # Not even UTF-16 has three NULs in a row.
}
# By the ending of the name. Their keys and syntax would be translated as prose.
_STRINGS = {
    **dict.fromkeys([".json", ".jsonl"], _strings("JSON")),
    **dict.fromkeys([".yaml", ".yml"], _strings("YAML")),
    **dict.fromkeys([".xml", ".resx"], _strings("XML of a kind that is not read")),
    **dict.fromkeys([".properties", ".strings", ".ini", ".toml"], _strings("a list of keys")),
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# By the name of a stream in it
_COMPOUND_KINDS = {
    "EncryptedPackage": Kind("encrypted", "open it in Office, and save a copy with no password"),
    "PowerPoint Document": _saved_as("in PowerPoint's old format", ".pptx"),
    "WordDocument": _saved_as("in Word's old format", ".docx"),
    "Workbook": _saved_as("in Excel's old format", ".xlsx"),
}
_ZIP = b"PK\3\4"
_ZIP_ARCHIVE = Kind("a ZIP archive", _ARCHIVE)
# By the start of a member's name
_ZIP_KINDS = {
    "word/": _renamed("a Word document", ".docx", "word"),
    "ppt/": _renamed("a PowerPoint presentation", ".pptx", "slides"),
    "xl/workbook.bin": _saved_as("a binary workbook", ".xlsx"),
    "xl/": _renamed("an Excel workbook", ".xlsx", "workbook"),
    "content.xml": _saved_as("an OpenDocument file", ".docx, .pptx or .xlsx"),
}


def refuse_other_kinds(content: bytes, name: str, expected: str | None) -> None:
    """Unless the file is text, or in the `expected` format, say what it is and what to do."""
    ending = PurePath(name).suffix.lower()
    kind = _kind_of(content, expected) or _STRINGS.get(ending)
    if kind is _ZIP_ARCHIVE and not (expected or ending == ".zip"):
        kind = _BINARY  # Many programs keep their documents in one.
    if kind and kind.format_name != expected:
        is_well_named = kind.format_name == document_format_of(name)
        advice = _ONLY_TRANSLATED if is_well_named else kind.advice
        raise InputError(f"{name} is {kind.description}: {advice}")
    if expected in OFFICE_FORMATS and not content.startswith(_ZIP):
        if PurePath(name).name.startswith("~$"):
            raise InputError(f"{name} is Office's lock file: give the file without ~$ in its name")
        what = "not an Office file, whatever its name says" if content else "empty"
        raise InputError(f"{name} is {what}: open the document in Office, and save it again")


def check_kind(file: BinaryIO, name: str, expected: str | None) -> None:
    """As `refuse_other_kinds`, but a long text is not read. A pipe is not looked at."""
    if not file.seekable():
        return
    start, content = file.tell(), file.read(_HEAD_BYTES)
    if content.startswith((_ZIP, _COMPOUND_FILE)):
        content += file.read()
    file.seek(start)
    refuse_other_kinds(content, name, expected)


def refuse_markup_as_text(content: bytes, name: str) -> None:
    """A file of no known format would be shown as plain text, and its code as segments."""
    head = content[:_HEAD_BYTES]
    if re.match(_XML_START + rb"<html[\s>]", head, re.DOTALL | re.IGNORECASE):
        raise InputError(f"{name} is a web page: end its name with .html")
    if re.match(_BOM + rb"\s*<\?xml\s", head):
        raise InputError(f"{name} is {_STRINGS['.xml'].description}: {_STRINGS['.xml'].advice}")


def _kind_of(content: bytes, expected: str | None) -> Kind | None:
    if content.startswith(_ZIP):
        return _zip_kind(content, expected)
    if content.startswith(_COMPOUND_FILE):
        streams = (k for s, k in _COMPOUND_KINDS.items() if f"{s}\0".encode("utf-16-le") in content)
        return next(streams, _saved_as("in an old format of Office, or cut off", "a new file"))
    head = content[:_HEAD_BYTES]
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode()
    return next((k for s, k in _SIGNATURES.items() if re.match(s, head, re.DOTALL)), None)


def _zip_kind(content: bytes, expected: str | None) -> Kind | None:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            names = [name.lower() for name in archive.namelist()]
    except (BadZipFile, NotImplementedError, ValueError):
        return Kind("cut off or damaged", "copy or download it again")
    for start, kind in _ZIP_KINDS.items():
        if any(name.startswith(start) for name in names):
            return kind
    if expected in OFFICE_FORMATS and "[content_types].xml" in names:
        return None  # Its parts may have any names.
    return _ZIP_ARCHIVE
