"""A Word document: its body, text boxes, headers, footers, notes, comments and charts."""

import functools
import re
from collections.abc import Iterator

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.base import OfficeEditor
from nmt_keras_ol.formats.documents.office.drawings import (
    DRAWING_HOLDERS,
    chart_labels,
    drawing_paragraphs,
)
from nmt_keras_ol.formats.documents.office.runs import add_text, added, new_run, plain_paragraph
from nmt_keras_ol.formats.documents.office.word_languages import RunLanguages
from nmt_keras_ol.formats.documents.office.word_reading import (
    NO_BREAK_HYPHEN,
    PROPERTIES,
    Container,
    InRun,
    WordReader,
)
from nmt_keras_ol.formats.documents.pieces import Paragraph, Piece, Role, Text, with_words_kept

_LEVEL = re.compile(r"(%\d(?:\W?%\d)*)")


class WordEditor(OfficeEditor):
    root_name = "document"
    holders = (*DRAWING_HOLDERS, "textpath", "lvlText")

    def paragraphs(self) -> Iterator[Paragraph]:
        sheets = map(self._package.root, self._related([self._main], "styles"))
        self._reader = WordReader(RunLanguages(sheets))
        return self._part(self._main)

    def _paragraphs_in(self, element: Element) -> Iterator[Paragraph]:
        name = local_name(element)
        if name == "p" and "wordprocessingml" in element.tag:
            is_deleted = next(element.iterancestors("{*}del", "{*}moveFrom"), None) is not None
            in_a_box = next(element.iterancestors("{*}txbxContent"), None) is not None
            pieces = [] if is_deleted else self._reader.pieces(element)
            note = "Text box" if in_a_box else ""
            yield Paragraph(pieces, functools.partial(_write, element), note)
        elif name == "textpath" and element.get("string"):
            yield plain_paragraph(element, "Watermark", "string")._replace(is_copy=True)
        elif name == "lvlText":
            yield from _numbering(element)
        else:
            yield from drawing_paragraphs(element)
            yield from chart_labels(element)


def _numbering(level: Element) -> Iterator[Paragraph]:
    """Such as `Chapter %1`. A bullet can be a letter too, but not a word."""
    for key, text in level.items():
        if re.search(r"[^\W\d]{3}", text) and key.endswith("}val"):
            paragraph = plain_paragraph(level, "", key)
            yield paragraph._replace(pieces=with_words_kept(paragraph.pieces, _LEVEL), is_copy=True)


def _write(paragraph: Element, pieces: list[Piece]) -> None:
    """Elements are moved, never copied, so that a text box can still be written afterwards."""
    parents = [_emptied(paragraph)]
    old_run = run = None
    for piece in pieces:
        if isinstance(piece, Text):
            _add_words(new_run(parents[-1], piece.style, paragraph), piece.text)
        elif isinstance(piece.content, InRun):
            if run is None or old_run is not piece.content.element.getparent():
                old_run = piece.content.element.getparent()
                run = new_run(parents[-1], piece.content.style, paragraph)
            run.append(piece.content.element)
            continue
        elif not isinstance(piece.content, Container):
            parents[-1].append(piece.content)
        elif piece.role is Role.OPEN:
            parents[-1].append(piece.content.element)
            parents.append(_emptied(piece.content.inside))
        else:
            parents.pop()
        run = None
    _unbind_controls(paragraph)


def _emptied(element: Element) -> Element:
    for child in list(element):
        if local_name(child) not in PROPERTIES:
            element.remove(child)
    return element


def _add_words(run: Element, text: str) -> None:
    for number, part in enumerate(text.split(NO_BREAK_HYPHEN)):
        if number:
            added(run, "noBreakHyphen")
        if part:
            add_text(run, part)


def _unbind_controls(paragraph: Element) -> None:
    """Word fills a bound control, such as a cover's title, with the stored source text again."""
    for control in [*paragraph.iterancestors("{*}sdt"), *paragraph.iter("{*}sdt")]:
        if control.find("{*}sdtPr/{*}date") is None:
            for binding in control.findall("{*}sdtPr/{*}dataBinding"):
                binding.getparent().remove(binding)
