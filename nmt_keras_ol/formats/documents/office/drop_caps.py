"""A large first letter, which Word keeps as a paragraph before the rest of its word."""

import functools
from collections.abc import Callable

import regex

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.runs import value_of
from nmt_keras_ol.formats.documents.pieces import Paragraph, Piece, Text, is_content

_INITIAL = regex.compile(r"\p{P}{0,2}\s?(?=[\p{Cased}\p{Han}\d])\X")


def body_of(paragraph: Element) -> Element:
    """The paragraph that this one is the drop cap of, or None."""
    if value_of(paragraph.find("{*}pPr"), "framePr", "dropCap") not in ("drop", "margin"):
        return None
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    has_texts = all(
        each is not None and local_name(each) == "p" and each.findtext(".//{*}t")
        for each in (paragraph, following)
    )
    return following if has_texts else None


def with_drop_cap(cap: Element, body: Paragraph) -> Paragraph:
    """The letter is translated as part of its word."""
    letter = "".join(text.text or "" for text in cap.iter("{*}t"))
    first = next((piece for piece in body.pieces if isinstance(piece, Text)), Text(""))
    write = functools.partial(_write, cap, body.write)
    return body._replace(pieces=[first._replace(text=letter), *body.pieces], write=write)


def _write(cap: Element, write: Callable[[list[Piece]], None], pieces: list[Piece]) -> None:
    texts, body = list(cap.iter("{*}t")), body_of(cap)
    for text in texts:
        text.text = ""
    place = next((n for n, piece in enumerate(pieces) if is_content(piece)), None)
    first = None if place is None else pieces[place]
    if place is not None and isinstance(first, Text) and (found := _INITIAL.match(first.text)):
        texts[0].text = found[0]
        write(
            [*pieces[:place], first._replace(text=first.text[found.end() :]), *pieces[place + 1 :]]
        )
        return
    # Arabic joins its letters, so none can stand apart. Bookmarks and the like go to the body.
    write(pieces)
    start = len(body.findall("{*}pPr"))
    body[start:start] = [child for child in cap if local_name(child) != "pPr"]
    cap.getparent().remove(cap)
