"""An HTML file, or a fragment of one. What is not translated comes back character for character."""

import codecs
import re
from collections.abc import Iterator

from babel import Locale, UnknownLocaleError

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents.edits import Edits
from nmt_keras_ol.formats.documents.html_paragraphs import html_paragraphs
from nmt_keras_ol.formats.documents.html_tokens import attributes_of, tokens_of
from nmt_keras_ol.formats.documents.pieces import Paragraph
from nmt_keras_ol.formats.documents.source_file import SourceFile
from nmt_keras_ol.text.languages import base_language, language_tag, same_language

_DECLARED = re.compile(
    rb"(?i)<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?([\w.:-]+)"
)
_HEAD_BYTES = 4096


class HtmlEditor:
    def __init__(self, file: SourceFile) -> None:
        stated = file.marked_encoding or _declared_encoding(file.content)
        text, name = file.text(stated), file.name
        self._edits = Edits(text)
        self._languages = file.languages
        self._encoding = stated or file.encoding
        if not stated and text.isascii() and re.search(r"(?i)<(?:html|body)\b", text):
            self._encoding = "ascii"  # A browser would have to guess any other.
        start = len(text) - len(text.lstrip("\ufeff"))
        self._tokens, length = tokens_of(text[start:], start)
        if text[start + length :].strip():
            line = text.count("\n", 0, start + length) + 1
            raise InputError(
                f"{name} is cut off: a tag, comment or script of line {line} never ends"
            )

    def paragraphs(self) -> Iterator[Paragraph]:
        return html_paragraphs(self._tokens, self._edits.text, self._edits)

    def saved(self) -> bytes:
        source, target = self._languages
        for token in self._tokens:
            if token.kind != "start":
                continue
            found = attributes_of(self._edits.old(token.span), token.span.start)
            for name in ("lang", "xml:lang"):
                if name in found and same_language(found[name].value, source):
                    self._edits.replace(found[name].span, [f'"{language_tag(target)}"'])
            if token.name == "html" and _direction(source) != (direction := _direction(target)):
                if "dir" in found:
                    self._edits.replace(found["dir"].span, [f'"{direction}"'])
                else:
                    self._edits.replace(token.span[-1:], [f' dir="{direction}">'])
        return self._edits.result().encode(self._encoding, "xmlcharrefreplace")


def _declared_encoding(content: bytes) -> str | None:
    """As browsers take it: Latin-1 means Windows's, and what can be read here is not UTF-16."""
    if not (declared := _DECLARED.search(content, 0, _HEAD_BYTES)):
        return None
    try:
        name = codecs.lookup(declared[1].decode()).name
        b"a".decode(name, "ignore")  # Some codecs, such as base64, are not for text.
    except (LookupError, UnicodeError):
        return None
    if name.startswith(("utf-16", "utf-32")):
        return "utf-8"
    return {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gbk"}.get(name, name)


def _direction(language: str) -> str:
    try:
        return Locale.parse(base_language(language)).text_direction
    except (UnknownLocaleError, ValueError):
        return "ltr"
