"""Text in DrawingML, which is that of slides, shapes, charts and SmartArt in all three programs."""

import functools
from collections.abc import Iterator

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.runs import (
    added,
    attribute_paragraphs,
    emphasis,
    emptied,
    is_on,
    look_of,
    new_run,
    plain_paragraph,
)
from nmt_keras_ol.formats.documents.pieces import (
    LINK,
    Code,
    Paragraph,
    Piece,
    Prose,
    Role,
    Style,
    laid_out,
)

_NOT_SEEN = {"lang", "altLang", "dirty", "err", "noProof", "smtClean", "smtId", "bmk"}
_PROPERTIES = ("pPr", "endParaRPr")
_DESCRIBED = ("docPr", "cNvPr")
_LABELS = ("strCache", "strLit", "multiLvlStrCache", "txData", "strDim", "tx")
DRAWING_HOLDERS = ("p", *_DESCRIBED, *_LABELS)


def drawing_paragraphs(element: Element) -> Iterator[Paragraph]:
    """Those that this very element holds."""
    name = local_name(element)
    if name == "p" and "drawingml" in element.tag:
        pieces = [piece for child in element for piece in _pieces(child)]
        yield Paragraph(pieces, functools.partial(_write, element))
    elif name in _DESCRIBED:
        yield from attribute_paragraphs(element, "Description of a picture", "title", "descr")


def chart_labels(element: Element) -> Iterator[Paragraph]:
    """The names of series and categories, as a chart keeps them beside its data."""
    if (name := local_name(element)) in _LABELS:
        path = {"strDim": ".//{*}pt", "tx": "{*}v"}.get(name, ".//{*}v")
        for value in element.iterfind(path):
            yield plain_paragraph(value, "")._replace(is_copy=True)


def _pieces(child: Element) -> Iterator[Piece]:
    name = local_name(child)
    if name == "r":
        style, text = _style(child.find("{*}rPr")), child.findtext("{*}t") or ""
        if _is_a_reference(style.content, text):
            yield Code(Role.MARK, child)
        else:
            language = "" if style.content is None else style.content.get("lang", "")
            yield from laid_out(text, style, language)
    elif name == "br":
        yield Code(Role.LINE, child)
    elif name not in _PROPERTIES:  # A field, such as the slide's number, or an equation
        yield Code(Role.WORD, child, shown=child.findtext("{*}t") or "" if name else "")


def _style(properties: Element) -> Style:
    name = "g"
    if properties is not None:
        is_link = properties.find("{*}hlinkClick") is not None
        name = LINK if is_link else emphasis(lambda key: is_on(properties.get(key, "0")))
    return Style(look_of(properties, _NOT_SEEN), name, properties)


def _is_a_reference(properties: Element, text: str) -> bool:
    is_raised = properties is not None and properties.get("baseline", "0")[:1] not in "0-"
    return is_raised and text == text.strip() and not any(map(str.isalpha, text))


def _write(paragraph: Element, pieces: list[Piece]) -> None:
    emptied(paragraph, _PROPERTIES)
    for piece in pieces:
        if isinstance(piece, Prose):
            added(new_run(paragraph, piece.style), "t").text = piece.text
        else:
            paragraph.append(piece.content)
    paragraph.extend(paragraph.findall("{*}endParaRPr"))  # It must come last.
