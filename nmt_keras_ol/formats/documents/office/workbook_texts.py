"""The texts of a sheet that lie outside its cells. Excel refuses a file if one is too long."""

import functools
import re
from collections.abc import Iterator

from nmt_keras_ol.formats.bilingual.safe_xml import Element
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Role,
    Text,
    laid_out,
    text_of,
)

_MESSAGE_LENGTHS = {"promptTitle": 32, "prompt": 255, "errorTitle": 32, "error": 225}
_HEADER_LENGTH = 255
_HEADER_CODE = re.compile(r'(&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+ ?|P[+-]\d+|.))', re.DOTALL)
_HEADER_ROLES = dict.fromkeys("LCR", Role.CUT) | dict.fromkeys("PNDTZFA", Role.WORD)


def cell_text(string: Element) -> str:
    return "".join(t.text or "" for t in string.findall("{*}t") + string.findall("{*}r/{*}t"))


def input_messages(validation: Element) -> Iterator[Paragraph]:
    for key in filter(validation.get, _MESSAGE_LENGTHS):
        pieces = list(laid_out(validation.get(key).replace("_x000a_", "\n")))
        yield Paragraph(pieces, functools.partial(_write_message, validation, key), "Input message")


def header(element: Element) -> Paragraph:
    """Such as `&LSales&RPage &P of &N`."""
    pieces: list[Piece] = []
    for number, part in enumerate(_HEADER_CODE.split(element.text or "")):
        if number % 2 == 0 or part == "&&":
            pieces += laid_out(part.replace("&&", "&"))
        else:
            pieces.append(Code(_HEADER_ROLES.get(part[1], Role.MARK), part))
    return Paragraph(pieces, functools.partial(_write_header, element), "Header or footer")


def _write_message(validation: Element, key: str, pieces: list[Piece]) -> None:
    text, longest = text_of(pieces), _MESSAGE_LENGTHS[key]
    validation.set(key, text if len(text) <= longest else text[: longest - 1] + "…")


def _write_header(element: Element, pieces: list[Piece]) -> None:
    text = ""
    for piece in pieces:
        part = piece.text.replace("&", "&&") if isinstance(piece, Text) else piece.content
        joins_a_size = part[:1].isdigit() and re.search(r"(?<!&)&\d+$", text)
        text += f" {part}" if joins_a_size else part
    if len(text) <= _HEADER_LENGTH:
        element.text = text
