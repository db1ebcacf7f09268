"""Writing a translated paragraph so that Markdown reads it as it is meant."""

import re
from collections.abc import Mapping, Sequence

from nmt_keras_ol.formats.documents.edits import Edits, Part
from nmt_keras_ol.formats.documents.pieces import Code, Piece, Role, Text, has_role, merged, text_of
from nmt_keras_ol.formats.documents.web.markdown_reading import INLINE, events_of, inline_pieces
from nmt_keras_ol.markup.marks import find_marks

_SIGN = re.compile(r"[\\`*\[\]<~${]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|[!#](?=\s*$)|^[(:]")
_BLOCK_START = re.compile(r"^\s*(?:\d{1,9}(?=[.)](?:\s|$))|(?=[-+#>=|:]))")
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_DEFINITION = re.compile(rf"{_LABEL.pattern}:")
_HTML_NAMES = {"i": "em", "b": "strong", "g": "del"}


class MarkdownWriter:
    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._defined = set(map(_folded, _DEFINITION.findall(edits.text)))

    def parts(
        self,
        pieces: Sequence[Piece],
        labels: Mapping[range, str],
        in_a_table: bool,
        starts_a_row: bool,
    ) -> list[Part]:
        """As plain as it can be. `labels` has the label of each link that refers to a definition.

        Signs are escaped if they would be read as markup. Emphasis that stars cannot make, as
        inside a Japanese sentence, is written in HTML.
        """
        pieces = _with_spaces_outside(pieces)
        for escapes, uses_html in ((False, False), (True, False), (True, True)):
            parts: list[Part] = []
            for piece in pieces:
                if isinstance(piece, Code):
                    parts.append(self._code(piece, labels, uses_html))
                    continue
                starts_a_line = not parts or "\n" in self._written(parts[-1:])
                text = _escaped(piece.text, starts_a_line) if escapes else piece.text
                parts.append(text.replace("|", r"\|") if in_a_table else text)
            if in_a_table and self._written(parts[-1:]).endswith("\\"):
                parts.append(" ")  # Or it would escape the bar that ends the cell.
            written = self._written(parts)
            is_a_block = in_a_table and starts_a_row and _BLOCK_START.match(written)
            if self._reads_as(written, pieces, in_a_table) and not is_a_block:
                break
        return parts

    def description(self, pieces: Sequence[Piece]) -> list[Part]:
        """Of a picture. It may stand in a table, and a lone bracket would end it."""
        return [
            piece.content
            if isinstance(piece, Code)
            else _escaped(piece.text, False).replace("|", r"\|")
            for piece in _with_spaces_outside(pieces)
        ]

    def _code(self, code: Code, labels: Mapping[range, str], uses_html: bool) -> Part:
        if uses_html and _is_emphasis(code):
            return f"<{'/' if code.role is Role.CLOSE else ''}{_HTML_NAMES[code.name]}>"
        if isinstance(code.key, range) and self._edits.old(code.content) in ("]", "][]"):
            return f"][{labels[code.key]}]"  # Its text was its label.
        return code.content

    def _written(self, parts: Sequence[Part]) -> str:
        """Without the indents and `>` that a list or a quotation puts before its lines."""
        return "".join(
            part if isinstance(part, str) else re.sub(r"\n[ \t>]+", "\n", self._edits.old(part))
            for part in parts
        )

    def _reads_as(self, written: str, pieces: Sequence[Piece], in_a_table: bool) -> bool:
        """Whether the parser finds one paragraph, with the same text."""
        text = f"|{written}|\n|-|" if in_a_table else written.strip()
        labels = self._defined.intersection(map(_folded, _LABEL.findall(written)))
        whole = text + "".join(f"\n\n[{label}]: #" for label in labels)
        events = [event for event in events_of(whole) if event.span.start < len(text)]
        if not in_a_table and [e.name for e in events if e.name not in INLINE] != ["Paragraph"] * 2:
            return False
        found = text_of(list(inline_pieces([e for e in events if e.name in INLINE], whole)))
        return "".join(found.split()) == "".join(text_of(pieces).split())


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())


def _is_emphasis(piece: Piece) -> bool:
    return isinstance(piece, Code) and isinstance(piece.key, range) and piece.name in _HTML_NAMES


def _with_spaces_outside(pieces: Sequence[Piece]) -> list[Piece]:
    """`** bold **` is not bold, and `****` is four stars."""
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Text):
            opened: list[Piece] = []
            while result and _is_emphasis(result[-1]) and has_role(result[-1], Role.OPEN):
                opened.insert(0, result.pop())
            words = piece.text.lstrip()
            result += merged([Text(piece.text.removesuffix(words)), *opened, Text(words)])
        elif piece.role is not Role.CLOSE or not _is_emphasis(piece):
            result.append(piece)
        elif isinstance(last := result[-1], Text):
            words = last.text.rstrip()
            result[-1:] = merged([Text(words), piece, Text(last.text.removeprefix(words))])
        elif last.key == piece.key:
            result.pop()
        else:
            result.append(piece)
    return merged(result)


def _escaped(text: str, starts_a_line: bool) -> str:
    """Not within an address or a template's placeholder, which other programs read."""
    marks = (mark for mark in find_marks(text) if mark.kind in ("address", "placeholder"))
    kept = {place for mark in marks for place in range(mark.start, mark.end)}
    text = _SIGN.sub(lambda sign: "\\" * (sign.start() not in kept) + sign[0], text)
    return _BLOCK_START.sub(r"\g<0>\\", text) if starts_a_line else text
