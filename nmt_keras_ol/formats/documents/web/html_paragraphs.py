"""The paragraphs of HTML: the text between block tags, and the attributes that people read."""

import functools
import html
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from nmt_keras_ol.formats.documents.edits import Edits, Part
from nmt_keras_ol.formats.documents.pieces import LINK, Code, Paragraph, Piece, Role, Text, text_of
from nmt_keras_ol.formats.documents.untranslated import Left, has_letters
from nmt_keras_ol.formats.documents.web.html_tokens import (
    Attribute,
    Token,
    attributes_of,
    is_block,
    languages_of,
    rest_of_element,
)

_WORDS = {"code", "kbd", "samp", "var", "tt", "math"}
_UNSEEN = {"script", "style", "svg", "rt", "rp", "pre", "xmp", "xml", "iframe", "textarea"}
_TAG_NAMES = {"a": LINK, "b": "b", "strong": "b", "i": "i", "em": "i", "u": "u"}
_READ_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label", "label")
_READ_META = re.compile(r"(?:og:|twitter:)?(?:description|title)|keywords", re.IGNORECASE)
_LINE_END = re.compile(r"((?<![ \t])[ \t]*+[\r\n][ \t\r\n]*)")
_LEFT = {
    "img": Left.PICTURE, "svg": Left.PICTURE, "video": Left.MEDIA, "audio": Left.MEDIA,
    "iframe": Left.EMBEDDED, "object": Left.EMBEDDED, "embed": Left.EMBEDDED, "pre": Left.CODE,
    "xmp": Left.CODE, "script": Left.SCRIPT, "math": Left.EQUATION, "rt": Left.RUBY,
}  # fmt: skip
_LONGEST_FOOTNOTE = 60  # Tokens


def html_paragraphs(tokens: Sequence[Token], text: str, edits: Edits) -> Iterator[Paragraph]:
    """`text` is that of `edits`, but may have spaces for what is no part of the HTML."""
    pieces: list[Piece] = []
    attributes: list[Paragraph] = []
    start = end = place = 0
    languages = languages_of(tokens, text)
    while place < len(tokens):
        token, inner = tokens[place], []
        if token.kind == "start" and _is_left_alone(token, tokens, place, text):
            inner = list(rest_of_element(tokens, place))
        if not is_marked_not_to_translate(token, text):
            attributes += attribute_paragraphs(token, edits, languages[place])
        if is_block(token.name):
            yield from _paragraph(pieces, range(start, end), edits)
            yield from attributes
            pieces, attributes = [], []
        else:
            start, end = start if pieces else token.span.start, [token, *inner][-1].span.stop
            pieces += _pieces(token, inner, text, languages[place])
        place += 1 + len(inner)
    yield from _paragraph(pieces, range(start, end), edits)
    yield from attributes


def untranslated_in(tokens: Sequence[Token], text: str) -> Iterator[Left]:
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind not in ("start", "alone"):
            continue
        if token.name in _LEFT:
            yield _LEFT[token.name]
        elif is_marked_not_to_translate(token, text):
            yield Left.MARKED
        elif token.name == "textarea" and following and following.kind == "text":
            yield from [Left.CONTROL] * has_letters(_written(following, text))


def inline_code(token: Token) -> Code:
    if token.name == "br":
        return Code(Role.LINE, token.span)
    if token.name == "wbr":
        return Code(Role.LOOSE, token.span)
    role = {"start": Role.OPEN, "end": Role.CLOSE}.get(token.kind, Role.MARK)
    is_word = token.name == "input" and token.kind == "alone"
    name = _TAG_NAMES.get(token.name, "g")
    return Code(Role.WORD if is_word else role, token.span, name, key=token.name)


def holds_no_prose(token: Token, text: str) -> bool:
    return token.name in _WORDS or token.name in _UNSEEN or is_marked_not_to_translate(token, text)


def is_marked_not_to_translate(token: Token, text: str) -> bool:
    """On a whole page, the mark is meant for the browser's translator, and not for us."""
    if token.kind not in ("start", "alone") or token.name in ("html", "body"):
        return False
    found = attributes_of(_written(token, text), token.span.start)
    return _value(found, "translate") == "no" or "notranslate" in _value(found, "class").split()


def attribute_paragraphs(token: Token, edits: Edits, language: str = "") -> Iterator[Paragraph]:
    if token.kind not in ("start", "alone") or token.name in ("link", "style"):
        return
    found, names = attributes_of(edits.old(token.span), token.span.start), [*_READ_ATTRIBUTES]
    if token.name == "input" and _value(found, "type") in ("submit", "button", "reset"):
        names.append("value")
    subject = _value(found, "name") or _value(found, "property")
    if token.name == "meta" and _READ_META.fullmatch(subject):
        names.append("content")
    for name in filter(found.__contains__, names):
        write = functools.partial(_write_attribute, edits, found[name].span)
        note = f"{name} of <{token.name}>"
        yield Paragraph([Text(" ".join(found[name].value.split()), None, language)], write, note)


def _is_left_alone(token: Token, tokens: Sequence[Token], place: int, text: str) -> bool:
    if token.name != "sup":
        return holds_no_prose(token, text)
    inner = list(itertools.islice(rest_of_element(tokens, place), _LONGEST_FOOTNOTE))
    inside = (html.unescape(_written(t, text)) for t in inner if t.kind == "text")
    return len(inner) < _LONGEST_FOOTNOTE and not any(map(has_letters, inside))


def _pieces(token: Token, inner: Sequence[Token], text: str, language: str) -> Iterator[Piece]:
    if inner:
        span = range(token.span.start, inner[-1].span.stop)
        if token.name in _UNSEEN or token.name == "sup":
            yield Code(Role.MARK, span)
        else:
            shown = "".join(_written(each, text) for each in inner if each.kind == "text")
            yield Code(Role.WORD, span, shown=html.unescape(shown))
    elif token.kind != "text":
        yield inline_code(token)
    else:
        position = token.span.start
        for number, part in enumerate(_LINE_END.split(_written(token, text))):
            span = range(position, position := position + len(part))
            yield Code(Role.SPACE, span) if number % 2 else Text(_unescaped(part), None, language)


def _unescaped(text: str) -> str:
    """A soft hyphen fits only the word that it is in."""
    return html.unescape(text).replace("\xad", "")


def _paragraph(pieces: list[Piece], span: range, edits: Edits) -> Iterator[Paragraph]:
    if text_of(pieces).strip():
        yield Paragraph(pieces, lambda new: edits.replace(span, list(map(_part, new))))


def _part(piece: Piece) -> Part:
    if isinstance(piece, Code):
        return piece.content
    return html.escape(piece.text, quote=False).replace("\xa0", "&#160;")


def _write_attribute(edits: Edits, span: range, pieces: list[Piece]) -> None:
    value = html.escape(text_of(pieces), quote=False).replace('"', "&quot;")
    edits.replace(span, [f'"{value}"'])


def _written(token: Token, text: str) -> str:
    return text[token.span.start : token.span.stop]


def _value(attributes: Mapping[str, Attribute], name: str) -> str:
    return attributes[name].value.strip().lower() if name in attributes else ""
