"""A file to translate, and all that is needed to read it."""

from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.text.encoding import MARK, decode


class SourceFile(NamedTuple):
    content: bytes
    name: str
    languages: Languages
    encoding: str  # Of text that states none

    def text(self) -> tuple[str, str]:
        """With its line ends and any byte-order mark left in, and the codec to write it with."""
        text, encoding = decode(self.content, self.name, self.encoding)
        return text, encoding.codec_info.name if text.startswith(MARK) else "utf-8"
