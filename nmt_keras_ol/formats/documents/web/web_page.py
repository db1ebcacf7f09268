"""An HTML file, or a fragment of one. What is not translated comes back character for character."""

import codecs
import functools
import html
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import webencodings

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents.editor import Edits, Part, Skipped, SourceFile, has_letters
from nmt_keras_ol.formats.documents.pieces import LINK, Code, Paragraph, Piece, Prose, Role, text_of
from nmt_keras_ol.formats.documents.web.html_tokens import (
    Attribute,
    Token,
    attributes_of,
    is_block,
    languages_of,
    rest_of_element,
    tokens_of,
)
from nmt_keras_ol.text.encoding import MARK, decode
from nmt_keras_ol.text.languages import is_east_asian, is_right_to_left, language_tag, same_language

_DECLARED = re.compile(
    rb"(?i)<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?([\w.:-]+)"
)
_HEAD_BYTES = 4096
_WORDS = {"code", "kbd", "samp", "var", "tt", "math"}
_UNSEEN = {"script", "style", "svg", "rt", "rp", "pre", "xmp", "xml", "iframe", "textarea"}
_TAG_NAMES = {"a": LINK, "b": "b", "strong": "b", "i": "i", "em": "i", "u": "u"}
_READ_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label", "label")
_READ_META = re.compile(r"(?:og:|twitter:)?(?:description|title)|keywords", re.IGNORECASE)
_LINE_END = re.compile(r"((?<![ \t])[ \t]*+[\r\n][ \t\r\n]*)")
_SKIPPED = {
    "img": Skipped.PICTURE, "svg": Skipped.PICTURE, "video": Skipped.MEDIA, "audio": Skipped.MEDIA,
    "iframe": Skipped.EMBEDDED, "object": Skipped.EMBEDDED, "embed": Skipped.EMBEDDED,
    "pre": Skipped.CODE, "xmp": Skipped.CODE, "script": Skipped.SCRIPT, "math": Skipped.EQUATION,
    "rt": Skipped.RUBY,
}  # fmt: skip
_LONGEST_FOOTNOTE = 60  # Tokens


class HtmlEditor:
    def __init__(self, file: SourceFile) -> None:
        stated, name = _declared_encoding(file.content), file.name
        text, encoding = decode(file.content, name, stated or file.encoding)
        self._edits = Edits(text)
        self._languages = file.languages
        self._codec = encoding.codec_info
        if not stated and text.isascii() and re.search(r"(?i)<(?:html|body)\b", text):
            self._codec = codecs.lookup("ascii")  # A browser would have to guess any other.
        start = len(text) - len(text.lstrip(MARK))
        self._tokens, length = tokens_of(text[start:], start)
        if text[start + length :].strip():
            line = text.count("\n", 0, start + length) + 1
            raise InputError(
                f"{name} is cut off: a tag, comment or script of line {line} never ends"
            )

    def paragraphs(self) -> Iterator[Paragraph]:
        return html_paragraphs(self._tokens, self._edits.text, self._edits)

    def untranslated(self) -> Iterator[Skipped]:
        return untranslated_in(self._tokens, self._edits.text)

    def saved(self) -> bytes:
        source, target = self._languages
        turns = is_right_to_left(source) != is_right_to_left(target)
        old, new = ("ltr", "rtl") if is_right_to_left(target) else ("rtl", "ltr")
        outermost = set(self._outermost())
        for token in (token for token in self._tokens if token.kind == "start"):
            found = attributes_of(self._edits.old(token.span), token.span.start)
            said = {name: found[name].value for name in found.keys() & {"lang", "xml:lang"}}
            wanted = {n: language_tag(target) for n in said if same_language(said[n], source)}
            # The language chooses between the Chinese and the Japanese form of a character.
            if token in outermost and not said and is_east_asian(target):
                wanted["lang"] = language_tag(target)
            is_old = "dir" in found and found["dir"].value.lower() == old and is_block(token.name)
            if turns and token.name == "pre":
                wanted["dir"] = "ltr"
            elif turns and (is_old or token in outermost):
                wanted["dir"] = new
            for name in wanted.keys() & found.keys():
                self._edits.replace(found[name].span, [f'"{wanted.pop(name)}"'])
            if wanted:
                added = "".join(f' {name}="{value}"' for name, value in wanted.items())
                self._edits.replace(token.span[-1:], [f"{added}>"])
        return self._codec.encode(self._edits.result(), "xmlcharrefreplace")[0]

    def _outermost(self) -> Iterator[Token]:
        """The start of `html`, or of each block of a fragment."""
        place = 0
        while place < len(self._tokens):
            token = self._tokens[place]
            if token.kind == "start" and is_block(token.name):
                yield token
                place += sum(1 for _ in rest_of_element(self._tokens, place))
            if token.name == "html":
                return
            place += 1


def _declared_encoding(content: bytes) -> webencodings.Encoding | None:
    """As browsers take it: what can be read here is not UTF-16."""
    declared = _DECLARED.search(content, 0, _HEAD_BYTES)
    encoding = webencodings.lookup(declared[1].decode()) if declared else None
    return webencodings.UTF8 if encoding and encoding.name.startswith("utf-16") else encoding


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


def untranslated_in(tokens: Sequence[Token], text: str) -> Iterator[Skipped]:
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind not in ("start", "alone"):
            continue
        if token.name in _SKIPPED:
            yield _SKIPPED[token.name]
        elif is_marked_not_to_translate(token, text):
            yield Skipped.MARKED
        elif token.name == "textarea" and following and following.kind == "text":
            yield from [Skipped.CONTROL] * has_letters(_written(following, text))


def inline_code(token: Token) -> Code:
    if token.name == "br":
        return Code(Role.LINE, token.span)
    if token.name == "wbr":
        return Code(Role.LOOSE, token.span)
    role = {"start": Role.OPEN, "end": Role.CLOSE}.get(token.kind, Role.MARK)
    is_word = token.name == "input" and token.kind == "alone"
    name = _TAG_NAMES.get(token.name, "g")
    # A comment may be a template's or a browser's condition, so it keeps its place.
    key = token.name if role is not Role.MARK else token.span.start if token.name else None
    return Code(Role.WORD if is_word else role, token.span, name, key)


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
        yield Paragraph([Prose(" ".join(found[name].value.split()), None, language)], write, note)


def _is_left_alone(token: Token, tokens: Sequence[Token], place: int, text: str) -> bool:
    if token.name != "sup":
        return holds_no_prose(token, text)
    inner = list(itertools.islice(rest_of_element(tokens, place), _LONGEST_FOOTNOTE))
    inside = (html.unescape(_written(t, text)) for t in inner if t.kind == "text")
    return len(inner) < _LONGEST_FOOTNOTE and not any(map(has_letters, inside))


def _pieces(token: Token, inner: Sequence[Token], text: str, language: str) -> Iterator[Piece]:
    if inner:
        span = range(token.span.start, inner[-1].span.stop)
        name = LINK if any(each.name == "a" for each in (token, *inner)) else "g"
        if token.name in _UNSEEN or token.name == "sup":
            yield Code(Role.MARK, span, name, span.start if token.name in ("sup", "svg") else None)
        else:
            shown = "".join(_written(each, text) for each in inner if each.kind == "text")
            yield Code(Role.WORD, span, name, shown=html.unescape(shown))
    elif token.kind != "text":
        yield inline_code(token)
    else:
        position = token.span.start
        for number, part in enumerate(_LINE_END.split(_written(token, text))):
            span = range(position, position := position + len(part))
            yield Code(Role.SPACE, span) if number % 2 else Prose(_unescaped(part), None, language)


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
