"""What each format of documents provides, and the edits by which a text file is rewritten."""

import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple, Protocol

from nmt_keras_ol.formats.documents.pieces import Paragraph
from nmt_keras_ol.text.encoding import MARK, decode
from nmt_keras_ol.text.languages import Languages

Part = str | range  # New text, or a span of the old


class SourceFile(NamedTuple):
    content: bytes
    name: str
    languages: Languages
    encoding: str  # Of text that states none

    def text(self) -> tuple[str, str]:
        """With its line ends and any byte-order mark left in, and the codec to write it with."""
        text, encoding = decode(self.content, self.name, self.encoding)
        return text, encoding.codec_info.name if text.startswith(MARK) else "utf-8"


class Skipped(Enum):
    """A kind of content that is not translated. Its value has `{s}` for the plural's ending."""

    PICTURE = "picture{s}"
    MEDIA = "video{s} or recording{s}"
    EMBEDDED = "embedded file{s} or object{s}"
    CHART_DATA = "workbook{s} behind a chart"
    MACROS = "set{s} of macros"
    CODE = "block{s} of code"
    SCRIPT = "script{s}"
    EQUATION = "equation{s}"
    FIELD = "field{s} with text"
    DELETION = "tracked deletion{s}"
    RUBY = "ruby annotation{s}"
    TIP = "tip{s} of a link"
    CONTROL = "form control{s} with text"
    PROMPT = "prompt{s} of a layout"
    SECTION_NAME = "name{s} of a section"
    SHEET_NAME = "name{s} of a sheet"
    FORMULA = "formula{s} or list{s} with text"
    NUMBER_FORMAT = "number format{s} with text"
    PIVOT_TABLE = "pivot table{s}"
    PROPERTY = "text{s} in the file's properties"
    MARKED = "passage{s} marked not to be translated"
    DIRECTIVE = "line{s} for a site generator"
    FRONT_MATTER = "field{s} of the front matter"
    NOTE = "note{s}"
    SPEAKER = "name{s} of a speaker"


def notices_of(skipped: Iterable[Skipped]) -> list[str]:
    """Such as `Not translated: 2 pictures, 1 block of code`, or none."""
    counts = Counter(skipped)
    named = [f"{n} {kind.value.format(s='s' * (n > 1))}" for kind in Skipped if (n := counts[kind])]
    return [f"Not translated: {', '.join(named)}"] if named else []


def has_letters(text: str | None) -> bool:
    return any(map(str.isalpha, text or ""))


class Editor(Protocol):
    """A parsed file, whose paragraphs can be rewritten. That changes it, so it serves once."""

    def paragraphs(self) -> Iterable[Paragraph]:
        """In the order in which a person would read them."""

    def untranslated(self) -> Iterable[Skipped]:
        """One for each thing that no paragraph holds. It is asked after all have been read."""

    def saved(self) -> bytes:
        """The file, in the target language."""


class _Edit(NamedTuple):
    start: int
    minus_end: int  # Of two edits with one start, the one that holds the other comes first.
    parts: Sequence[Part]


class Edits:
    """Replacements in a text. A span that one keeps, such as a picture's tag, may have its own."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._edits: list[_Edit] = []

    def replace(self, span: range, parts: Sequence[Part]) -> None:
        bisect.insort(self._edits, _Edit(span.start, -span.stop, parts), key=_order)

    def old(self, span: range) -> str:
        return self.text[span.start : span.stop]

    def result(self) -> str:
        return self._edited(range(len(self.text)))

    def _edited(self, span: range) -> str:
        texts, position = [], span.start
        first = bisect.bisect_left(self._edits, (span.start, -span.stop), key=_order)
        for number in range(first, len(self._edits)):
            start, minus_end, parts = self._edits[number]
            if start >= span.stop:
                break
            if start >= position and -minus_end <= span.stop:
                texts.append(self.text[position:start])
                texts += (part if isinstance(part, str) else self._edited(part) for part in parts)
                position = -minus_end
        return "".join(texts) + self.text[position : span.stop]


def _order(edit: _Edit) -> tuple[int, int]:
    return edit.start, edit.minus_end
