"""An HTML file, or a fragment of one. What is not translated comes back character for character."""

import codecs
import re
from collections.abc import Iterator

import webencodings

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents.edits import Edits
from nmt_keras_ol.formats.documents.pieces import Paragraph
from nmt_keras_ol.formats.documents.scripts import is_east_asian, is_right_to_left
from nmt_keras_ol.formats.documents.source_file import SourceFile
from nmt_keras_ol.formats.documents.untranslated import Left
from nmt_keras_ol.formats.documents.web.html_paragraphs import html_paragraphs, untranslated_in
from nmt_keras_ol.formats.documents.web.html_tokens import (
    Token,
    attributes_of,
    is_block,
    rest_of_element,
    tokens_of,
)
from nmt_keras_ol.text.encoding import MARK, decode
from nmt_keras_ol.text.languages import language_tag, same_language

_DECLARED = re.compile(
    rb"(?i)<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?([\w.:-]+)"
)
_HEAD_BYTES = 4096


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

    def untranslated(self) -> Iterator[Left]:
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
