"""A file to translate, and all that is needed to read it."""

import codecs
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.text.corpus import ENCODING_ADVICE

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class SourceFile(NamedTuple):
    content: bytes
    name: str
    languages: Languages
    encoding: str  # Of text that states none

    @property
    def marked_encoding(self) -> str | None:
        return next((name for mark, name in _MARKS.items() if self.content.startswith(mark)), None)

    def text(self, declared_encoding: str | None = None) -> str:
        """With its line ends and any byte-order mark left in, to be written back."""
        encoding = self.marked_encoding or declared_encoding or self.encoding
        try:
            if "\0" not in (text := self.content.decode(encoding)):
                return text
        except UnicodeError:
            pass
        raise InputError(f"{self.name} is not {encoding.upper()} text. {ENCODING_ADVICE}")
