"""An Excel workbook: its cells' texts, notes, text boxes, charts, headers and input messages."""

import functools
import re
from collections.abc import Iterator

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.editor import Skipped, has_letters
from nmt_keras_ol.formats.documents.office.base import OfficeEditor
from nmt_keras_ol.formats.documents.office.drawings import (
    DRAWING_HOLDERS,
    chart_labels,
    drawing_paragraphs,
)
from nmt_keras_ol.formats.documents.office.formulas import (
    compared_texts,
    follow_translations,
    formulas_with_text,
)
from nmt_keras_ol.formats.documents.office.runs import (
    add_text,
    attribute_paragraphs,
    new_run,
    plain_paragraph,
    style_of,
)
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Prose,
    Role,
    laid_out,
    text_of,
)

_HEADERS = [page + end for page in ("odd", "even", "first") for end in ("Header", "Footer")]
_ESCAPE = re.compile("(_x[0-9A-Fa-f]{4}_)")  # Such as a carriage return
_IS_COMPARED = "A formula or a list depends on this text"
_MESSAGE_LENGTHS = {"promptTitle": 32, "prompt": 255, "errorTitle": 32, "error": 225}
_HEADER_LENGTH = 255
_HEADER_CODE = re.compile(r'(&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+ ?|P[+-]\d+|.))', re.DOTALL)
_HEADER_ROLES = dict.fromkeys("LCR", Role.CUT) | dict.fromkeys("PNDTZFA", Role.WORD)


class WorkbookEditor(OfficeEditor):
    root_name = "workbook"
    holders = (*DRAWING_HOLDERS, "c", "text", "dataValidation", "hyperlink", *_HEADERS)

    def paragraphs(self) -> Iterator[Paragraph]:
        package, sheets = self._package, self._listed("sheet")
        parts = [part for _, part in sheets]
        self._with_formulas = [self._main, *parts, *self._related(parts, "table")]
        pivots = self._related([self._main], "pivotCacheDefinition")
        self._compared = compared_texts(map(package.root, self._with_formulas + pivots))
        self._shared_parts = self._related([self._main], "sharedStrings")
        self._shared = [s for part in self._shared_parts for s in package.root(part).iter("{*}si")]
        self._unread = set(self._shared)
        self._translations: dict[Element, tuple[str, str]] = {}
        for sheet, part in sheets:
            yield from self._part(part, sheet.get("name", ""))

    def untranslated(self) -> Iterator[Skipped]:
        yield from super().untranslated()
        names = (sheet.get("name") for sheet in self._shown(self._main, "sheet"))
        yield from (Skipped.SHEET_NAME for name in names if has_letters(name))
        for part in self._with_formulas:
            yield from [Skipped.FORMULA] * formulas_with_text(self._package.root(part))
        for part in self._related([self._main], "styles"):
            for each in self._shown(part, "numFmt"):
                if any(map(has_letters, each.get("formatCode", "").split('"')[1::2])):
                    yield Skipped.NUMBER_FORMAT

    def saved(self) -> bytes:
        for part in self._shared_parts:
            self._package.changed(part)
        follow_translations(self._package, self._with_formulas, self._translations)
        return super().saved()

    def _paragraphs_in(self, element: Element) -> Iterator[Paragraph]:
        name = local_name(element)
        if name == "c" and (string := self._new_string_of(element)) is not None:
            write = functools.partial(self._write_cell, string)
            paragraph = Paragraph(_pieces(string), write, element.get("r", ""), is_copy=True)
            yield self._locked_if_compared(paragraph)
        elif name == "text" and local_name(element.getparent()) == "comment":
            yield Paragraph(_pieces(element), functools.partial(_write, element))
        elif name == "text" and local_name(element.getparent()) == "threadedComment":
            yield plain_paragraph(element, "")
        elif name == "dataValidation":
            yield from _input_messages(element)
        elif name == "hyperlink":
            yield from attribute_paragraphs(element, "Tip of a link", "tooltip")
        elif name in _HEADERS:
            yield _header(element)
        else:
            yield from drawing_paragraphs(element)
            yield from map(self._locked_if_compared, chart_labels(element))

    def _new_string_of(self, cell: Element) -> Element:
        """None for a number or a formula, and for a text that an earlier cell shares."""
        if cell.get("t") == "inlineStr":
            return cell.find("{*}is")
        number = (cell.findtext("{*}v") or "").strip() if cell.get("t") == "s" else ""
        if not (number.isdecimal() and len(number) < 10 and int(number) < len(self._shared)):
            return None
        if (string := self._shared[int(number)]) not in self._unread:
            return None
        self._unread.remove(string)
        return string

    def _locked_if_compared(self, paragraph: Paragraph) -> Paragraph:
        if text_of(paragraph.pieces).strip().casefold() in self._compared:
            return paragraph._replace(is_locked=True, note=_IS_COMPARED)
        return paragraph

    def _write_cell(self, string: Element, pieces: list[Piece]) -> None:
        old = _cell_text(string)
        _write(string, pieces)
        self._translations[string] = old, _cell_text(string)


def _pieces(string: Element) -> list[Piece]:
    pieces: list[Piece] = []
    for child in string.iterchildren("{*}t", "{*}r"):
        style, text = None, child.text
        if local_name(child) == "r":
            style, text = style_of(child.find("{*}rPr")), child.findtext("{*}t")
        for number, part in enumerate(_ESCAPE.split(text or "")):
            pieces += [Code(Role.MARK, Prose(part, style))] if number % 2 else laid_out(part, style)
    return pieces


def _write(string: Element, pieces: list[Piece]) -> None:
    """The readings of Japanese words (`rPh`) go with those words."""
    for child in list(string.iterchildren("{*}t", "{*}r", "{*}rPh")):
        string.remove(child)
    texts = [piece for piece in pieces if isinstance(piece, Prose)]
    if any(text.style for text in texts):
        for text, style, _ in texts:
            add_text(new_run(string, style), text)
    else:
        add_text(string, text_of(texts))
    string.extend(string.findall("{*}phoneticPr"))  # It must come last.


def _cell_text(string: Element) -> str:
    return "".join(t.text or "" for t in string.findall("{*}t") + string.findall("{*}r/{*}t"))


def _input_messages(validation: Element) -> Iterator[Paragraph]:
    for key in filter(validation.get, _MESSAGE_LENGTHS):
        pieces = list(laid_out(validation.get(key).replace("_x000a_", "\n")))
        yield Paragraph(pieces, functools.partial(_write_message, validation, key), "Input message")


def _header(element: Element) -> Paragraph:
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
        part = piece.text.replace("&", "&&") if isinstance(piece, Prose) else piece.content
        joins_a_size = part[:1].isdigit() and re.search(r"(?<!&)&\d+$", text)
        text += f" {part}" if joins_a_size else part
    if len(text) <= _HEADER_LENGTH:
        element.text = text
